package membership

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/vip"
)

// CardGranted is the outcome of a card grant.
type CardGranted struct {
	pipeline.Idempotent
	TrialCard vip.Card `json:"trial_card"`
}

// GrantCard issues a trial card to a user.
func (s *Grants) GrantCard(ctx context.Context, caller domain.RequestContext, request Grant) (CardGranted, error) {
	return s.pipeline.Run(ctx, grantCard{s, caller, request})
}

type grantCard struct {
	*Grants
	caller  domain.RequestContext
	request Grant
}

func (c grantCard) Scope() pipeline.Scope { return c.request.newScope(c.caller, "grant_card") }

func (c grantCard) DeclareReads(p *pipeline.ReadPlan) { c.memberships.catalog.DeclareCatalog(p) }

func (c grantCard) Decide(tx *pipeline.Tx) (CardGranted, error) {
	card, err := c.issueCard(tx, c.request.toAward(), vip.FromOperator)
	return CardGranted{TrialCard: card}, err
}

// issueCard stores a new, unequipped card. It requires DeclareCatalog.
func (s *Grants) issueCard(tx *pipeline.Tx, award Award, source vip.CardSource) (vip.Card, error) {
	grant := vip.CardGrant{ID: pipeline.NewID(), User: tx.User, Level: award.Level, Duration: award.Duration, Source: source}
	card, err := s.memberships.catalog.GetCatalog(tx).IssueCard(grant, tx.Now)
	if err != nil {
		return card, err
	}
	s.memberships.cards.Put(tx, card)
	s.memberships.outbox.EmitEvent(tx, vip.TrialCardGranted{Card: card})
	s.audit.RecordChange(tx, "vip_trial_card."+string(source), nil, auditValueWithReason[vip.Card]{card, award.Reason})
	return card, nil
}
