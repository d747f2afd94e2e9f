package conversation

import (
	"cmp"
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/points"
	"perkwallet/ports"
)

// PointGrant is a backend's gift or top-up.
type PointGrant struct {
	EventID   domain.CommandID `json:"event_id"`
	Amount    domain.Amount    `json:"amount" minimum:"1" example:"500"`
	SessionID *uuid.UUID       `json:"session_id,omitzero" doc:"The session that it makes up for."`
	Ext       domain.Object    `json:"ext,omitzero" doc:"Up to 4 KiB. Shown to the user, and kept for ever."`
	Provenance
}

// GrantPoints adds points.
func (s *PointMovements) GrantPoints(ctx context.Context, caller domain.RequestContext, r PointGrant) (PointsMoved, error) {
	if err := cmp.Or(r.Ext.ValidateSize("ext", points.MaxExtBytes), r.Ext.ValidateNoSecrets("ext")); err != nil {
		return PointsMoved{}, err
	}
	return s.pipeline.Run(ctx, grantPoints{s, caller, r})
}

type grantPoints struct {
	*PointMovements
	caller  domain.RequestContext
	request PointGrant
}

func (c grantPoints) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: c.caller, Key: pipeline.NewKey(ports.NamespaceBackend, c.request.EventID, "grant_points", c.caller.User, c.request)}
}

func (c grantPoints) DeclareReads(p *pipeline.ReadPlan) {
	c.points.DeclareAccount(p)
	if id := c.request.SessionID; id != nil {
		c.sessions.sessionTable.Prefetch(p, p.User, *id)
	}
}

func (c grantPoints) Decide(tx *pipeline.Tx) (PointsMoved, error) {
	if err := c.request.checkOccurredAt(); err != nil {
		return PointsMoved{}, err
	}
	if id := c.request.SessionID; id != nil {
		if _, err := c.sessions.getSession(tx, *id); err != nil {
			return PointsMoved{}, err
		}
	}
	movement := c.request.applyToMovement(points.NewGrant(c.request.Amount))
	movement.SessionID, movement.Ext = c.request.SessionID, c.request.Ext
	return c.postMovement(tx, movement)
}
