package membership_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/membership"
	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/domain/vip"
)

func TestGrantMembershipAfterLevel2(t *testing.T) {
	selectReplace := func(f fixture) { f.EditProgram(func(rules *vip.Rules) { rules.UpgradeExpiryPolicy = vip.Replace }) }
	for name, test := range map[string]struct {
		arrange                                                             func(fixture)
		level, dayCount, expectedLevel, expectedExpiryDay, expectedQueueLen int
		expectedErr                                                         error
	}{
		"the level's duration":  {keepDefaults, 2, 0, 2, 60, 0, nil},
		"an explicit duration":  {keepDefaults, 3, 5, 3, 35, 0, nil},
		"replace acts as pause": {selectReplace, 3, 5, 3, 5, 1, nil},
		"lower level":           {keepDefaults, 1, 0, 2, 30, 0, vip.ErrDowngradeRejected},
		"disabled program":      {disableProgram, 2, 0, 2, 30, 0, vip.ErrProgramDisabled},
		"grant_mode trial_card": {selectCardMode, 2, 0, 2, 30, 0, vip.ErrGrantModeMismatch},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.MustPurchase("alice", 2)
			test.arrange(f)

			_, err := f.Grants.GrantMembership(t.Context(), admin, f.newGrant(test.level, test.dayCount))

			require.ErrorIs(t, err, test.expectedErr)
			f.requireTerm(test.expectedLevel, test.expectedExpiryDay)
			require.Len(t, f.getState().PaidVip.Queued, test.expectedQueueLen)
			require.EqualValues(t, 800, f.GetCoinBalance("alice"))
			require.Equal(t, err == nil, slices.Contains(f.ListAuditActions(), "vip.grant"))
		})
	}
}

func TestGrantCard(t *testing.T) {
	for name, test := range map[string]struct {
		arrange     func(fixture)
		level       int
		expectedErr error
	}{
		"active level":     {keepDefaults, 3, nil},
		"unknown level":    {keepDefaults, 4, vip.ErrLevelUnavailable},
		"disabled cards":   {disableCards, 1, vip.ErrTrialCardsDisabled},
		"disabled program": {disableProgram, 1, vip.ErrProgramDisabled},
		"deleted user":     {func(f fixture) { f.SetUserStatus("alice", domain.UserDeleted) }, 1, domain.ErrUserDeleted},
		"commit failure":   {func(f fixture) { f.FailCommits(errConnectionLost) }, 1, domain.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			test.arrange(f)

			reply, err := f.Grants.GrantCard(t.Context(), admin, f.newGrant(test.level, 7))

			require.ErrorIs(t, err, test.expectedErr)
			if err != nil {
				require.Empty(t, f.Tables.Cards.GetRows())
				return
			}
			require.Equal(t, []vip.Card{reply.TrialCard}, f.Tables.Cards.GetRows())
			require.Equal(t, applicationtest.AfterDays(7), reply.TrialCard.ExpiresAtMs)
			require.Len(t, f.ListEvents[vip.TrialCardGranted](), 1)
			require.Contains(t, f.ListAuditActions(), "vip_trial_card.admin_grant")
			require.Nil(t, f.getState().EffectiveVip, "a new card is not equipped")
		})
	}
}

func TestGrantAsManager(t *testing.T) {
	dismissManager := func(f fixture) {
		_, err := f.Grants.RemoveManager(f.t.Context(), admin.ForUser("manager"))
		require.NoError(f.t, err)
	}
	for name, test := range map[string]struct {
		arrange      func(fixture)
		recipient    domain.UserID
		expectedMode vip.GrantMode
		expectedErr  error
	}{
		"membership":                           {keepDefaults, "alice", vip.DirectMembership, nil},
		"card":                                 {selectCardMode, "alice", vip.TrialCard, nil},
		"to the manager":                       {keepDefaults, "manager", "", domain.ErrForbidden},
		"unknown recipient":                    {keepDefaults, "unknown", "", domain.ErrUserNotFound},
		"dismissed manager":                    {dismissManager, "alice", "", domain.ErrForbidden},
		"dismissed manager, unknown recipient": {dismissManager, "unknown", "", domain.ErrForbidden},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.EditLevel(2, func(level *vip.Level) { level.DurationMs = applicationtest.DaysToDuration(7) })
			manager := f.AddUser("manager", 0, 0)
			_, err := f.Grants.AddManager(t.Context(), admin.ForUser("manager"))
			require.NoError(t, err)
			test.arrange(f)

			reply, err := f.Grants.GrantAsManager(t.Context(), manager, membership.ManagerGrant{CommandID: "id", UserID: test.recipient, Level: 2})

			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedMode, reply.GrantMode)
			switch test.expectedMode {
			case vip.DirectMembership:
				f.requireTerm(2, 7)
			case vip.TrialCard:
				require.Equal(t, applicationtest.AfterDays(30), reply.TrialCard.ExpiresAtMs)
			}
			require.Equal(t, err == nil, slices.ContainsFunc(f.Tables.AuditRecords.GetRows(), func(record audit.Record) bool {
				return record.OperatorID == "manager" && record.OperatorRole == domain.RoleManager && record.Target == "alice"
			}))
		})
	}
}

func TestAppointManager(t *testing.T) {
	for name, test := range map[string]struct {
		status        domain.UserStatus
		expectedErr   error
		expectedCount int
	}{
		"registered user": {domain.UserRegistered, nil, 1},
		"unknown user":    {domain.UserUnknown, domain.ErrUserNotFound, 0},
		"deleted user":    {domain.UserDeleted, domain.ErrUserDeleted, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			f.SetUserStatus("alice", test.status)
			for range 2 {
				_, err := f.Grants.AddManager(t.Context(), admin)
				require.ErrorIs(t, err, test.expectedErr)
			}
			page, err := f.Grants.ListManagers(t.Context(), applicationtest.Admin, applicationtest.FirstPage)
			require.NoError(t, err)
			require.Len(t, page.Items, test.expectedCount)
			require.Len(t, f.ListAuditActions(), test.expectedCount)
		})
	}
}
