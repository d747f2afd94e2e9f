package fulfillment_test

import (
	"cmp"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/fulfillment"
	"perkwallet/application/membership"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/vip"
)

func grantBundle(f *applicationtest.Fixture, bundle fulfillment.Bundle) error {
	return f.RunCommand(applicationtest.Admin.ForUser("alice"),
		func(p *pipeline.ReadPlan) { f.Fulfillment.DeclareBundle(p, bundle) },
		func(tx *pipeline.Tx) error { return f.Fulfillment.GrantBundle(tx, bundle) })
}

func TestGrantBundleIsAtomic(t *testing.T) {
	type result struct {
		coins, points    domain.Amount
		level, cardCount int
	}
	level2, initial := membership.Award{Level: 2}, result{coins: 1, points: 1}
	for name, test := range map[string]struct {
		bundle                 fulfillment.Bundle
		mode                   vip.GrantMode
		commitErr, expectedErr error
		expected               result
	}{
		"empty":           {expected: initial},
		"coins only":      {bundle: fulfillment.Bundle{Coins: 5}, expected: result{coins: 6, points: 1}},
		"points only":     {bundle: fulfillment.Bundle{Points: 7}, expected: result{coins: 1, points: 8}},
		"membership only": {bundle: fulfillment.Bundle{Vip: level2}, expected: result{coins: 1, points: 1, level: 2}},
		"all, as a card":  {bundle: fulfillment.Bundle{Coins: 5, Points: 7, Vip: level2}, mode: vip.TrialCard, expected: result{coins: 6, points: 8, cardCount: 1}},
		"unknown level":   {bundle: fulfillment.Bundle{Coins: 5, Vip: membership.Award{Level: 4}}, expectedErr: vip.ErrLevelUnavailable, expected: initial},
		"points overflow": {bundle: fulfillment.Bundle{Coins: 5, Points: domain.MaxSafeInteger, Vip: level2}, expectedErr: domain.ErrLimitExceeded, expected: initial},
		"commit failure":  {bundle: fulfillment.Bundle{Coins: 5, Points: 7, Vip: level2}, commitErr: errors.New("connection lost"), expectedErr: domain.ErrUnavailable, expected: initial},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			f.EditProgram(func(rules *vip.Rules) {
				rules.GrantMode, rules.TrialCardEnabled = cmp.Or(test.mode, vip.DirectMembership), true
			})
			f.AddUser("alice", initial.coins, initial.points)
			f.FailCommits(test.commitErr)

			require.ErrorIs(t, grantBundle(f, test.bundle), test.expectedErr)

			require.Equal(t, test.expected, result{f.GetCoinBalance("alice"), f.GetPointBalance("alice"), f.Tables.Memberships.Get("alice").Level, len(f.Tables.Cards.GetRows())})
		})
	}
}

func TestCoinBundleReadsNoOtherTable(t *testing.T) {
	f := applicationtest.New(t)
	f.AddUser("alice", 0, 0)
	f.RemoveStub(f.Mocks.PointStore.EXPECT().LoadAccounts)
	f.RemoveStub(f.Mocks.MembershipStore.EXPECT().LoadMemberships)

	require.NoError(t, grantBundle(f, fulfillment.Bundle{Coins: 5, CoinKind: ledger.KindImport, CoinReason: "import"}))

	entry := f.Tables.CoinEntries.GetRows()[0]
	require.Equal(t, ledger.KindImport, entry.Kind)
	require.Equal(t, "import", entry.Reason)
}
