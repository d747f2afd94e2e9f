package porttest

import (
	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/profile"
	"perkwallet/ports"
)

// CheckProfileSearch checks both queries of a ports.ProfileStore's search.
func CheckProfileSearch(f Fixture, store ports.ProfileStore) {
	newProfile := func(user domain.UserID, name string) profile.Profile {
		created := profile.New(user, now)
		created.Username = name
		return created
	}
	byBoth, first, second, deletedProfile := newProfile("alf", "Alf"), newProfile("z", "ALAN"), newProfile("c", "alma"), newProfile("d", "Al")
	deletedProfile.DeletedAt = new(now)
	f.requireCommit(func(tx ports.Tx) { store.SaveProfiles(tx, []profile.Profile{byBoth, first, second, deletedProfile}) })

	listUserIDs := func(target Fixture, search func(ports.Batch, *[]profile.Profile)) (ids []domain.UserID) {
		for _, found := range readSnapshot(target, search) {
			ids = append(ids, found.UserID)
		}
		return ids
	}
	searchByID := func(target Fixture, after domain.UserID, limit int) []domain.UserID {
		return listUserIDs(target, func(b ports.Batch, into *[]profile.Profile) { store.SearchIDs(b, "al", after, limit, into) })
	}
	require.Equal(f, []domain.UserID{"alf", alice}, searchByID(f, "", 9))
	require.Equal(f, []domain.UserID{"alf"}, searchByID(f, "", 1))
	require.Equal(f, []domain.UserID{alice}, searchByID(f, "alf", 9))
	require.Equal(f, []domain.UserID{alice}, searchByID(f.switchApp(), "", 9))

	searchByName := func(target Fixture, after profile.Profile, limit int) []domain.UserID {
		return listUserIDs(target, func(b ports.Batch, into *[]profile.Profile) { store.SearchNames(b, "al", after, limit, into) })
	}
	require.Equal(f, []domain.UserID{"z", "c"}, searchByName(f, profile.Profile{}, 9))
	require.Equal(f, []domain.UserID{"z"}, searchByName(f, profile.Profile{}, 1))
	require.Equal(f, []domain.UserID{"c"}, searchByName(f, first, 9))
	require.Empty(f, searchByName(f.switchApp(), profile.Profile{}, 9))
}
