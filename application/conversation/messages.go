// Package conversation is sessions and their messages, and the movements of points that name one.
//
// A message commits together with its charge. Its text is in no idempotency record, event or ledger,
// so erasing the message erases it everywhere.
package conversation

import (
	"perkwallet/application/metering"
	"perkwallet/application/pipeline"
	"perkwallet/application/wallet"
)

// Messages stores messages, and charges points for them.
type Messages struct {
	pipeline *pipeline.Pipeline
	sessions *Sessions
	points   *wallet.Points
	metering *metering.Service
}

// NewMessages returns the service.
func NewMessages(p *pipeline.Pipeline, sessions *Sessions, points *wallet.Points, meteringService *metering.Service) *Messages {
	return &Messages{pipeline: p, sessions: sessions, points: points, metering: meteringService}
}
