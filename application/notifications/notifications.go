// Package notifications is the system messages that users receive.
//
// A message is the projection of one event, and commits with the cursor's advance past that event, so no
// event yields two. No text is stored: a title is translated when the message is read.
package notifications

import (
	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/application/users"
	"perkwallet/ports"
)

// Service is users' system messages.
type Service struct {
	pipeline *pipeline.Pipeline
	store    ports.InboxStore
	users    *users.Service
	outbox   *outbox.Outbox
}

// New returns the service.
func New(p *pipeline.Pipeline, store ports.InboxStore, users *users.Service, events *outbox.Outbox) *Service {
	return &Service{pipeline: p, store: store, users: users, outbox: events}
}
