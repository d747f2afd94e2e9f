package ports

import (
	"perkwallet/domain"
	"perkwallet/domain/profile"
)

// ProfileStore persists profiles. A user exists once their profile does.
type ProfileStore interface {
	LoadProfiles(b Batch, users []domain.UserID, found func(profile.Profile))
	SaveProfiles(b Batch, profiles []profile.Profile)
	// SearchIDs appends up to limit users whose id begins with prefix and follows after, by id.
	SearchIDs(b Batch, prefix string, after domain.UserID, limit int, into *[]profile.Profile)
	// SearchNames appends up to limit other users, not deleted, whose name begins with prefix in any
	// ASCII case. They are sorted by name and then id, and follow after's name and id.
	SearchNames(b Batch, prefix string, after profile.Profile, limit int, into *[]profile.Profile)
}
