package membership

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

// BadgeQuery lists the users whose badges are requested, such as those in a room.
type BadgeQuery struct {
	UserIDs []domain.UserID `json:"user_ids" maxItems:"200"`
}

// Badge is the public part of a user's VIP state.
type Badge struct {
	UserID            domain.UserID            `json:"user_id"`
	EffectiveVip      *vip.EffectiveVip        `json:"effective_vip"`
	EffectiveSource   vip.Source               `json:"effective_source" enum:"paid,trial,none"`
	BenefitCodes      []vip.BenefitCode        `json:"benefit_codes" doc:"With the user's switches applied."`
	EquippedResources []backpack.InventoryItem `json:"equipped_resources" doc:"The decorations that the user wears."`
}

// Badges has one Badge for each requested user, in request order.
type Badges struct {
	Items []Badge `json:"items"`
}

// GetBadges reads many users from one snapshot.
func (s *Service) GetBadges(ctx context.Context, caller domain.RequestContext, request BadgeQuery) (Badges, error) {
	return s.pipeline.RunQuery(ctx, readBadges{s, caller, request.UserIDs})
}

type readBadges struct {
	*Service
	caller domain.RequestContext
	users  []domain.UserID
}

func (q readBadges) Scope() pipeline.Scope { return pipeline.Scope{RequestContext: q.caller} }

func (q readBadges) DeclareReads(p *pipeline.ReadPlan) {
	for _, user := range q.users {
		q.DeclareState(p, user)
		q.inventory.DeclareEquipped(p, user)
	}
}

func (q readBadges) Execute(tx *pipeline.Tx) (Badges, error) {
	badges, times := make([]Badge, len(q.users)), tx.GetNowByUser()
	for i, user := range q.users {
		state := q.computeUserState(tx, user, times[user])
		badges[i] = Badge{
			UserID: user, EffectiveVip: state.EffectiveVip, EffectiveSource: state.EffectiveSource, BenefitCodes: state.ListBenefitCodes(),
			EquippedResources: q.inventory.ListEquipped(tx, user, times[user]),
		}
	}
	return Badges{Items: badges}, nil
}
