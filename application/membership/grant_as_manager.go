package membership

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// ManagerGrant is a manager's request to grant VIP to another user.
type ManagerGrant struct {
	CommandID domain.CommandID `json:"command_id"`
	UserID    domain.UserID    `json:"user_id"`
	Level     int              `json:"level" minimum:"1" maximum:"9007199254740991" example:"1"`
}

// ManagerGranted is the reply to a ManagerGrant. The state is the recipient's.
type ManagerGranted struct {
	pipeline.Idempotent
	GrantMode vip.GrantMode `json:"grant_mode" enum:"direct_membership,trial_card"`
	TrialCard *vip.Card     `json:"trial_card"`
	StateReply
}

// GrantAsManager grants, according to grant_mode, the level's duration or a 30-day card.
func (s *Grants) GrantAsManager(ctx context.Context, caller domain.RequestContext, request ManagerGrant) (ManagerGranted, error) {
	// Authorization precedes the command, so that a non-manager cannot enumerate registered users.
	managers, err := s.managers.Query(ctx, s.pipeline, caller)
	if err == nil {
		err = managers.CheckGrant(caller.User, request.UserID)
	}
	if err != nil {
		return ManagerGranted{}, err
	}
	caller.Role, caller.OperatorID = domain.RoleManager, string(caller.User)
	return s.pipeline.Run(ctx, grantAsManager{s, caller.ForUser(request.UserID), request})
}

type grantAsManager struct {
	*Grants
	caller  domain.RequestContext
	request ManagerGrant
}

func (c grantAsManager) Scope() pipeline.Scope {
	key := pipeline.NewKey(ports.NamespaceVip, c.request.CommandID, "manager_grant", domain.UserID(c.caller.OperatorID), c.request)
	return pipeline.Scope{RequestContext: c.caller, Key: key}
}

func (c grantAsManager) DeclareReads(p *pipeline.ReadPlan) {
	c.managers.Prefetch(p)
	c.memberships.declareChangeAndState(p)
}

func (c grantAsManager) Decide(tx *pipeline.Tx) (ManagerGranted, error) {
	// Checked again under the app's lock, so that no grant commits after its manager's removal.
	if err := c.managers.Get(tx).CheckGrant(domain.UserID(tx.OperatorID), tx.User); err != nil {
		return ManagerGranted{}, err
	}
	card, err := c.GrantAward(tx, Award{Level: c.request.Level}, vip.CauseManagerGrant, vip.FromManager)
	return ManagerGranted{GrantMode: c.memberships.catalog.GetCatalog(tx).Program.GrantMode, TrialCard: card}, err
}

func (c grantAsManager) Complete(tx *pipeline.Tx, reply *ManagerGranted) {
	reply.StateReply = c.memberships.newStateReply(tx)
}
