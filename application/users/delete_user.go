package users

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/profile"
)

// DeleteUser erases the user's text and keeps their ledgers. Idempotency records, events and the audit log
// contain no such text. Open holds remain, for model responses that are in flight. It returns when the
// erasure is complete. If it is interrupted, a retry or the erase-text job completes it.
func (s *Service) DeleteUser(ctx context.Context, caller domain.RequestContext) (profile.Profile, error) {
	result, err := s.pipeline.Run(ctx, deleteUser{s, caller})
	if err == nil && result.isErasing {
		err = s.erasers.finishErasure(ctx, caller)
	}
	return result.profile, err
}

type deleteUser struct {
	*Service
	caller domain.RequestContext
}

type deletionResult struct {
	profile   profile.Profile
	isErasing bool
}

func (c deleteUser) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: c.caller, AllowedUserStatuses: pipeline.DeletedUser, ExclusiveTx: true}
}

func (c deleteUser) DeclareReads(p *pipeline.ReadPlan) {
	c.profiles.Prefetch(p, p.User)
	c.erasers.declareReads(p)
}

func (c deleteUser) Decide(tx *pipeline.Tx) (deletionResult, error) {
	user, _ := c.profiles.Get(tx, tx.User)
	if tx.GetUserStatus() != domain.UserDeleted {
		user = user.Erase(tx.Now)
		tx.SetUserStatus(domain.UserDeleted)
		c.profiles.Put(tx, user)
		for _, eraser := range c.erasers {
			eraser.BeginErasure(tx)
		}
		c.outbox.EmitEvent(tx, profile.UserDeleted{})
	}
	return deletionResult{profile: user, isErasing: c.erasers.isErasing(tx)}, nil
}
