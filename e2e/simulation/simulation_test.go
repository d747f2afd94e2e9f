package simulation

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"perkwallet/application/delivery"
	"perkwallet/e2e/testenv"
)

// commandsPerRound is how many commands each user sends in a round.
const commandsPerRound = 5

func TestSimulation(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		users, rounds := testenv.SelectSize(32, 500), testenv.SelectSize(30, 200)
		sim := newSimulation(t, store, testenv.GetSeed(t), users)
		outcomes := sim.runRounds(rounds, users)
		sim.checkLedgers(store)

		accepted, codes := map[string]int{}, map[string]int{}
		for o, count := range outcomes {
			codes[o.code] += count
			if o.code == "OK" {
				accepted[o.kind] = count
			}
		}
		for _, k := range commandKinds {
			require.Positive(t, accepted[k.name], "no %s was accepted", k.name)
		}
		require.Positive(t, min(sim.db.failedCommitCount, sim.db.lostResponseCount))
		t.Logf("%d commands, %d failed commits, %d lost responses, %d configuration changes, %d rebate runs, %d days\naccepted: %v\nby code: %v",
			users*rounds*commandsPerRound, sim.db.failedCommitCount, sim.db.lostResponseCount, sim.configChangeCount, len(sim.rebatedDays), (sim.now-epoch)/day, accepted, codes)
	})
}

func TestSeededRunIsDeterministicAtAnyConcurrency(t *testing.T) {
	t.Parallel()
	runSimulation := func(concurrency int) (map[outcome]int, [2]int) {
		sim := newSimulation(t, testenv.NewSQLiteStore(t), testenv.GetSeed(t), 4)
		return sim.runRounds(6, concurrency), [2]int{sim.db.failedCommitCount, sim.db.lostResponseCount}
	}
	sequential, faults := runSimulation(1)
	repeated, repeatedFaults := runSimulation(1)
	concurrent, _ := runSimulation(4)
	require.Equal(t, sequential, repeated)
	require.Equal(t, faults, repeatedFaults)
	require.Equal(t, sequential, concurrent)
}

// runRounds runs the rounds, with at most concurrency users sending at a time.
func (sim *simulation) runRounds(rounds, concurrency int) map[outcome]int {
	for round := range rounds {
		sim.advanceRound()
		var senders errgroup.Group
		senders.SetLimit(concurrency)
		for _, u := range sim.users {
			senders.Go(func() (err error) {
				for i := 0; i < commandsPerRound && err == nil; i++ {
					err = u.runStep(sim.t.Context())
				}
				return err
			})
		}
		require.NoError(sim.t, senders.Wait(), "round %d of %s=%d", round, testenv.SeedVariable, testenv.GetSeed(sim.t))
	}
	outcomes := map[outcome]int{}
	for _, u := range sim.users {
		for o, count := range u.outcomeCounts {
			outcomes[o] += count
		}
	}
	return outcomes
}

// ledgerTotals is the sum and count of one account's entries.
type ledgerTotals struct{ balance, entryCount int64 }

// checkLedgers compares the ledgers and the feed with the model, and runs reconciliation.
func (sim *simulation) checkLedgers(store testenv.Store) {
	report, err := sim.instances[0].Reconciler.ReconcileApp(sim.t.Context(), rootContext)
	require.NoError(sim.t, err)
	require.True(sim.t, report.OK, "%+v", report)

	expected, rebates := map[string]ledgerTotals{managerID + " POINT": {welcomePoints, 1}}, int64(0)
	for _, u := range sim.users {
		expected[fmt.Sprint(u.id, " COIN")] = ledgerTotals{u.coins.balance, u.coins.entryCount}
		expected[fmt.Sprint(u.id, " POINT")] = ledgerTotals{u.points.balance, u.points.entryCount}
		rebates += u.rebateCount
	}
	maps.DeleteFunc(expected, func(_ string, b ledgerTotals) bool { return b.entryCount == 0 })
	feedTotals, issued := sim.readFeed()
	require.Equal(sim.t, expected, sim.readLedgers(store), "the ledgers")
	require.Equal(sim.t, expected, feedTotals, "the feed")
	require.Equal(sim.t, rebates, issued, "rebates")

	var entries int64
	for _, b := range slices.Collect(maps.Values(expected)) {
		entries += b.entryCount
	}
	sim.t.Logf("%d ledger entries and %d rebates agree with the model and the feed", entries, rebates)
}

func (sim *simulation) readLedgers(store testenv.Store) map[string]ledgerTotals {
	rows, err := store.OpenSQL(sim.t).QueryContext(sim.t.Context(), `
		SELECT user_id || ' COIN', CAST(sum(direction * amount) AS bigint), count(*) FROM coin_entries GROUP BY user_id UNION ALL
		SELECT user_id || ' POINT', CAST(sum(direction * amount) AS bigint), count(*) FROM points_ledger GROUP BY user_id`)
	require.NoError(sim.t, err)
	defer func() { _ = rows.Close() }()
	totals := map[string]ledgerTotals{}
	for rows.Next() {
		var name string
		var b ledgerTotals
		require.NoError(sim.t, rows.Scan(&name, &b.balance, &b.entryCount))
		totals[name] = b
	}
	require.NoError(sim.t, rows.Err())
	return totals
}

// readFeed requires contiguous sequence numbers, and each balance_after to equal the running sum.
func (sim *simulation) readFeed() (totals map[string]ledgerTotals, rebates int64) {
	totals = map[string]ledgerTotals{}
	for after := int64(0); ; {
		page, err := sim.instances[1].Feed.ReadEvents(sim.t.Context(), rootContext, delivery.FeedRequest{After: after, Limit: 1000})
		require.NoError(sim.t, err)
		if len(page.Items) == 0 {
			return totals, rebates
		}
		for _, e := range page.Items {
			after++
			require.Equal(sim.t, after, e.Seq)
			switch data := gjson.Parse(string(e.Data)); e.Type {
			case "VipDailyCoinRebateAvailable":
				rebates++
			case "WalletBalanceChanged":
				name := fmt.Sprint(e.UserID, " ", data.Get("asset").Str)
				totals[name] = ledgerTotals{totals[name].balance + data.Get("direction").Int()*data.Get("amount").Int(), totals[name].entryCount + 1}
				require.Equal(sim.t, totals[name].balance, data.Get("balance_after").Int(), name)
			}
		}
	}
}
