package users_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/users"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/chat"
	"perkwallet/domain/profile"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	errConnectionLost = errors.New("connection lost")
	alice             = applicationtest.NewUserContext("alice")
	backend           = applicationtest.Backend.ForUser("alice")
)

// newFixture returns an app with 25 welcome points, in which alice has the given status and no messages.
func newFixture(t *testing.T, status domain.UserStatus, profileWrites app.ProfileWriter) *applicationtest.Fixture {
	f := applicationtest.New(t)
	settings := f.Tables.Apps.Get(applicationtest.App)
	settings.WelcomePoints, settings.ProfileWrites = 25, profileWrites
	f.Tables.Apps.Put(settings)
	store := f.Mocks.ErasureStore.EXPECT()
	f.Stub(store.LoadErasures, func(ports.Batch, []domain.UserID, func(chat.Erasure)) {})
	f.Stub(store.LoadPendingSessions, func(ports.Batch, []domain.UserID, func(chat.Session)) {})
	f.Stub(store.SaveErasures, func(ports.Batch, []chat.Erasure) {})
	f.Stub(f.Mocks.JoinRecordStore.EXPECT().RemoveJoinRecords, func(ports.Batch, []domain.UserID) {})
	if status != domain.UserUnknown {
		_, err := f.Users.RegisterUser(t.Context(), backend, profile.Edit{Username: new("Alice"), Bio: new("bio")})
		require.NoError(t, err)
	}
	if status == domain.UserDeleted {
		_, err := f.Users.DeleteUser(t.Context(), backend)
		require.NoError(t, err)
	}
	return f
}

func TestPutUser(t *testing.T) {
	defaultName := profile.GetDefaultName("alice")
	for name, test := range map[string]struct {
		status                 domain.UserStatus
		request                users.Registration
		commitErr, expectedErr error
		expectedName           string
		expectedPoints         domain.Amount
		expectedRestoreCount   int
	}{
		"new":          {status: domain.UserUnknown, expectedName: defaultName, expectedPoints: 25},
		"registered":   {status: domain.UserRegistered, expectedName: "Alice", expectedPoints: 25},
		"renamed":      {status: domain.UserRegistered, request: users.Registration{Username: new("Ada")}, expectedName: "Ada", expectedPoints: 25},
		"deleted":      {status: domain.UserDeleted, expectedErr: domain.ErrUserDeleted, expectedName: defaultName, expectedPoints: 25},
		"restored":     {status: domain.UserDeleted, request: users.Registration{Restore: true}, expectedName: defaultName, expectedPoints: 25, expectedRestoreCount: 1},
		"invalid edit": {status: domain.UserUnknown, request: users.Registration{AvatarURL: new("javascript:x")}, expectedErr: domain.ErrInvalid},
		"commit fails": {status: domain.UserUnknown, commitErr: errConnectionLost, expectedErr: domain.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, test.status, app.UserWrites)
			f.FailCommits(test.commitErr)
			_, err := f.Users.PutUser(t.Context(), backend, test.request)
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedName, f.Tables.Profiles.Get("alice").Username)
			require.Equal(t, test.expectedPoints, f.GetPointBalance("alice"))
			require.Len(t, f.ListEvents[profile.UserRegistered](), len(f.Tables.Profiles.GetRows()))
			require.Len(t, f.ListEvents[profile.UserRestored](), test.expectedRestoreCount)
		})
	}
}

func TestRegisterOnFirstUse(t *testing.T) {
	for name, test := range map[string]struct {
		status      domain.UserStatus
		caller      domain.RequestContext
		expectedErr error
	}{
		"unknown user":          {domain.UserUnknown, alice, nil},
		"backend, unknown user": {domain.UserUnknown, backend, domain.ErrUserNotFound},
		"deleted user":          {domain.UserDeleted, alice, domain.ErrUserDeleted},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, test.status, app.UserWrites)
			_, err := f.Users.RegisterOnFirstUse(t.Context(), test.caller, func() (profile.Profile, error) { return f.Users.GetUser(t.Context(), test.caller) })
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, err == nil, f.UserStatuses.Get(alice.User).Status == domain.UserRegistered)
		})
	}
}

func TestEditProfile(t *testing.T) {
	rename, addSetting := users.ProfilePatch{Username: new("Ada")}, users.ProfilePatch{Settings: `{"theme":"dark"}`}
	for name, test := range map[string]struct {
		profileWrites app.ProfileWriter
		patch         users.ProfilePatch
		expectedErr   error
		expectedName  string
		hasSetting    bool
	}{
		"name":                    {app.UserWrites, rename, nil, "Ada", false},
		"name, backend writes":    {app.BackendWrites, rename, domain.ErrForbidden, "Alice", false},
		"setting, backend writes": {app.BackendWrites, addSetting, nil, "Alice", true},
		"invalid avatar":          {app.UserWrites, users.ProfilePatch{Username: new("Ada"), AvatarURL: new("javascript:x")}, domain.ErrInvalid, "Alice", false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, domain.UserRegistered, test.profileWrites)
			_, err := f.Users.EditProfile(t.Context(), alice, test.patch)
			require.ErrorIs(t, err, test.expectedErr)
			stored := f.Tables.Profiles.Get("alice")
			require.Equal(t, test.expectedName, stored.Username)
			require.Equal(t, test.hasSetting, strings.Contains(string(stored.Settings), `"theme":"dark"`))
		})
	}
}

func TestDeleteUser(t *testing.T) {
	for name, eraserErr := range map[string]error{"repeated": nil, "an eraser fails": errConnectionLost} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, domain.UserRegistered, app.UserWrites)
			if eraserErr != nil {
				f.FailStatement(f.Mocks.JoinRecordStore.EXPECT().RemoveJoinRecords, eraserErr)
			}
			for range 2 {
				_, err := f.Users.DeleteUser(t.Context(), backend)
				require.ErrorIs(t, err, eraserErr)
			}
			isDeleted, stored := eraserErr == nil, f.Tables.Profiles.Get("alice")
			require.Equal(t, isDeleted, stored.DeletedAt != nil)
			require.Equal(t, isDeleted, stored.Bio == nil)
			require.Equal(t, isDeleted, len(f.ListEvents[profile.UserDeleted]()) == 1)
			require.EqualValues(t, 25, f.GetPointBalance("alice"))
		})
	}
}

func TestSearchPagesThroughIDsAndThenNames(t *testing.T) {
	idMatches := []profile.Profile{{UserID: "a1"}, {UserID: "a2"}, {UserID: "a3"}}
	nameMatches := []profile.Profile{{UserID: "z", Username: "a/x"}, {UserID: "y", Username: "ab"}, {UserID: "x", Username: "ac"}}
	f := applicationtest.New(t)
	f.Stub(f.Mocks.ProfileStore.EXPECT().SearchIDs, func(_ ports.Batch, _ string, after domain.UserID, _ int, into *[]profile.Profile) {
		*into = slices.DeleteFunc(slices.Clone(idMatches), func(p profile.Profile) bool { return p.UserID <= after })
	})
	f.Stub(f.Mocks.ProfileStore.EXPECT().SearchNames, func(_ ports.Batch, _ string, after profile.Profile, _ int, into *[]profile.Profile) {
		*into = slices.DeleteFunc(slices.Clone(nameMatches), func(p profile.Profile) bool { return p.Username <= after.Username })
	})
	for limit := 1; limit <= 6; limit++ {
		var found []profile.Profile
		for page := (paging.Page[profile.Profile]{}); found == nil || page.NextCursor != ""; found = append(found, page.Items...) {
			request, err := paging.NewPageRequest(limit, page.NextCursor)
			require.NoError(t, err)
			page, err = f.Users.SearchUsers(t.Context(), applicationtest.Admin, users.UserSearch{Q: "a"}, request)
			require.NoError(t, err)
			require.NotEmpty(t, page.Items)
		}
		require.Equal(t, slices.Concat(idMatches, nameMatches), found, "limit %d", limit)
	}
}
