package membership

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/vip"
)

// GetSettings returns the user's notice settings.
func (s *Service) GetSettings(ctx context.Context, caller domain.RequestContext) (vip.Settings, error) {
	settings, err := s.settings.Query(ctx, s.pipeline, caller)
	if settings.UserID == "" {
		settings = vip.NewDefaultSettings(caller.User)
	}
	return settings, err
}

// UpdateSettings applies patch to the user's notice settings. It requires no VIP.
func (s *Service) UpdateSettings(ctx context.Context, caller domain.RequestContext, patch SettingsPatch) (vip.Settings, error) {
	return s.pipeline.Run(ctx, updateSettings{s, caller, patch})
}

type updateSettings struct {
	*Service
	caller domain.RequestContext
	patch  SettingsPatch
}

func (c updateSettings) Scope() pipeline.Scope { return pipeline.Scope{RequestContext: c.caller} }

func (c updateSettings) DeclareReads(p *pipeline.ReadPlan) { c.settings.Prefetch(p, p.User) }

func (c updateSettings) Decide(tx *pipeline.Tx) (vip.Settings, error) {
	before := c.getSettings(tx, tx.User)
	after, err := c.patch.applyTo(before)
	if err == nil && after != before {
		c.settings.Put(tx, after)
		c.outbox.EmitEvent(tx, vip.SettingsChanged{Settings: after})
	}
	return after, err
}

func (s *Service) getSettings(tx *pipeline.Tx, user domain.UserID) vip.Settings {
	if settings, found := s.settings.Get(tx, user); found {
		return settings
	}
	return vip.NewDefaultSettings(user)
}

// SettingsPatch updates the settings whose fields are not nil.
type SettingsPatch struct {
	RoomEntryNoticeEnabled    *bool `json:"room_entry_notice_enabled,omitzero"`
	OnlineGlobalNoticeEnabled *bool `json:"online_global_notice_enabled,omitzero"`
}

func (p SettingsPatch) applyTo(settings vip.Settings) (vip.Settings, error) {
	if p == (SettingsPatch{}) {
		return settings, domain.NewInvalidError("body", "needs room_entry_notice_enabled or online_global_notice_enabled")
	}
	if p.RoomEntryNoticeEnabled != nil {
		settings.RoomEntryNoticeEnabled = *p.RoomEntryNoticeEnabled
	}
	if p.OnlineGlobalNoticeEnabled != nil {
		settings.OnlineGlobalNoticeEnabled = *p.OnlineGlobalNoticeEnabled
	}
	return settings, nil
}
