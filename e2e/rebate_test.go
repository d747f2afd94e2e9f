package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

const currentRebatePath = "/api/v1/vip/coin-rebates/current"

func (u user) claimRebate(rebateID string) apiResponse {
	return u.post("/api/v1/vip/coin-rebates/"+rebateID+"/claim", body{"command_id": newID()})
}

func runRebateJob(p *scenarioState) { p.app.runJob("daily-rebate") }

func expectNoRebate(p *scenarioState) {
	p.get(currentRebatePath).requireFields("found", false, "rebate", nil)
}

// expectRebate asserts today's rebate, and stores its id for claimRebate.
func expectRebate(level, amount int) scenarioStep {
	return func(p *scenarioState) {
		p.idsByName["rebate"] = p.get(currentRebatePath).requireFields("found", true, "rebate.level", level, "rebate.coin_amount", amount).getString("rebate.rebate_id")
	}
}

func claimRebate(errorCode ...string) scenarioStep {
	return newActionStep(errorCode, func(p *scenarioState) apiResponse { return p.claimRebate(p.idsByName["rebate"]) })
}

func setRebateAmount(n, amount int) scenarioStep {
	return editLevel(n, body{"benefits": []body{{"benefit_code": "daily_coin_rebate", "trial_enabled": true, "metadata_json": body{"coin_amount": amount}}}})
}

func TestRebateScenarios(t *testing.T) {
	runScenarios(t, []scenario{
		{"a purchase after midnight counts from the next day", tieredPreset, []scenarioStep{
			setClockOffset(1), purchaseLevel(6), runRebateJob, expectNoRebate, setClockOffset(day - 1), runRebateJob, expectNoRebate, setClockOffset(day), expectNoRebate, runRebateJob, expectRebate(6, 60),
		}},
		{"a purchase at midnight counts that day", tieredPreset, []scenarioStep{purchaseLevel(6), runRebateJob, expectRebate(6, 60)}},
		{"a late run uses the level at midnight", tieredPreset, []scenarioStep{
			purchaseLevel(6), setClockOffset(day + 1), purchaseLevel(7), purchaseLevel(9), setClockOffset(day + 20*hour), runRebateJob, expectRebate(6, 60), setClockOffset(2 * day), runRebateJob, expectRebate(9, 90),
		}},
		{"a membership that ends at midnight earns nothing", tieredPreset, []scenarioStep{purchaseLevel(6), setClockOffset(30 * day), runRebateJob, expectNoRebate}},
		{"a membership that ends after midnight earns the day", tieredPreset, []scenarioStep{setClockOffset(1), purchaseLevel(6), setClockOffset(30*day + hour), runRebateJob, expectRebate(6, 60), claimRebate()}},
		{"a level without the benefit earns nothing", tieredPreset, []scenarioStep{purchaseLevel(5), runRebateJob, expectNoRebate}},
		{"a card earns nothing, however it is configured", tieredPreset, []scenarioStep{setRebateAmount(9, 5), grantCard("A", 9, 9), equipCard("A"), setClockOffset(day), runRebateJob, expectNoRebate}},
		{"an equipped card does not affect the paid rebate", tieredPreset, []scenarioStep{purchaseLevel(6), grantCard("A", 1, 9), equipCard("A"), setClockOffset(day), runRebateJob, expectRebate(6, 60)}},
		{"a direct grant earns it", legacyPreset, []scenarioStep{setRebateAmount(1, 5), grantLevel(1), setClockOffset(day), runRebateJob, expectRebate(1, 5)}},
		{"amounts are those of the day's first run", tieredPreset, []scenarioStep{
			purchaseLevel(6), setClockOffset(day + hour), setRebateAmount(6, 61), runRebateJob, setRebateAmount(6, 62), runRebateJob, expectRebate(6, 61), expectEventCount("VipDailyCoinRebateAvailable", 1),
			setClockOffset(2 * day), runRebateJob, expectRebate(6, 62),
		}},
		{"a disabled level pays nothing", tieredPreset, []scenarioStep{purchaseLevel(6), editLevel(6, body{"status": "disabled"}), runRebateJob, expectNoRebate}},
		{"a disabled program skips the run, and issued rebates stay claimable", tieredPreset, []scenarioStep{
			purchaseLevel(6), editProgram(body{"status": "disabled"}), runRebateJob, expectNoRebate,
			editProgram(body{"status": "active"}), runRebateJob, editProgram(body{"status": "disabled"}), expectRebate(6, 60), claimRebate(),
		}},
		{"a rebate is claimed once, within its day", tieredPreset, []scenarioStep{
			purchaseLevel(6), runRebateJob, expectRebate(6, 60), setClockOffset(day - 1), claimRebate(), claimRebate("REBATE_ALREADY_CLAIMED"),
			setClockOffset(day), claimRebate("REBATE_ALREADY_CLAIMED"), runRebateJob, expectRebate(6, 60), setClockOffset(2 * day), claimRebate("REBATE_EXPIRED"),
		}},
		{"a lagging clock cannot date a purchase before a run's midnight", tieredPreset, []scenarioStep{
			setClockOffset(day), runRebateJob, setClockOffset(day - 20_000), purchaseLevel(6), expectState("paid_vip.started_at_ms", epoch+day+1), setClockOffset(day + hour), runRebateJob, expectNoRebate,
		}},
	})
}

func TestRebateClaimsAndStatuses(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		p := startInstancePair(t, store, tieredPreset)
		p.setClock(epoch)
		alice, bob := p[0].newFundedUser("alice", 600), p[0].newFundedUser("bob", 600)
		alice.purchaseVip(6).requireOK()
		bob.purchaseVip(6).requireOK()
		var ids []string
		for n := range int64(3) {
			p.setClock(epoch + n*day + hour)
			p[0].runJob("daily-rebate")
			ids = append(ids, alice.get(currentRebatePath).getString("rebate.rebate_id"))
			if n == 1 {
				claims := runConcurrently(20, func(i int) apiResponse { return p.newUser("alice", i).claimRebate(ids[1]) })
				require.Equal(t, map[string]int{"OK": 1, "REBATE_ALREADY_CLAIMED": 19}, countByCode(claims))
			}
		}
		alice.get("/api/v1/wallet/coins/entries").requireFields("items.0.kind", "rebate", "items.0.ref_id", ids[1], "items.0.balance_after", 60)
		bob.claimRebate(ids[2]).requireStatus(http.StatusNotFound, "REBATE_NOT_FOUND")

		const statuses = "/api/v1/vip/coin-rebates/statuses"
		requestedIDs := append([]string{newID(), bob.get(currentRebatePath).getString("rebate.rebate_id")}, ids[:2]...)
		alice.post(statuses, body{"rebate_ids": requestedIDs}).requireFields("items.#.status", []string{"claimed", "expired"}, "items.0", body{
			"rebate_id": ids[1], "day": "2030-01-02", "level": 6, "coin_amount": 60, "status": "claimed",
			"available_at_ms": epoch + day, "expires_at_ms": epoch + 2*day, "claimed_at_ms": epoch + day + hour,
		})
		page := alice.post(statuses, body{"limit": 2}).requireFields("items.#.status", []string{"claimable", "claimed"})
		alice.post(statuses, body{"cursor": page.getString("next_cursor")}).requireFields("items.#.rebate_id", ids[:1], "next_cursor", "")
		alice.post(statuses, body{"rebate_ids": []string{"x"}}).requireInvalidArgument("rebate_ids")
		p[0].backend.get(alice.path+"/vip/coin-rebates").requireFields("items.#", 3)

		claim := func() apiResponse {
			return alice.post("/api/v1/vip/coin-rebates/"+ids[2]+"/claim", body{"command_id": "c"})
		}
		first := claim().requireFields("coin_balance", 120)
		p.setClock(epoch + 9*day)
		require.Equal(t, first.getData(), claim().requireOK().getData())
	})
}

// addMembers inserts count VIP6 members with SQL, which is much faster than purchases.
func addMembers(t *testing.T, store testenv.Store, count int) {
	t.Helper()
	numbers := fmt.Sprintf("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) ", count)
	for _, statement := range []string{
		numbers + "INSERT INTO profiles (app_code, id, username) SELECT 'app', 'm' || i, 'member' FROM n",
		"INSERT INTO coin_accounts (app_code, user_id) SELECT app_code, id FROM profiles",
		"INSERT INTO user_points (app_code, user_id) SELECT app_code, id FROM profiles",
		fmt.Sprintf(`INSERT INTO user_vip_history (app_code, user_id, version, level, started_at_ms, expires_at_ms, created_at_ms, program_type,
			config_version, forfeited_ms, cause, operator_id, reason) SELECT app_code, id, 1, 6, %d, %d, %[1]d, 'legacy_timed', 1, 0, 'import', '', '' FROM profiles`, epoch, epoch+9*day),
		`INSERT INTO user_vip_memberships (app_code, user_id, version, level, started_at_ms, expires_at_ms, updated_at_ms, program_type, config_version)
			SELECT app_code, user_id, 1, level, started_at_ms, expires_at_ms, created_at_ms, program_type, 1 FROM user_vip_history`,
	} {
		_, err := store.OpenSQL(t).ExecContext(t.Context(), statement)
		require.NoError(t, err)
	}
}

func queryText(t *testing.T, store testenv.Store, query string) (text string) {
	t.Helper()
	db := store.OpenSQL(t)
	db.SetMaxIdleConns(0)
	require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&text))
	return text
}

func TestRebateRunResumesAfterCrashWithOriginalAmounts(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		const members = 5000
		crashing := startInstance(t, store)
		app := crashing.newVipApp("app", tieredPreset)
		addMembers(t, store, members)
		crashing.setClock(epoch + day)
		go app.admin.post("/v1/admin/jobs/daily-rebate/run", nil)
		require.Eventually(t, func() bool { return app.backend.get("/internal/v1/events?after=1&limit=1").getInt("items.#") > 0 }, time.Minute, time.Millisecond)
		crashing.kill()

		p := instancePair{app.withInstance(startInstance(t, store)), app.withInstance(startInstance(t, store))}
		p.setClock(epoch + day + hour)
		setRebateAmount(6, 999)(&scenarioState{user: p.newUser("m1", 0)})
		require.Equal(t, map[string]int{"OK": 2}, countByCode(runConcurrently(2, func(i int) apiResponse { return p[i].admin.post("/v1/admin/jobs/daily-rebate/run", nil) })))
		require.Equal(t, fmt.Sprint(members, " 60"), queryText(t, store, "SELECT count(*) || ' ' || max(coin_amount) FROM vip_daily_coin_rebates"))
		require.Len(t, p[0].listEvents("VipDailyCoinRebateAvailable"), members)
	})
}

// A lock on event_counters blocks the purchase after it has read the clock.
func TestRebateRunWaitsForInFlightPurchase(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	p := startInstancePair(t, store, tieredPreset)
	p[0].instance.setClock(epoch + day - 1)
	p[1].instance.setClock(epoch + day)
	alice := p[0].newFundedUser("alice", 600)
	externalSession, err := store.OpenSQL(t).BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = externalSession.ExecContext(t.Context(), "SELECT 1 FROM event_counters FOR UPDATE")
	require.NoError(t, err)
	responses := make(chan apiResponse, 2)
	for index, request := range []func() apiResponse{
		func() apiResponse { return alice.purchaseVip(6) },
		func() apiResponse { return p[1].admin.post("/v1/admin/jobs/daily-rebate/run", nil) },
	} {
		go func() { responses <- request() }()
		require.Eventually(t, func() bool {
			return queryText(t, store, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") == fmt.Sprint(index+1)
		}, time.Minute, time.Millisecond)
	}
	require.NoError(t, externalSession.Rollback())
	(<-responses).requireOK()
	(<-responses).requireOK()
	alice.getVip().requireFields("state.paid_vip.started_at_ms", epoch+day-1)
	p.newUser("alice", 1).get(currentRebatePath).requireFields("rebate.coin_amount", 60)
}

func TestLockedMemberDoesNotBlockOtherRebates(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	app := startInstance(t, store).newVipApp("app", tieredPreset)
	addMembers(t, store, 4200)
	app.instance.setClock(epoch + day)
	externalSession, err := store.OpenSQL(t).BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = externalSession.ExecContext(t.Context(), "SELECT 1 FROM profiles WHERE id = 'm1' FOR UPDATE")
	require.NoError(t, err)
	const issued = "SELECT count(*) FROM vip_daily_coin_rebates"
	app.admin.post("/v1/admin/jobs/daily-rebate/run", nil).requireStatus(http.StatusServiceUnavailable, "UNAVAILABLE")
	require.Equal(t, "4199", queryText(t, store, issued))
	require.NoError(t, externalSession.Rollback())
	app.runJob("daily-rebate")
	require.Equal(t, "4200", queryText(t, store, issued))
}

func TestSchedulerRunsJobsInBackground(t *testing.T) {
	t.Parallel()
	store := testenv.NewSQLiteStore(t)
	first := startInstance(t, store)
	first.setClock(time.Now().UnixMilli() - day)
	app := first.newVipApp("app", tieredPreset)
	app.newFundedUser("alice", 600).purchaseVip(6).requireOK()
	app.admin.post("/v1/admin/jobs/no-such-job/run", nil).requireStatus(http.StatusNotFound, "JOB_NOT_FOUND")
	alice := app.withInstance(startInstance(t, store, "PERKWALLET_JOBS=true")).newUser("alice")
	require.Eventually(t, func() bool { return alice.get(currentRebatePath).getField("found").Bool() }, 2*time.Minute, 10*time.Millisecond)
}
