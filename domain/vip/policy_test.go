package vip_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

// newCatalog returns a preset's catalog with every level on sale for 30 ms.
func newCatalog(preset vip.ProgramType, edits ...func(*vip.Config)) *vip.Catalog {
	config := vip.NewPreset(string(preset))
	for i := range config.Levels {
		config.Levels[i].Status, config.Levels[i].PriceCoin, config.Levels[i].DurationMs = vip.Active, 100, 30
	}
	for _, edit := range edits {
		edit(&config)
	}
	return vip.NewCatalog(config, backpack.Library{})
}

func newCatalogWithPolicy(policy vip.UpgradePolicy) *vip.Catalog {
	return newCatalog(vip.LegacyTimed, func(config *vip.Config) { config.Program.UpgradeExpiryPolicy = policy })
}

// formatSchedule writes each term as level:start-end.
func formatSchedule(s vip.Schedule) string {
	terms := []string{fmt.Sprintf("%d:%d-%d", s.Level, s.StartedAtMs, s.ExpiresAtMs)}
	for _, queued := range s.Queued {
		terms = append(terms, fmt.Sprintf("%d:%d-%d", queued.Level, queued.StartsAtMs, queued.ExpiresAtMs))
	}
	return strings.Join(terms, " ")
}

func TestExpiryPolicies(t *testing.T) {
	const keep, replace, pause = vip.KeepRemaining, vip.Replace, vip.Pause
	member := vip.Schedule{Level: 3, StartedAtMs: 70, ExpiresAtMs: 100}
	paused := vip.Schedule{Term: member.Term, Queued: []vip.QueuedTerm{{Level: 1, StartsAtMs: 100, ExpiresAtMs: 105}}}
	for _, row := range []struct {
		name      string
		policy    vip.UpgradePolicy
		current   vip.Schedule
		level     int
		now       domain.Millis
		expected  string
		forfeited domain.Millis
		err       error
	}{
		{"first purchase", replace, vip.Schedule{}, 3, 80, "3:80-110", 0, nil},
		{"renewal", keep, member, 3, 80, "3:70-130", 0, nil},
		{"renewal under replace", replace, member, 3, 80, "3:70-130", 0, nil},
		{"renewal 1 ms before expiry", replace, member, 3, 99, "3:70-130", 0, nil},
		{"renewal at expiry", replace, member, 3, 100, "3:100-130", 0, nil},
		{"renewal after a lapse", keep, member, 3, 500, "3:500-530", 0, nil},
		{"renewal moves the queue", pause, paused, 3, 80, "3:70-130 1:130-135", 0, nil},
		{"renewal of a resumed term", pause, paused, 1, 100, "1:100-135", 0, nil},
		{"upgrade keeps what is left", keep, member, 4, 80, "4:80-130", 0, nil},
		{"upgrade discards what is left", replace, member, 4, 80, "4:80-110", 20, nil},
		{"upgrade pauses what is left", pause, member, 4, 80, "4:80-110 3:110-130", 0, nil},
		{"a second pause", pause, paused, 4, 80, "4:80-110 3:110-130 1:130-135", 0, nil},
		{"replace leaves the queue", replace, paused, 4, 80, "4:80-110 1:110-115", 20, nil},
		{"keep_remaining does not raise the queue", keep, paused, 4, 80, "4:80-130 1:130-135", 0, nil},
		{"upgrade of a resumed term", pause, paused, 2, 102, "2:102-132 1:132-135", 0, nil},
		{"upgrade after a lapse", keep, member, 4, 500, "4:500-530", 0, nil},
		{"downgrade", keep, member, 2, 99, "0:0-0", 0, vip.ErrDowngradeRejected},
		{"a lower level after a lapse", replace, member, 2, 100, "2:100-130", 0, nil},
		{"past the last instant", keep, vip.Schedule{Level: 3, ExpiresAtMs: domain.MaxSafeInteger - 29}, 3, 80, "0:0-0", 0, domain.ErrLimitExceeded},
		{"a queue past the last instant", pause, vip.Schedule{Level: 3, ExpiresAtMs: domain.MaxSafeInteger - 29}, 4, 80, "0:0-0", 0, domain.ErrLimitExceeded},
		{"no such level", replace, member, 11, 80, "0:0-0", 0, vip.ErrLevelUnavailable},
	} {
		sale, err := newCatalogWithPolicy(row.policy).QuotePurchase(row.current, row.level, nil, row.now)
		require.ErrorIs(t, err, row.err, row.name)
		require.Equal(t, row.expected, formatSchedule(sale.Schedule), row.name)
		require.Equal(t, row.forfeited, sale.ForfeitedMs, row.name)
	}
}

func TestAdjustmentKeepsTheQueueUnlessItEndsTheMembership(t *testing.T) {
	paused := vip.Schedule{Level: 3, StartedAtMs: 70, ExpiresAtMs: 100, Queued: []vip.QueuedTerm{{Level: 2, StartsAtMs: 100, ExpiresAtMs: 105}}}
	for expected, adjustment := range map[string]vip.Adjustment{
		"3:70-90 2:90-95": {Level: 3, ExpiresAtMs: 90}, "1:80-200 2:200-205": {Level: 1, ExpiresAtMs: 200}, "0:70-80": {},
	} {
		adjusted, err := newCatalog(vip.LegacyTimed).Program.AdjustSchedule(paused, adjustment, 80)
		require.NoError(t, err)
		require.Equal(t, expected, formatSchedule(adjusted))
	}
}

// Whatever is acquired is used, still to come, or forfeited by the user's own purchase under replace.
func TestTimeIsConserved(t *testing.T) {
	type step struct{ elapsed, level, grantedMs int } // grantedMs is 0 for a purchase
	steps := rapid.SliceOf(rapid.Custom(func(t *rapid.T) step {
		return step{rapid.IntRange(0, 60).Draw(t, "elapsed"), rapid.IntRange(1, 4).Draw(t, "level"), rapid.IntRange(0, 1).Draw(t, "grant") * rapid.IntRange(1, 50).Draw(t, "ms")}
	}))
	getRemainingMs := func(s vip.Schedule, now domain.Millis) domain.Millis {
		return max(s.At(domain.MaxSafeInteger).ExpiresAtMs-now, 0)
	}
	for seed := range 300 {
		policy := []vip.UpgradePolicy{vip.KeepRemaining, vip.Replace, vip.Pause}[seed%3]
		catalog := newCatalogWithPolicy(policy)
		var schedule vip.Schedule
		var now, acquired, used, forfeited domain.Millis
		for _, s := range steps.Example(seed) {
			used += min(domain.Millis(s.elapsed), getRemainingMs(schedule, now))
			now += domain.Millis(s.elapsed)
			sale, err := catalog.QuotePurchase(schedule, s.level, nil, now)
			duration := domain.Millis(30)
			if s.grantedMs > 0 {
				duration = domain.Millis(s.grantedMs)
				sale.Extension, err = catalog.ApplyGrant(schedule, s.level, domain.Duration(duration), now)
			}
			running := schedule.At(now)
			require.Equal(t, running.IsActiveAt(now) && s.level < running.Level, err != nil, "seed %d", seed)
			require.True(t, sale.ForfeitedMs == 0 || policy == vip.Replace && s.grantedMs == 0, "seed %d", seed)
			if err == nil {
				schedule, acquired, forfeited = sale.Schedule, acquired+duration, forfeited+sale.ForfeitedMs
			}
			require.Equal(t, acquired, used+getRemainingMs(schedule, now)+forfeited, "seed %d", seed)
		}
	}
}
