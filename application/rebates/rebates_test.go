package rebates_test

import (
	"errors"
	"fmt"
	"testing"
	"time"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/rebates"
	"perkwallet/domain"
	"perkwallet/domain/rebate"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

var (
	alice             = applicationtest.NewUserContext("alice")
	errConnectionLost = errors.New("connection lost")
)

// fixture starts at noon of day 0, with the user alice. Levels 2 and 3 pay 20 and 30 coins, and level 1 nothing.
type fixture struct {
	*applicationtest.Fixture
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	f := fixture{applicationtest.New(t), t}
	f.setRebateAmount(2, 20)
	f.setRebateAmount(3, 30)
	f.AddUser("alice", 1000, 0)
	return f
}

func getMidnight(day int) domain.Millis { return applicationtest.AfterDays(day).Day().Start() }

func (f fixture) setRebateAmount(number, amount int) {
	f.EditLevel(number, func(level *vip.Level) {
		level.Benefits = []vip.Benefit{{BenefitCode: vip.DailyCoinRebate, MetadataJSON: domain.Object(fmt.Sprintf(`{"coin_amount":%d}`, amount))}}
	})
}

func (f fixture) purchaseAt(now domain.Millis, level int) {
	f.SetTime(now)
	f.MustPurchase("alice", level)
}

// runJobAt returns alice's rebate after the run, or the zero View.
func (f fixture) runJobAt(now domain.Millis) rebate.View {
	f.t.Helper()
	f.SetTime(now)
	require.NoError(f.t, f.RunJob("daily-rebate"))
	current, err := f.Rebates.GetCurrentRebate(f.t.Context(), alice)
	require.NoError(f.t, err)
	require.Equal(f.t, current.Found, current.Rebate != nil)
	return domain.ValueOrZero(current.Rebate)
}

func (f fixture) claimRebate(id uuid.UUID) error {
	_, err := f.Rebates.ClaimRebate(f.t.Context(), alice, id, f.NewCommandID())
	return err
}

func TestRunUsesTheMembershipAtMidnight(t *testing.T) {
	midnight := getMidnight(40)
	duration := domain.Millis(applicationtest.DaysToDuration(30))
	for name, test := range map[string]struct {
		arrange        func(fixture)
		expectedAmount domain.Amount
	}{
		"purchase at midnight":      {func(f fixture) { f.purchaseAt(midnight, 2) }, 20},
		"purchase after midnight":   {func(f fixture) { f.purchaseAt(midnight+1, 2) }, 0},
		"expiry at midnight":        {func(f fixture) { f.purchaseAt(midnight-duration, 2) }, 0},
		"expiry after midnight":     {func(f fixture) { f.purchaseAt(midnight-duration+1, 2) }, 20},
		"level without the benefit": {func(f fixture) { f.purchaseAt(midnight, 1) }, 0},
		"upgrade after midnight": {func(f fixture) {
			f.purchaseAt(midnight, 2)
			f.purchaseAt(midnight+1, 3)
		}, 20},
		"amount changed after the run": {func(f fixture) {
			f.purchaseAt(midnight, 2)
			f.runJobAt(midnight)
			f.setRebateAmount(2, 99)
		}, 20},
		"disabled level": {func(f fixture) {
			f.purchaseAt(midnight, 2)
			f.EditLevel(2, func(level *vip.Level) { level.Status = vip.Disabled })
		}, 0},
		"disabled program": {func(f fixture) {
			f.purchaseAt(midnight, 2)
			f.EditProgram(func(rules *vip.Rules) { rules.Status = vip.Disabled })
		}, 0},
		"purchase on a clock that is behind the run": {func(f fixture) {
			f.runJobAt(midnight)
			f.purchaseAt(midnight-20_000, 2)
		}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			test.arrange(f)
			for range 2 {
				require.Equal(t, test.expectedAmount, f.runJobAt(applicationtest.AfterDays(40)).CoinAmount)
			}
			require.Len(t, f.ListEvents[rebate.Available](), int(min(1, test.expectedAmount)))
		})
	}
}

func TestRunSkipsDeletedUsers(t *testing.T) {
	f := newFixture(t)
	f.AddUser("adam", 200, 0)
	f.MustPurchase("adam", 2)
	f.MustPurchase("alice", 2)
	f.SetUserStatus("adam", domain.UserDeleted)
	require.EqualValues(t, 20, f.runJobAt(getMidnight(1)).CoinAmount)
	require.Len(t, f.Tables.Rebates.GetRows(), 1)
}

func TestRunResumesAfterAPortFailureWithItsOriginalAmounts(t *testing.T) {
	f := newFixture(t)
	f.MustPurchase("alice", 2)
	f.SetTime(getMidnight(1))
	checkBehind := func() bool {
		isBehind, err := f.Rebates.NewJob().IsBehind(t.Context(), applicationtest.App, f.Now())
		require.NoError(t, err)
		return isBehind
	}
	f.FailStatement(f.Mocks.RebateStore.EXPECT().SaveRebates, errConnectionLost)
	require.ErrorIs(t, f.RunJob("daily-rebate"), domain.ErrUnavailable)
	require.True(t, checkBehind())

	f.Stub(f.Mocks.RebateStore.EXPECT().SaveRebates, f.Tables.Rebates.Save)
	f.setRebateAmount(2, 99)
	require.EqualValues(t, 20, f.runJobAt(f.Now()).CoinAmount)
	require.False(t, checkBehind())
}

func TestClaimRebate(t *testing.T) {
	for name, test := range map[string]struct {
		arrange         func(f fixture, id *uuid.UUID)
		expectedErr     error
		expectedBalance domain.Amount
	}{
		"last millisecond": {func(f fixture, _ *uuid.UUID) { f.SetTime(getMidnight(2) - 1) }, nil, 820},
		"disabled program": {func(f fixture, _ *uuid.UUID) { f.EditProgram(func(rules *vip.Rules) { rules.Status = vip.Disabled }) }, nil, 820},
		"next day":         {func(f fixture, _ *uuid.UUID) { f.SetTime(getMidnight(2)) }, rebate.ErrExpired, 800},
		"before its day":   {func(f fixture, _ *uuid.UUID) { f.SetTime(applicationtest.AfterDays(0)) }, rebate.ErrNotFound, 800},
		"already claimed":  {func(f fixture, id *uuid.UUID) { require.NoError(f.t, f.claimRebate(*id)) }, rebate.ErrAlreadyClaimed, 820},
		"another id":       {func(_ fixture, id *uuid.UUID) { id[15]++ }, rebate.ErrNotFound, 800},
		"commit failure":   {func(f fixture, _ *uuid.UUID) { f.FailCommits(errConnectionLost) }, domain.ErrUnavailable, 800},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.MustPurchase("alice", 2)
			id := f.runJobAt(getMidnight(1)).RebateID
			test.arrange(f, &id)
			for range 2 {
				_, err := f.Rebates.ClaimRebate(t.Context(), alice, id, "id")
				require.ErrorIs(t, err, test.expectedErr)
				require.Equal(t, test.expectedBalance, f.GetCoinBalance("alice"))
			}
		})
	}
}

func TestGetStatuses(t *testing.T) {
	f := newFixture(t)
	f.MustPurchase("alice", 2)
	expiredID, claimedID := f.runJobAt(getMidnight(1)).RebateID, f.runJobAt(getMidnight(2)).RebateID
	require.NoError(t, f.claimRebate(claimedID))
	unknownID := f.runJobAt(getMidnight(3)).RebateID
	unknownID[15]++
	for name, test := range map[string]struct {
		query       rebates.RebateQuery
		expected    []rebate.Status
		expectedErr error
	}{
		"first page":     {rebates.RebateQuery{Limit: 2}, []rebate.Status{rebate.Claimable, rebate.Claimed}, nil},
		"by id":          {rebates.RebateQuery{RebateIDs: []uuid.UUID{expiredID, unknownID, claimedID, expiredID}}, []rebate.Status{rebate.Claimed, rebate.Expired}, nil},
		"ids with limit": {rebates.RebateQuery{RebateIDs: []uuid.UUID{expiredID}, Limit: 1}, nil, domain.ErrInvalid},
		"invalid cursor": {rebates.RebateQuery{Cursor: "!"}, nil, domain.ErrInvalid},
	} {
		t.Run(name, func(t *testing.T) {
			page, err := f.Rebates.GetStatuses(t.Context(), alice, test.query)
			require.ErrorIs(t, err, test.expectedErr)
			var actual []rebate.Status
			for _, view := range page.Items {
				actual = append(actual, view.Status)
			}
			require.Equal(t, test.expected, actual)
		})
	}
}

func TestRunAgeCountsFromTheLastFinishedMidnight(t *testing.T) {
	f := newFixture(t)
	f.Stub(f.Mocks.RebateStore.EXPECT().LoadLastFinishedDays, func(_ ports.Batch, today domain.Day, found func(domain.AppCode, domain.Day)) {
		found("late", today-1)
	})
	ages, err := f.Rebates.GetRunAges(t.Context())
	require.NoError(t, err)
	require.Equal(t, map[domain.AppCode]time.Duration{"late": 36 * time.Hour}, ages)
}
