// Package paging is the pages of lists, and their opaque cursors.
package paging

import (
	"encoding/base64"
	"encoding/json/v2"
	"strings"
	"uuid"

	"perkwallet/domain"
)

// The sizes of a page.
const (
	DefaultPageSize = 20
	MaxPageSize     = 100
)

// Position is the sort key of a list's row. Each list fills the parts that it sorts by.
type Position struct {
	Number int64     `json:"n,omitzero"`
	ID     uuid.UUID `json:"i,omitzero"`
	Text   string    `json:"t,omitzero"`
}

// EncodeCursor encodes the position for a client.
func (p Position) EncodeCursor() string {
	return base64.RawURLEncoding.EncodeToString([]byte(domain.EncodeJSON(p)))
}

// PageRequest asks for the rows that follow a position, so a deep page costs what the first does.
type PageRequest struct {
	Limit int
	After *Position // nil for the first page
}

// NewPageRequest checks a client's limit (0 for the default) and cursor.
func NewPageRequest(limit int, cursor string) (PageRequest, error) {
	if limit == 0 {
		limit = DefaultPageSize
	}
	if limit < 1 || limit > MaxPageSize {
		return PageRequest{}, domain.NewInvalidError("limit", "must be 1 to %d", MaxPageSize)
	}
	if cursor == "" {
		return PageRequest{Limit: limit}, nil
	}
	var after Position
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || json.Unmarshal(text, &after) != nil ||
		after.Number < 0 || after.Number > domain.MaxSafeInteger || strings.ContainsRune(after.Text, 0) {
		return PageRequest{}, domain.NewInvalidError("cursor", "is not a next_cursor that this service gave")
	}
	return PageRequest{Limit: limit, After: &after}, nil
}

// Page is part of a list.
type Page[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor" doc:"Pass it as cursor for the next page. Empty at the end."`
}

// Map converts each item of a page.
func (page Page[T]) Map[U any](convert func(T) U) Page[U] {
	items := make([]U, len(page.Items))
	for i, item := range page.Items {
		items[i] = convert(item)
	}
	return Page[U]{Items: items, NextCursor: page.NextCursor}
}
