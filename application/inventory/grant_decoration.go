package inventory

import (
	"context"
	"slices"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/ports"
)

// DecorationGrant is an operator's request to add time to a decoration.
type DecorationGrant struct {
	CommandID  domain.CommandID    `json:"command_id"`
	ResourceID backpack.ResourceID `json:"resource_id" minimum:"1"`
	DurationMs domain.Duration     `json:"duration_ms" doc:"Added to what the user still holds."`
}

// DecorationGranted is the decoration after the grant.
type DecorationGranted struct {
	pipeline.Idempotent
	backpack.InventoryItem
}

// GrantDecoration creates the user's entitlement to a decoration, or extends the existing one.
func (s *Service) GrantDecoration(ctx context.Context, caller domain.RequestContext, request DecorationGrant) (DecorationGranted, error) {
	return s.pipeline.Run(ctx, grantDecoration{s, caller, request})
}

type grantDecoration struct {
	*Service
	caller  domain.RequestContext
	request DecorationGrant
}

func (c grantDecoration) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: c.caller, Key: pipeline.NewKey(ports.NamespaceBackend, c.request.CommandID, "give_decoration", c.caller.User, c.request)}
}

func (c grantDecoration) DeclareReads(p *pipeline.ReadPlan) {
	c.DeclareEquipped(p, p.User)
}

func (c grantDecoration) Decide(tx *pipeline.Tx) (DecorationGranted, error) {
	library := c.catalog.GetCatalog(tx).Library
	change, err := library.GrantDecoration(c.getDecorations(tx, tx.User, tx.Now), tx.User, c.request.ResourceID, c.request.DurationMs, pipeline.NewID(), tx.Now)
	if err != nil {
		return DecorationGranted{}, err
	}
	c.decorations.Put(tx, change.After)
	c.audit.RecordChange(tx, "entitlement.give", change.Before, change.After)
	isEquipped := slices.ContainsFunc(c.slots.List(tx, tx.User), change.After.IsEquippedIn)
	return DecorationGranted{InventoryItem: library.ToInventoryItem(change.After, isEquipped, tx.Now)}, nil
}
