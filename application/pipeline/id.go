package pipeline

import "uuid"

// NewID returns an id that sorts by real time, which keeps inserts at the end of an index.
func NewID() uuid.UUID { return uuid.NewV7() }
