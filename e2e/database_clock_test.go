package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestRebateRunWithClockSkewAffectsNoLaterCommand(t *testing.T) {
	for name, runDay := range map[string]int64{"8 hours": 1, "a year": 365} {
		t.Run(name, func(t *testing.T) {
			testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
				const now = epoch + 20*hour
				s := startInstance(t, store)
				s.setClock(now)
				app := s.newVipApp("app", tieredPreset)
				alice, bob := app.newFundedUser("alice", 100_000), app.newFundedUser("bob", 100_000)
				alice.purchaseVip(6).requireOK()
				s.setClock(epoch + runDay*day + 4*hour)
				app.runJob("daily-rebate")

				s.setClock(now)
				bob.purchaseVip(6).requireFields("state.paid_vip.started_at_ms", now, "state.paid_vip.expires_at_ms", now+30*day)
				require.NotEqual(t, "OK", alice.purchaseVip(1).getCode())
				alice.purchaseVip(7).requireOK()
				for range 13 {
					bob.purchaseVip(6).requireOK()
				}
				s.setClock(epoch + day + hour)
				app.runJob("daily-rebate")
				alice.get(currentRebatePath).requireFields("found", true, "rebate.level", 7, "rebate.coin_amount", 70)
				bob.get(currentRebatePath).requireFields("found", true)
				s.setClock(epoch + runDay*day + hour)
				app.runJob("daily-rebate")
				bob.claimRebate(bob.get(currentRebatePath).requireFields("found", true).getString("rebate.rebate_id")).requireOK()
				app.admin.get(reconciliationPath).requireFields("ok", true)
			})
		})
	}
}

func TestFutureDatedRowDoesNotAdvanceTime(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch + 365*day)
		alice := s.newVipApp("app", tieredPreset).newFundedUser("alice", 600)
		s.setClock(epoch)
		alice.purchaseVip(6).requireFields("state.paid_vip.expires_at_ms", epoch+30*day)
	})
}

// The database's clock is offset by a function that shadows the built-in one.
func TestClockIsSynchronizedWithDatabase(t *testing.T) {
	t.Parallel()
	store := testenv.Store{URL: testenv.NewPostgresStore(t).URL + "&search_path=public,pg_catalog"}
	executeOnStore(t, store, `CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql
		AS $$ SELECT pg_catalog.clock_timestamp() - interval '8 hours' $$`)
	app := startInstance(t, store).newVipApp("app", tieredPreset)
	startedAt := app.newFundedUser("alice", 600).purchaseVip(6).requireOK().getInt("state.paid_vip.started_at_ms")
	jobFinishedAt := app.admin.post("/v1/admin/jobs/prune/run", nil).requireOK().getInt("finished_at_ms")
	for _, actual := range []int64{startedAt, jobFinishedAt} {
		require.InDelta(t, time.Now().UnixMilli()-8*hour, actual, float64(hour))
	}
}
