package rebate_test

import (
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/rebate"
	"perkwallet/domain/vip"
)

const (
	day          domain.Day    = 20_820
	midnight     domain.Millis = 1_798_848_000_000
	nextMidnight               = midnight + domain.Millis(domain.OneDay)
)

func TestClaim(t *testing.T) {
	for name, row := range map[string]struct {
		claimedAt      *domain.Millis
		now            domain.Millis
		expectedStatus rebate.Status
		expectedErr    error
	}{
		"at midnight":               {nil, midnight, rebate.Claimable, nil},
		"1 ms before expiry":        {nil, nextMidnight - 1, rebate.Claimable, nil},
		"at expiry":                 {nil, nextMidnight, rebate.Expired, rebate.ErrExpired},
		"already claimed":           {new(midnight), midnight + 1, rebate.Claimed, rebate.ErrAlreadyClaimed},
		"claimed, and then expired": {new(midnight), nextMidnight, rebate.Claimed, rebate.ErrAlreadyClaimed},
	} {
		t.Run(name, func(t *testing.T) {
			issued := rebate.Rebate{Day: day, CoinAmount: 10, ClaimedAtMs: row.claimedAt}
			require.Equal(t, rebate.View{Rebate: issued, Status: row.expectedStatus, AvailableAtMs: midnight, ExpiresAtMs: nextMidnight}, issued.At(row.now))

			actual, err := issued.Claim(row.now)
			require.ErrorIs(t, err, row.expectedErr)
			expected := issued
			if row.expectedErr == nil {
				expected.ClaimedAtMs = &row.now
			}
			require.Equal(t, expected, actual)
		})
	}
}

func TestIssueUsesTheLevelAtMidnight(t *testing.T) {
	run := rebate.Run{Day: day, Amounts: map[int]domain.Amount{2: 20, 3: 30}}
	newSchedule := func(level int, expiresAt domain.Millis) vip.Schedule {
		return vip.Schedule{Level: level, ExpiresAtMs: expiresAt}
	}
	newPausedSchedule := func(resumesAt domain.Millis) vip.Schedule {
		return vip.Schedule{Level: 3, ExpiresAtMs: resumesAt, Queued: []vip.QueuedTerm{{Level: 2, StartsAtMs: resumesAt, ExpiresAtMs: nextMidnight}}}
	}
	for name, row := range map[string]struct {
		schedule       vip.Schedule
		expectedLevel  int
		expectedAmount domain.Amount
	}{
		"never a member":                    {vip.Schedule{}, 0, 0},
		"expires 1 ms after midnight":       {newSchedule(3, midnight+1), 3, 30},
		"expires at midnight":               {newSchedule(3, midnight), 0, 0},
		"level without a rebate":            {newSchedule(1, nextMidnight), 0, 0},
		"queued term starts at midnight":    {newPausedSchedule(midnight), 2, 20},
		"queued term starts after midnight": {newPausedSchedule(midnight + 1), 3, 30},
	} {
		t.Run(name, func(t *testing.T) {
			issued, isEligible := run.IssueRebate("alice", row.schedule, uuid.NewV7())
			require.Equal(t, row.expectedAmount > 0, isEligible)
			if isEligible {
				require.Equal(t, rebate.Available{
					RebateID: issued.RebateID, Day: day, Level: row.expectedLevel, CoinAmount: row.expectedAmount, ExpiresAtMs: nextMidnight,
				}, issued.ToEvent())
				require.Equal(t, domain.RowKey[domain.Day]{User: "alice", Key: day}, issued.RowKey())
			}
		})
	}
}

func TestRebateIDEncodesItsDay(t *testing.T) {
	for _, runDay := range []domain.Day{0, day, day + 36_500} {
		random := uuid.NewV7()
		issued, _ := rebate.Run{Day: runDay}.IssueRebate("alice", vip.Schedule{}, random)
		require.Equal(t, runDay, rebate.GetDayFromID(issued.RebateID))
		require.Equal(t, random[6:], issued.RebateID[6:])
	}
}

func TestNewRunSnapshotsTheAmountsOfActiveLevels(t *testing.T) {
	config := vip.NewPreset(string(vip.LegacyTimed))
	benefits := []vip.Benefit{{BenefitCode: vip.DailyCoinRebate, MetadataJSON: `{"coin_amount":7}`}}
	config.Levels[0].Status = vip.Active
	config.Levels[1].Status, config.Levels[1].Benefits = vip.Active, benefits
	config.Levels[2].Status, config.Levels[2].Benefits = vip.Disabled, benefits

	run := rebate.NewRun(config, midnight+5)
	require.Equal(t, rebate.Run{Day: day, ConfigVersion: 1, Amounts: map[int]domain.Amount{2: 7}, CreatedAtMs: midnight + 5}, run)
	require.Equal(t, midnight+1, run.GetFloor().WrittenAt())
}

func TestAdvance(t *testing.T) {
	members := []vip.Membership{{UserID: "bob"}, {UserID: "carol"}}
	for name, row := range map[string]struct {
		members    []vip.Membership
		isLastPage bool
		expected   rebate.Run
	}{
		"full page":       {members, false, rebate.Run{LastUserID: "carol"}},
		"last page":       {members, true, rebate.Run{LastUserID: "carol", FinishedAtMs: new(midnight)}},
		"empty last page": {nil, true, rebate.Run{LastUserID: "alice", FinishedAtMs: new(midnight)}},
	} {
		require.Equal(t, row.expected, rebate.Run{LastUserID: "alice"}.Advance(row.members, row.isLastPage, midnight), name)
	}
}
