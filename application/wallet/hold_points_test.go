package wallet_test

import (
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
)

func freezePoints(f *applicationtest.Fixture, user domain.UserID, amount domain.Amount, ttl domain.Duration) (holdID uuid.UUID, err error) {
	err = f.RunCommand(backend.ForUser(user), f.Points.DeclareAccount, func(tx *pipeline.Tx) error {
		state, err := f.Points.Freeze(tx, amount, ttl, "")
		holdID = state.Hold.HoldID
		return err
	})
	return holdID, err
}

// newHoldFixture gives alice 100 points, of which a hold freezes 60 for one minute.
func newHoldFixture(t *testing.T) (*applicationtest.Fixture, uuid.UUID) {
	f := applicationtest.New(t)
	f.AddUser("alice", 0, 100)
	holdID, err := freezePoints(f, "alice", 60, domain.Minute)
	require.NoError(t, err)
	return f, holdID
}

func TestFrozenPointsAreUnavailableUntilTheHoldExpires(t *testing.T) {
	for name, test := range map[string]struct {
		elapsed     domain.Duration
		amount      domain.Amount
		expectedErr error
	}{
		"the available part":     {0, 40, nil},
		"above the available":    {0, 41, ledger.ErrInsufficientBalance},
		"1 ms before the expiry": {domain.Minute - 1, 41, ledger.ErrInsufficientBalance},
		"at the expiry":          {domain.Minute, 100, nil},
	} {
		t.Run(name+": debit", func(t *testing.T) {
			f, _ := newHoldFixture(t)
			f.AdvanceTime(test.elapsed)
			err := f.RunCommand(backend, f.Points.DeclareAccount, func(tx *pipeline.Tx) error {
				_, err := f.Points.Post(tx, points.Movement{Direction: ledger.Debit, Amount: test.amount})
				return err
			})
			require.ErrorIs(t, err, test.expectedErr)
			entries, listErr := f.Points.ListEntries(t.Context(), backend, applicationtest.FirstPage)
			require.NoError(t, listErr)
			require.Equal(t, f.GetPointBalance("alice"), entries.Items[0].BalanceAfter)
			require.Equal(t, err == nil, f.GetPointBalance("alice") == 100-test.amount)
		})
		t.Run(name+": hold", func(t *testing.T) {
			f, _ := newHoldFixture(t)
			f.AdvanceTime(test.elapsed)
			_, err := freezePoints(f, "alice", test.amount, 0)
			require.ErrorIs(t, err, test.expectedErr)
		})
	}
}

func TestSettleHold(t *testing.T) {
	for name, test := range map[string]struct {
		price, expectedCollected, expectedFrozen domain.Amount
		keepOpen                                 bool
		expectedStatus                           points.HoldStatus
		expectedRepeatErr                        error
	}{
		"below the hold":    {10, 10, 0, false, points.Settled, points.ErrHoldClosed},
		"above the hold":    {80, 80, 0, false, points.Settled, points.ErrHoldClosed},
		"above the balance": {130, 100, 0, false, points.Settled, points.ErrHoldClosed},
		"kept open":         {10, 10, 50, true, points.Open, nil},
	} {
		t.Run(name, func(t *testing.T) {
			f, holdID := newHoldFixture(t)
			var collected domain.Amount
			settleHold := func() error {
				return f.RunCommand(backend, func(p *pipeline.ReadPlan) {
					f.Points.DeclareAccount(p)
					f.Points.DeclareHold(p, holdID)
				}, func(tx *pipeline.Tx) (err error) {
					collected, err = f.Points.SettleHold(tx, holdID, test.price, test.keepOpen)
					return err
				})
			}
			require.NoError(t, settleHold())
			require.Equal(t, test.expectedCollected, collected)
			require.Equal(t, test.expectedFrozen, f.Tables.PointAccounts.Get("alice").FrozenBalance)
			require.Equal(t, test.expectedStatus, f.Tables.Holds.Get("alice", holdID).Status)
			require.ErrorIs(t, settleHold(), test.expectedRepeatErr)
		})
	}
}

func TestReleaseHold(t *testing.T) {
	for name, test := range map[string]struct {
		arrange        func(*applicationtest.Fixture)
		user           domain.UserID
		expectedErr    error
		expectedStatus points.HoldStatus
	}{
		"open":         {func(*applicationtest.Fixture) {}, "alice", nil, points.Released},
		"expired":      {func(f *applicationtest.Fixture) { f.AdvanceTime(domain.Minute) }, "alice", nil, points.Expired},
		"deleted user": {func(f *applicationtest.Fixture) { f.SetUserStatus("alice", domain.UserDeleted) }, "alice", nil, points.Released},
		"another user": {func(f *applicationtest.Fixture) { f.AddUser("bob", 0, 0) }, "bob", points.ErrHoldNotFound, points.Open},
		"port failure": {func(f *applicationtest.Fixture) {
			f.FailStatement(f.Mocks.HoldStore.EXPECT().SaveHolds, errConnectionLost)
		}, "alice", domain.ErrUnavailable, points.Open},
	} {
		t.Run(name, func(t *testing.T) {
			f, holdID := newHoldFixture(t)
			test.arrange(f)
			for range 2 {
				_, err := f.Points.ReleaseHold(t.Context(), backend.ForUser(test.user), holdID)
				require.ErrorIs(t, err, test.expectedErr)
				require.Equal(t, test.expectedStatus, f.Tables.Holds.Get("alice", holdID).Status)
				require.Equal(t, test.expectedStatus == points.Open, f.Tables.PointAccounts.Get("alice").FrozenBalance == 60)
			}
		})
	}
}

func TestReadsShowExpiryBeforeTheJobStoresIt(t *testing.T) {
	f, expiredID := newHoldFixture(t)
	openID, err := freezePoints(f, "alice", 5, domain.Hour)
	require.NoError(t, err)
	f.AdvanceTime(domain.Minute)

	state, err := f.Points.GetHold(t.Context(), backend, expiredID)
	require.NoError(t, err)
	require.Equal(t, points.Expired, state.Hold.Status)
	summary, err := f.Points.GetBalance(t.Context(), backend)
	require.NoError(t, err)
	require.EqualValues(t, 5, summary.FrozenBalance)
	openHolds, err := f.Points.ListOpenHolds(t.Context(), backend)
	require.NoError(t, err)
	require.Equal(t, []points.Hold{f.Tables.Holds.Get("alice", openID)}, openHolds)
	require.EqualValues(t, 65, f.Tables.PointAccounts.Get("alice").FrozenBalance, "a read writes nothing")

	job := f.Points.NewJob()
	for _, expectedBehind := range []bool{true, false} {
		isBehind, err := job.IsBehind(t.Context(), applicationtest.App, f.Now())
		require.NoError(t, err)
		require.Equal(t, expectedBehind, isBehind)
		require.NoError(t, job.Run(t.Context(), applicationtest.App))
	}
	require.Equal(t, points.Expired, f.Tables.Holds.Get("alice", expiredID).Status)
	require.EqualValues(t, 5, f.Tables.PointAccounts.Get("alice").FrozenBalance)
}

func TestExpiryJobContinuesAfterOneUserFails(t *testing.T) {
	f, _ := newHoldFixture(t)
	f.AddUser("bob", 0, 10)
	_, err := freezePoints(f, "bob", 10, domain.Minute)
	require.NoError(t, err)
	f.AdvanceTime(domain.Minute)
	f.SetUserStatus("alice", domain.UserUnknown)

	require.ErrorIs(t, f.RunJob("expire-holds"), domain.ErrUserNotFound)
	require.Zero(t, f.Tables.PointAccounts.Get("bob").FrozenBalance)
}
