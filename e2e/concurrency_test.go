package e2e

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// instancePair is one VIP app, served by two instances on one store.
type instancePair [2]tenant

func startInstancePair(t *testing.T, store testenv.Store, preset string, env ...string) instancePair {
	t.Helper()
	app := startInstance(t, store, env...).newVipApp("app", preset)
	return instancePair{app, app.withInstance(startInstance(t, store, env...))}
}

// newUser returns a client of the user on instance index%2.
func (p instancePair) newUser(id string, index int) user { return p[index%2].newUser(id) }

func (p instancePair) setClock(ms int64) {
	p[0].instance.setClock(ms)
	p[1].instance.setClock(ms)
}

func TestConcurrentDebitsNeverOverdraw(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		p := startInstancePair(t, store, legacyPreset)
		alice := p[0].newFundedUser("alice", 1000)
		responses := runConcurrently(50, func(i int) apiResponse { return p.newUser("alice", i).debitCoins(100) })
		require.Equal(t, map[string]int{"OK": 10, "INSUFFICIENT_BALANCE": 40}, countByCode(responses))
		require.Zero(t, alice.getCoinBalance())
	})
}

func TestWritesAreIdempotentAcrossInstances(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		p := startInstancePair(t, store, legacyPreset)
		p.setClock(epoch)
		p[0].editProgram(body{"trial_card_enabled": true}).requireOK()
		alice := p[0].newFundedUser("alice", 1000)
		p[0].newFundedUser("boss", 0)
		p[0].admin.put("/v1/admin/managers/boss", nil).requireOK()
		grant := func(id string) body { return body{"command_id": id, "user_id": "alice", "level": 1} }
		for name, write := range map[string]func(app tenant, id string) apiResponse{
			"credit": func(app tenant, id string) apiResponse {
				return app.backend.post(alice.path+"/coins/credits", body{"command_id": id, "amount": 7, "reason": "r"})
			},
			"debit": func(app tenant, id string) apiResponse {
				return app.backend.post(alice.path+"/coins/debits", body{"command_id": id, "amount": 20, "reason": "r"})
			},
			"adjustment": func(app tenant, id string) apiResponse {
				return app.admin.post("/v1/admin/users/alice/coins/adjustments", body{"command_id": id, "direction": 1, "amount": 3, "ticket_id": "t"})
			},
			"purchase": func(app tenant, id string) apiResponse {
				return app.newUser("alice").post("/api/v1/vip/purchase", body{"command_id": id, "level": 1})
			},
			"grant": func(app tenant, id string) apiResponse {
				return app.admin.post("/v1/admin/activity/vip-grants", grant(id))
			},
			"card": func(app tenant, id string) apiResponse {
				return app.admin.post("/v1/admin/activity/vip-trial-card-grants", grant(id))
			},
			"manager": func(app tenant, id string) apiResponse {
				return app.newUser("boss").post("/api/v1/manager-center/vip-grants", grant(id))
			},
		} {
			executedCount := 0
			responses := runConcurrently(20, func(i int) apiResponse { return write(p[i%2], name) })
			for _, r := range responses {
				require.Equal(t, responses[0].getData(), r.requireOK().getData(), name)
				if !r.isReplayed() {
					executedCount++
				}
			}
			require.Equal(t, 1, executedCount, name)
		}
		require.EqualValues(t, 890, alice.getCoinBalance())
		alice.getVip().requireFields("state.paid_vip.expires_at_ms", epoch+90*day)
		alice.get("/api/v1/users/me/resources").requireFields("items.#", 1)
	})
}

func TestConcurrentReuseOfCommandIDAcceptsOneUser(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		p := startInstancePair(t, store, legacyPreset)
		for i := range 20 {
			p[0].newFundedUser(fmt.Sprint("u", i), 1000)
		}
		for round := range 5 {
			responses := runConcurrently(20, func(i int) apiResponse {
				return p.newUser(fmt.Sprint("u", i), i).post("/api/v1/vip/purchase", body{"command_id": fmt.Sprint("contested-", round), "level": 1})
			})
			require.Equal(t, map[string]int{"OK": 1, "IDEMPOTENCY_CONFLICT": 19}, countByCode(responses))
		}
	})
}

func TestConcurrentRegistrationsAndRenewalsAreSerialized(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		p := startInstancePair(t, store, tieredPreset)
		p.setClock(epoch)
		require.Equal(t, map[string]int{"OK": 20}, countByCode(runConcurrently(20, func(i int) apiResponse { return p.newUser("alice", i).getVip() })))
		require.Len(t, p[0].listEvents("UserRegistered"), 1)

		alice := p.newUser("alice", 0)
		alice.creditCoins(1000).requireOK()
		require.Equal(t, map[string]int{"OK": 2}, countByCode(runConcurrently(2, func(i int) apiResponse { return p.newUser("alice", i).purchaseVip(1) })))
		alice.getVip().requireFields("state.paid_vip.expires_at_ms", epoch+60*day)
		require.EqualValues(t, 800, alice.getCoinBalance())
	})
}

func TestNoInstanceServesStaleState(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		p := startInstancePair(t, store, tieredPreset)
		p[0].newFundedUser("alice", 0)
		for level := 1; level <= 9; level++ {
			writer, reader, price := p.newUser("alice", level), p.newUser("alice", level+1), int64(1000+level)
			writer.app.editLevel(level, body{"price_coin": price, "benefits": []body{{"benefit_code": fmt.Sprint("perk_", level)}}}).requireOK()
			writer.creditCoins(price).requireOK()
			require.Equal(t, price, reader.getCoinBalance())
			reader.purchaseVip(level).requireFields("order.price_coin", price, "coin_balance", 0)
			writer.checkBenefit(fmt.Sprint("perk_", level)).requireFields("allowed", true, "effective_level", level)
		}
	})
}

// startCreditLoad starts 64 writers, each crediting one user. stop ends them and returns the
// acknowledged balances, as "user balance".
func startCreditLoad(p instancePair) (acknowledged *atomic.Int64, stop func() map[string]bool) {
	var writers sync.WaitGroup
	var stopped atomic.Bool
	var balances sync.Map
	acknowledged = new(atomic.Int64)
	users := make([]user, 64)
	for i := range users {
		users[i] = p[i%2].newFundedUser(fmt.Sprint("writer", i), 0)
	}
	for _, writer := range users {
		writers.Go(func() {
			for !stopped.Load() {
				if r := writer.creditCoins(1); r.status == http.StatusOK {
					balances.Store(fmt.Sprint(writer.id, " ", r.getInt("balance")), true)
					acknowledged.Add(1)
				}
			}
		})
	}
	return acknowledged, func() map[string]bool {
		stopped.Store(true)
		writers.Wait()
		all := map[string]bool{}
		for key := range balances.Range {
			all[key.(string)] = true
		}
		return all
	}
}

func waitForCount(t *testing.T, count *atomic.Int64, minimum int64) {
	t.Helper()
	require.Eventually(t, func() bool { return count.Load() >= minimum }, 2*time.Minute, time.Millisecond)
}

func TestFeedContainsEveryAcknowledgedWrite(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		p := startInstancePair(t, store, legacyPreset)
		acknowledged, stop := startCreditLoad(p)
		feedBalances, after := map[string]bool{}, int64(0)
		readPage := func() (caughtUp bool) {
			page := p[0].backend.get(fmt.Sprint("/internal/v1/events?limit=1000&after=", after)).requireOK()
			for _, event := range page.getField("items").Array() {
				after++
				require.Equal(t, after, event.Get("seq").Int())
				if event.Get("type").Str == "WalletBalanceChanged" {
					feedBalances[event.Get("user_id").Str+" "+event.Get("data.balance_after").Raw] = true
				}
			}
			return page.getInt("items.#") == 0
		}
		for acknowledged.Load() < 600 {
			readPage()
		}
		written := stop()
		for caughtUp := false; !caughtUp; {
			caughtUp = readPage()
		}
		require.Equal(t, written, feedBalances)
	})
}

func TestShutdownUnderLoadKeepsAcknowledgedWrites(t *testing.T) {
	for name, end := range map[string]func(*instance){"kill -9": (*instance).kill, "SIGTERM": (*instance).stop} {
		t.Run(name, func(t *testing.T) {
			testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
				app := startInstance(t, store).newApp("app", nil)
				acknowledged, stop := startCreditLoad(instancePair{app, app})
				waitForCount(t, acknowledged, 500)
				end(app.instance)
				written, stored := stop(), map[string]bool{}
				for _, event := range app.withInstance(startInstance(t, store)).listEvents("WalletBalanceChanged") {
					stored[event.Get("user_id").Str+" "+event.Get("data.balance_after").Raw] = true
				}
				require.Subset(t, stored, written)
				if name == "SIGTERM" {
					require.Len(t, stored, len(written), "graceful shutdown acknowledges every committed write")
				}
			})
		})
	}
}

func TestSmallPoolWithColdCacheDoesNotDeadlock(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		p := startInstancePair(t, store, tieredPreset, "PERKWALLET_DATABASE_POOL_SIZE=2")
		for i := range 64 {
			p[0].newFundedUser(fmt.Sprint("u", i), 100)
		}
		require.Equal(t, map[string]int{"OK": 64}, countByCode(runConcurrently(64, func(i int) apiResponse { return p[1].newUser(fmt.Sprint("u", i)).purchaseVip(1) })))
	})
}

func TestCanceledRequestsReleaseLocks(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store).newApp("app", nil)
		alice := app.newFundedUser("alice", 1000)
		debit := func(i int) body { return body{"command_id": fmt.Sprint("c", i), "amount": 1, "reason": "r"} }
		runConcurrently(100, func(i int) apiResponse {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*200*time.Microsecond)
			defer cancel()
			return app.backend.doWithContext(ctx, http.MethodPost, alice.path+"/coins/debits", debit(i))
		})
		for i := range 100 {
			app.backend.post(alice.path+"/coins/debits", debit(i)).requireOK()
		}
		require.EqualValues(t, 900, alice.getCoinBalance())
	})
}

func TestLockedUserDoesNotBlockOtherUsers(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	app := startInstance(t, store).newApp("app", nil)
	alice, bob := app.newFundedUser("alice", 100), app.newFundedUser("bob", 100)
	externalSession, err := store.OpenSQL(t).BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = externalSession.ExecContext(t.Context(), "SELECT 1 FROM profiles WHERE id = 'alice' FOR UPDATE")
	require.NoError(t, err)

	blockedResponse := make(chan apiResponse, 1)
	go func() { blockedResponse <- alice.debitCoins(1) }()
	for range 20 {
		bob.debitCoins(1).requireOK()
	}
	require.Empty(t, blockedResponse)
	require.EqualValues(t, 100, alice.getCoinBalance(), "reads take no lock")
	require.Equal(t, "1", (<-blockedResponse).requireStatus(http.StatusServiceUnavailable, "UNAVAILABLE").header.Get("Retry-After"))

	go func() { blockedResponse <- alice.debitCoins(1) }()
	require.NoError(t, externalSession.Rollback())
	(<-blockedResponse).requireFields("balance", 99)
}
