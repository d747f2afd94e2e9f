package membership_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/membership"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

func TestEquipCard(t *testing.T) {
	for name, test := range map[string]struct {
		arrange     func(fixture)
		user        domain.UserID
		expectedErr error
	}{
		"over a higher paid level": {func(f fixture) { f.MustPurchase("alice", 3) }, "alice", nil},
		"expired card":             {func(f fixture) { f.AdvanceTime(domain.OneDay) }, "alice", backpack.ErrEntitlementExpired},
		"disabled cards":           {disableCards, "alice", vip.ErrTrialCardsDisabled},
		"disabled program":         {disableProgram, "alice", vip.ErrProgramDisabled},
		"another user's card":      {func(f fixture) { f.AddUser("bob", 0, 0) }, "bob", backpack.ErrEntitlementNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			card := f.grantCard(1, 1)
			test.arrange(f)
			for range 2 {
				_, err := f.Memberships.EquipCard(t.Context(), alice.ForUser(test.user), card)
				require.ErrorIs(t, err, test.expectedErr)
			}
			require.Equal(t, test.expectedErr == nil, f.getState().EffectiveSource == vip.SourceTrial)
			require.Equal(t, test.expectedErr == nil, len(f.ListEvents[vip.TrialCardChanged]()) == 1)
		})
	}
}

func TestUnequipCardIsIdempotentInADisabledProgram(t *testing.T) {
	f := newFixture(t)
	f.equipEntitlement(f.grantCard(1, 1))
	disableProgram(f)
	for range 2 {
		reply, err := f.Memberships.UnequipSlot(t.Context(), alice, backpack.CardType)
		require.NoError(t, err)
		require.Nil(t, reply.State.EquippedTrialCard)
	}
	require.Len(t, f.ListEvents[vip.TrialCardChanged](), 2)
}

func TestBenefitCheckAgreesWithBadges(t *testing.T) {
	disableNotice := func(f fixture) {
		_, err := f.Memberships.UpdateSettings(f.t.Context(), alice, membership.SettingsPatch{RoomEntryNoticeEnabled: new(false)})
		require.NoError(f.t, err)
	}
	for name, test := range map[string]struct {
		arrange         func(fixture)
		user            domain.UserID
		expectedAllowed bool
	}{
		"member":               {keepDefaults, "alice", true},
		"1 ms before expiry":   {func(f fixture) { f.SetTime(applicationtest.AfterDays(30) - 1) }, "alice", true},
		"at expiry":            {func(f fixture) { f.SetTime(applicationtest.AfterDays(30)) }, "alice", false},
		"disabled in settings": {disableNotice, "alice", false},
		"disabled program":     {disableProgram, "alice", false},
		"lower card equipped":  {func(f fixture) { f.equipEntitlement(f.grantCard(1, 1)) }, "alice", false},
		"unknown user":         {keepDefaults, "unknown", false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.EditLevel(2, func(level *vip.Level) { level.Benefits = []vip.Benefit{vip.NewBenefit(vip.RoomEntryNotice)} })
			f.MustPurchase("alice", 2)
			test.arrange(f)

			decision, err := f.Memberships.CheckBenefit(t.Context(), applicationtest.Backend.ForUser(test.user), vip.RoomEntryNotice)
			require.NoError(t, err)
			require.Equal(t, test.expectedAllowed, decision.Allowed)
			badges, err := f.Memberships.GetBadges(t.Context(), applicationtest.Backend, membership.BadgeQuery{UserIDs: []domain.UserID{"other", test.user}})
			require.NoError(t, err)
			require.Equal(t, test.expectedAllowed, slices.Contains(badges.Items[1].BenefitCodes, vip.RoomEntryNotice))
		})
	}
}

func TestBenefitCheckFailsIfAPortFails(t *testing.T) {
	f := newFixture(t)
	f.FailStatement(f.Mocks.CardStore.EXPECT().LoadCardSlots, errConnectionLost)
	_, err := f.Memberships.CheckBenefit(t.Context(), alice, vip.AntiKick)
	require.ErrorIs(t, err, domain.ErrUnavailable)
}

func TestUpdateSettingsEmitsOnlyChanges(t *testing.T) {
	f := newFixture(t)
	for _, test := range []struct {
		patch                membership.SettingsPatch
		expectedErr          error
		expectedOnlineNotice bool
		expectedEventCount   int
	}{
		{membership.SettingsPatch{}, domain.ErrInvalid, true, 0},
		{membership.SettingsPatch{OnlineGlobalNoticeEnabled: new(true)}, nil, true, 0},
		{membership.SettingsPatch{OnlineGlobalNoticeEnabled: new(false)}, nil, false, 1},
		{membership.SettingsPatch{OnlineGlobalNoticeEnabled: new(false)}, nil, false, 1},
	} {
		_, err := f.Memberships.UpdateSettings(t.Context(), alice, test.patch)
		require.ErrorIs(t, err, test.expectedErr)
		settings, err := f.Memberships.GetSettings(t.Context(), alice)
		require.NoError(t, err)
		require.Equal(t, vip.Settings{UserID: "alice", RoomEntryNoticeEnabled: true, OnlineGlobalNoticeEnabled: test.expectedOnlineNotice}, settings)
		require.Len(t, f.ListEvents[vip.SettingsChanged](), test.expectedEventCount)
	}
}
