// Package profile is the user's row: username, avatar, settings and deletion status. Deletion is soft, so that the
// user's ledger entries keep an owner and welcome points are not granted twice.
package profile

import (
	"fmt"
	"hash/crc32"

	"perkwallet/domain"
	"perkwallet/domain/event"
)

// Profile is a user.
type Profile struct {
	UserID    domain.UserID  `json:"user_id"`
	Username  string         `json:"username"`
	AvatarURL *string        `json:"avatar_url"`
	Bio       *string        `json:"bio"`
	Settings  domain.Object  `json:"settings"`
	CreatedAt domain.Millis  `json:"created_at_ms"`
	UpdatedAt domain.Millis  `json:"updated_at_ms"`
	DeletedAt *domain.Millis `json:"deleted_at_ms,omitzero" doc:"Present once the user is deleted."`
}

// New returns the profile of a new user, with defaults.
func New(user domain.UserID, now domain.Millis) Profile {
	return Profile{UserID: user, Username: GetDefaultName(user), Settings: SettingsTemplate, CreatedAt: now, UpdatedAt: now}
}

// GetDefaultName returns the name of a user who has chosen none, or whose choice is erased.
func GetDefaultName(user domain.UserID) string {
	return fmt.Sprintf("user_%06d", crc32.ChecksumIEEE([]byte(user))%1_000_000)
}

// Owner returns UserID.
func (p Profile) Owner() domain.UserID { return p.UserID }

// WrittenAt returns the time of the last change.
func (p Profile) WrittenAt() domain.Millis { return p.UpdatedAt }

// Edit changes the fields that are given. An empty avatar or bio removes it.
type Edit struct {
	Username  *string `json:"username,omitzero" minLength:"1" maxLength:"30"`
	AvatarURL *string `json:"avatar_url,omitzero" maxLength:"2048"`
	Bio       *string `json:"bio,omitzero" maxLength:"200"`
}

// ApplyEdit returns the profile with edit applied.
func (p Profile) ApplyEdit(edit Edit, now domain.Millis) (Profile, error) {
	if edit.Username != nil {
		p.Username = *edit.Username
	}
	if edit.Bio != nil {
		p.Bio = domain.PointerOrNil(*edit.Bio)
	}
	p.UpdatedAt = now
	if edit.AvatarURL != nil {
		p.AvatarURL = domain.PointerOrNil(*edit.AvatarURL)
		return p, domain.ValidateLink("avatar_url", *edit.AvatarURL)
	}
	return p, nil
}

// Erase returns the profile of a deleted user, with all user-supplied fields reset.
func (p Profile) Erase(now domain.Millis) Profile {
	erased := New(p.UserID, now)
	erased.CreatedAt, erased.DeletedAt = p.CreatedAt, &now
	return erased
}

// Restore returns the profile with its deletion cleared.
func (p Profile) Restore(now domain.Millis) Profile {
	p.DeletedAt, p.UpdatedAt = nil, now
	return p
}

// UserRegistered is the event of a user's registration.
type UserRegistered struct{}

// EventType implements event.Payload.
func (UserRegistered) EventType() event.Type { return "UserRegistered" }

// UserDeleted is the event of a user's erasure. Whoever has copied their text should erase it too.
type UserDeleted struct{}

// EventType implements event.Payload.
func (UserDeleted) EventType() event.Type { return "UserDeleted" }

// UserRestored is the event of a deleted user's restoration.
type UserRestored struct{}

// EventType implements event.Payload.
func (UserRestored) EventType() event.Type { return "UserRestored" }
