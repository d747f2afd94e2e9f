package rooms

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/room"
	"perkwallet/ports"
)

// Announced is the outcome of an online notice.
type Announced struct {
	pipeline.Idempotent
	EventID uuid.UUID `json:"event_id"`
}

// AnnounceOnline emits an app-wide notice that the user is online. It contains no user-supplied text.
func (s *Service) AnnounceOnline(ctx context.Context, caller domain.RequestContext, id domain.CommandID) (Announced, error) {
	return s.pipeline.Run(ctx, announceOnline{s, caller, id})
}

type announceOnline struct {
	*Service
	caller    domain.RequestContext
	commandID domain.CommandID
}

func (c announceOnline) Scope() pipeline.Scope {
	key := pipeline.NewKey(ports.NamespaceUser, c.commandID, "online_notice", c.caller.User, nil)
	return pipeline.Scope{RequestContext: c.caller, Key: key.WithTTL(room.IdempotencyTTL)}
}

func (c announceOnline) DeclareReads(p *pipeline.ReadPlan) {
	c.memberships.DeclareState(p, p.User)
	c.noticeHistories.Prefetch(p, p.User)
}

func (c announceOnline) Decide(tx *pipeline.Tx) (Announced, error) {
	history, _ := c.noticeHistories.Get(tx, tx.User)
	history.UserID = tx.User
	history, notice, err := history.RecordNotice(c.memberships.ComputeState(tx), tx.Now)
	if err != nil {
		return Announced{}, err
	}
	c.noticeHistories.Put(tx, history)
	return Announced{EventID: c.outbox.EmitEvent(tx, notice)}, nil
}
