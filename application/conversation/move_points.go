package conversation

import (
	"perkwallet/application/auditlog"
	"perkwallet/application/pipeline"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
	"perkwallet/ports"
)

// PointMovements is the grants, refunds and adjustments of points, each of which can name a session or a message.
type PointMovements struct {
	pipeline *pipeline.Pipeline
	points   *wallet.Points
	sessions *Sessions
	audit    *auditlog.Log
}

// NewPointMovements returns the service.
func NewPointMovements(p *pipeline.Pipeline, points *wallet.Points, sessions *Sessions, audit *auditlog.Log) *PointMovements {
	return &PointMovements{pipeline: p, points: points, sessions: sessions, audit: audit}
}

// Provenance identifies the agent run and the time of a movement. The maximum time is the end of the year 9999.
type Provenance struct {
	RunID        string         `json:"run_id,omitzero" maxLength:"128" doc:"The agent's run. By default the event_id."`
	OccurredAtMs *domain.Millis `json:"occurred_at_ms,omitzero" maximum:"253402300799999" doc:"When it happened, if that is not now. In milliseconds, from the year 2001 on."`
}

// minOccurredAtMs is 2001-01-01T00:00:00Z. A Unix time in seconds is far below it.
const minOccurredAtMs domain.Millis = 978_307_200_000

// checkOccurredAt belongs in Decide, after the idempotency lookup, so that a stored request with an earlier time still replays.
func (p Provenance) checkOccurredAt() error {
	if p.OccurredAtMs != nil && *p.OccurredAtMs < minOccurredAtMs {
		return domain.NewInvalidError("occurred_at_ms", "%d is before the year 2001: the unit is milliseconds since the Unix epoch, not seconds", *p.OccurredAtMs)
	}
	return nil
}

func (p Provenance) applyToMovement(movement points.Movement) points.Movement {
	movement.RunID, movement.OccurredAt = p.RunID, p.OccurredAtMs
	return movement
}

// PointsMoved is the outcome of a grant, a refund or an adjustment.
type PointsMoved struct {
	pipeline.Idempotent
	Entry   points.Entry   `json:"entry"`
	Account ledger.Summary `json:"account"`
}

func (s *PointMovements) postMovement(tx *pipeline.Tx, movement points.Movement) (PointsMoved, error) {
	entry, err := s.points.Post(tx, movement)
	return PointsMoved{Entry: entry, Account: s.points.GetAccount(tx).ToSummary()}, err
}

// newCorrectionScope allows deleted users: their held messages are still charged, and every charge must
// be correctable.
func newCorrectionScope(caller domain.RequestContext, id domain.CommandID, operation string, request any) pipeline.Scope {
	return pipeline.Scope{RequestContext: caller, Key: pipeline.NewKey(ports.NamespaceBackend, id, operation, caller.User, request), AllowedUserStatuses: pipeline.DeletedUser}
}
