package users

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/profile"
)

// ProfilePatch is a user's change to their own profile.
type ProfilePatch struct {
	profile.Edit
	Settings domain.Object `json:"settings,omitzero" doc:"A merge patch (RFC 7396). The result may be up to 16 KiB."`
}

// EditProfile changes the user's own profile, subject to the app's profile_writes setting.
func (s *Service) EditProfile(ctx context.Context, caller domain.RequestContext, patch ProfilePatch) (profile.Profile, error) {
	if err := profile.ValidateSettings(patch.Settings); err != nil {
		return profile.Profile{}, err
	}
	return s.pipeline.Run(ctx, editProfile{s, caller, patch})
}

type editProfile struct {
	*Service
	caller domain.RequestContext
	patch  ProfilePatch
}

func (c editProfile) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: c.caller, Bytes: len(c.patch.Settings)}
}

func (c editProfile) DeclareReads(p *pipeline.ReadPlan) {
	c.profiles.Prefetch(p, p.User)
	c.apps.DeclareSettings(p)
}

func (c editProfile) Decide(tx *pipeline.Tx) (profile.Profile, error) {
	if c.patch.Edit != (profile.Edit{}) && c.apps.GetSettings(tx).ProfileWrites == app.BackendWrites {
		return profile.Profile{}, domain.ErrForbidden.WithMessagef("in this app only the backend may change username, avatar_url and bio")
	}
	current, _ := c.profiles.Get(tx, tx.User)
	edited, err := current.ApplyEdit(c.patch.Edit, tx.Now)
	if err == nil && c.patch.Settings != "" {
		edited, err = edited.WithSettings(c.patch.Settings, tx.Now)
	}
	c.profiles.Put(tx, edited)
	return edited, err
}
