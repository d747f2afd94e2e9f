package users

import (
	"context"
	"errors"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/points"
	"perkwallet/domain/profile"
	"perkwallet/ports"
)

// welcomeEventID is the event id of every welcome grant. The ledger accepts it once for each user.
const welcomeEventID = "welcome"

// errErasurePending rejects a restore that would expose old text, or let the erasure delete new text.
var errErasurePending = errors.New("the user's text is still being erased")

// Registration is a backend's request to create, update or restore a user.
type Registration struct {
	profile.Edit
	Restore bool `json:"restore,omitzero" doc:"Bring a deleted user back, with their balances but none of their text."`
}

// RegisterUser creates caller.User if they are new, and applies edit to their profile.
func (s *Service) RegisterUser(ctx context.Context, caller domain.RequestContext, edit profile.Edit) (profile.Profile, error) {
	return s.PutUser(ctx, caller, Registration{Edit: edit})
}

// RegisterOnFirstUse runs a use case, and runs it again after registering the caller if they are an
// unknown user acting for themselves. It adds no query for a registered user.
func (s *Service) RegisterOnFirstUse[R any](ctx context.Context, caller domain.RequestContext, run func() (R, error)) (R, error) {
	reply, err := run()
	if !caller.IsUser() || !errors.Is(err, domain.ErrUserNotFound) {
		return reply, err
	}
	if _, err := s.RegisterUser(ctx, caller, profile.Edit{}); err != nil {
		return reply, err
	}
	return run()
}

// PutUser is RegisterUser that can also restore a deleted user.
func (s *Service) PutUser(ctx context.Context, caller domain.RequestContext, request Registration) (profile.Profile, error) {
	for {
		user, err := s.pipeline.Run(ctx, registerUser{s, caller, request})
		if !errors.Is(err, errErasurePending) {
			return user, err
		}
		if err := s.erasers.finishErasure(ctx, caller); err != nil {
			return profile.Profile{}, err
		}
	}
}

type registerUser struct {
	*Service
	caller  domain.RequestContext
	request Registration
}

func (c registerUser) Scope() pipeline.Scope {
	scope := pipeline.Scope{RequestContext: c.caller, AllowedUserStatuses: pipeline.NewUser}
	if c.request.Restore {
		scope.AllowedUserStatuses |= pipeline.DeletedUser
	}
	return scope
}

func (c registerUser) DeclareReads(p *pipeline.ReadPlan) {
	c.profiles.Prefetch(p, p.User)
	c.apps.DeclareSettings(p)
	if c.request.Restore {
		c.erasers.declareReads(p)
	}
}

func (c registerUser) Decide(tx *pipeline.Tx) (profile.Profile, error) {
	current, _ := c.profiles.Get(tx, tx.User)
	switch tx.GetUserStatus() {
	case domain.UserUnknown:
		current = c.createUser(tx)
		if err := c.grantWelcomePoints(tx); err != nil {
			return profile.Profile{}, err
		}
	case domain.UserDeleted:
		if c.erasers.isErasing(tx) {
			return profile.Profile{}, errErasurePending
		}
		current = c.restoreUser(tx, current)
	}
	if c.request.Edit == (profile.Edit{}) {
		return current, nil
	}
	edited, err := current.ApplyEdit(c.request.Edit, tx.Now)
	c.profiles.Put(tx, edited)
	return edited, err
}

// createUser stores the profile and accounts of a new user. It needs no declared reads.
func (s *Service) createUser(tx *pipeline.Tx) profile.Profile {
	created := profile.New(tx.User, tx.Now)
	tx.SetUserStatus(domain.UserRegistered)
	s.profiles.Put(tx, created)
	s.coins.OpenAccount(tx)
	s.points.OpenAccount(tx)
	s.outbox.EmitEvent(tx, profile.UserRegistered{})
	return created
}

// grantWelcomePoints credits the app's welcome points, in the system namespace whoever the caller is.
func (c registerUser) grantWelcomePoints(tx *pipeline.Tx) error {
	amount := c.apps.GetSettings(tx).WelcomePoints
	if amount == 0 {
		return nil
	}
	origin := points.Origin{RequestID: tx.RequestID, EventSpace: string(ports.NamespaceSystem), EventID: welcomeEventID}
	_, err := c.points.PostAs(tx, origin, points.NewWelcome(amount))
	return err
}

func (c registerUser) restoreUser(tx *pipeline.Tx, deleted profile.Profile) profile.Profile {
	restored := deleted.Restore(tx.Now)
	tx.SetUserStatus(domain.UserRegistered)
	c.profiles.Put(tx, restored)
	c.outbox.EmitEvent(tx, profile.UserRestored{})
	return restored
}
