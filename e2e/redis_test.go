package e2e

import (
	"net"
	"net/http"
	"strings"
	"testing"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// startDedicatedRedis starts a server that the test may stop.
func startDedicatedRedis(t *testing.T) (*testenv.Redis, *goredis.Client) {
	t.Helper()
	testenv.GetRedisURL(t) // Skips the test if Redis is not installed.
	server, err := testenv.StartRedis()
	require.NoError(t, err)
	client := goredis.NewClient(&goredis.Options{Addr: strings.TrimPrefix(server.URL, "redis://")})
	t.Cleanup(func() {
		require.NoError(t, client.Close())
		require.NoError(t, server.Stop())
	})
	return server, client
}

func TestStreamReceivesAllEventsAfterRedisRestart(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		server, client := startDedicatedRedis(t)
		require.NoError(t, server.Stop())
		app := startInstance(t, store, withJobs, "PERKWALLET_REDIS_URL="+server.URL).newApp("fami", nil)
		id := app.admin.post(sinksPath, body{"kind": "redis_stream", "stream": "wallet", "event_types": balanceEventTypes}).requireOK().getString("sink_id")
		app.newFundedUser("alice", 5).debitCoins(2).requireOK()
		waitUntil(t, "the sink status is retrying", func() bool { return app.getSink(id).Get("status").Str == "retrying" })

		require.NoError(t, server.Start())
		app.waitForSinkCatchUp(id)
		entries, err := client.XRange(t.Context(), "perkwallet:fami:wallet", "-", "+").Result()
		require.NoError(t, err)
		require.Len(t, entries, 2)
		for i, event := range app.listEvents("WalletBalanceChanged") {
			expected := body{}
			for name, value := range event.Map() {
				expected[name] = value.String()
			}
			require.Equal(t, expected, entries[i].Values)
		}
	})
}

func TestWritesAndJobsSucceedWhileRedisIsUnresponsive(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		unresponsiveListener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, unresponsiveListener.Close()) })
		env := []string{withJobs, "PERKWALLET_USER_RATE_LIMIT=1", "PERKWALLET_REDIS_URL=redis://:" + secretPrefix + "@" + unresponsiveListener.Addr().String()}
		first, second := startInstance(t, store, env...), startInstance(t, store, env...)
		first.setClock(epoch - hour)
		app := first.newVipApp("fami", tieredPreset)
		alice := app.newVip9User("alice")

		first.setClock(epoch)
		second.setClock(epoch)
		instances := []tenant{app, app.withInstance(second)}
		require.Equal(t, map[string]int{"OK": 2}, countByCode(runConcurrently(2, func(i int) apiResponse { return instances[i].admin.post("/v1/admin/jobs/daily-rebate/run", nil) })))
		messages := func() apiResponse { return alice.get("/api/v1/users/me/system-messages") }
		waitUntil(t, "the background job runs with no lock", func() bool { return messages().getInt("items.#") > 0 })
		rebate := messages().requireFields("items.#", 1).getString("items.0.rebate_id")
		alice.post("/api/v1/vip/coin-rebates/"+rebate+"/claim", body{"command_id": newID()}).requireFields("coin_balance", 90)
		require.Positive(t, countByCode(runConcurrently(60, func(int) apiResponse { return alice.purchaseVip(9) }))["RATE_LIMITED"], "the instance falls back to its local rate limiter")
	})
}

func TestInstancesShareARateLimitThroughRedis(t *testing.T) {
	t.Parallel()
	server, client := startDedicatedRedis(t)
	store, env := testenv.NewSQLiteStore(t), []string{"PERKWALLET_USER_RATE_LIMIT=1", "PERKWALLET_REDIS_URL=" + server.URL}
	app := startInstance(t, store, env...).newVipApp("fami", tieredPreset)
	other := app.withInstance(startInstance(t, store, env...))
	// Each attempt uses a new user, because a Redis call that times out under load is counted locally.
	waitUntil(t, "one instance rate-limits a user whose burst was consumed on the other", func() bool {
		id := newID()
		runConcurrently(10, func(int) apiResponse { return app.newUser(id).purchaseVip(1) })
		return other.newUser(id).purchaseVip(1).status == http.StatusTooManyRequests
	})
	require.NotEmpty(t, client.Keys(t.Context(), "perkwallet:rate-limit:writes/fami/*").Val())
	require.Empty(t, client.Keys(t.Context(), "[^p]*").Val(), "every key starts with perkwallet:")
}

func TestInvalidDeliverySettingFailsStartupWithItsName(t *testing.T) {
	t.Parallel()
	for name, value := range map[string]string{
		"PERKWALLET_REDIS_URL": "redis://:" + secretPrefix + "%zz@127.0.0.1", "PERKWALLET_SINK_ALLOW_CIDRS": "127.0.0.1", "PERKWALLET_GRPC_LISTEN": "9090",
	} {
		output, err := newCommand(testenv.NewSQLiteStore(t), []string{name + "=" + value}, "serve").CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(output), name)
		require.NotContains(t, string(output), secretPrefix)
	}
	startInstance(t, testenv.NewSQLiteStore(t), "PERKWALLET_SINK_ALLOW_CIDRS=", "PERKWALLET_REDIS_URL=", "PERKWALLET_GRPC_LISTEN=")
	startInstance(t, testenv.NewSQLiteStore(t), "PERKWALLET_SINK_ALLOW_CIDRS=127.0.0.0/8,::1/128")
}
