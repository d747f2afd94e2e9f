package vip

import (
	"perkwallet/domain"
	"perkwallet/domain/event"
)

// Settings are a user's notice preferences. They can disable a benefit but never grant one, and are independent of
// any membership.
type Settings struct {
	UserID                    domain.UserID `json:"-"`
	RoomEntryNoticeEnabled    bool          `json:"room_entry_notice_enabled"`
	OnlineGlobalNoticeEnabled bool          `json:"online_global_notice_enabled"`
}

// NewDefaultSettings are those of a user who has changed none.
func NewDefaultSettings(user domain.UserID) Settings {
	return Settings{UserID: user, RoomEntryNoticeEnabled: true, OnlineGlobalNoticeEnabled: true}
}

// Owner returns UserID.
func (s Settings) Owner() domain.UserID { return s.UserID }

func (s Settings) isBenefitDisabled(code BenefitCode) bool {
	return code == RoomEntryNotice && !s.RoomEntryNoticeEnabled || code == OnlineGlobalNotice && !s.OnlineGlobalNoticeEnabled
}

// SettingsChanged is the event of a change of Settings.
type SettingsChanged struct{ Settings }

// EventType implements event.Payload.
func (SettingsChanged) EventType() event.Type { return "VipSettingsChanged" }
