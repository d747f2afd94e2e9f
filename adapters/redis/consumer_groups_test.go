package redis

import (
	"crypto/rand"
	"testing"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"perkwallet/domain/event"
	"perkwallet/e2e/testenv"
	"perkwallet/ports/sink"
)

// newStream returns the key of a new stream whose max_len is 1000, and a function that sends events to it.
func newStream(t *testing.T, client *Client) (key string, sendEvents func(count int) error) {
	t.Helper()
	destination := sink.Sink{Target: sink.Target{Kind: sink.RedisStream, Stream: rand.Text(), MaxLen: 1000}}
	return "perkwallet:app:" + destination.Target.Stream, func(count int) error {
		return StreamSender{client}.Send(t.Context(), "app", destination, make([]event.Event, count))
	}
}

func readGroup(t *testing.T, client *Client, key, group string) []goredis.XMessage {
	t.Helper()
	streams, err := client.pool.XReadGroup(t.Context(), &goredis.XReadGroupArgs{Group: group, Consumer: "worker", Streams: []string{key, ">"}, Block: -1}).Result()
	require.NoError(t, err)
	return streams[0].Messages
}

func TestGroupWithNullLagLosesNoEntriesAndAppliesBackpressure(t *testing.T) {
	t.Parallel()
	client := openClient(t, testenv.GetRedisURL(t))
	key, sendEvents := newStream(t, client)
	require.NoError(t, sendEvents(3))
	require.NoError(t, client.pool.XGroupCreate(t.Context(), key, "billing", "$").Err())

	require.NoError(t, sendEvents(999))
	require.NoError(t, sendEvents(501))
	require.ErrorContains(t, sendEvents(1), `"billing" has 1500 unread`)
	require.Len(t, readGroup(t, client, key, "billing"), 1500)
}

func TestTrimmingStopsAtTheOldestPendingEntry(t *testing.T) {
	t.Parallel()
	client := openClient(t, testenv.GetRedisURL(t))
	key, sendEvents := newStream(t, client)
	require.NoError(t, client.pool.XGroupCreateMkStream(t.Context(), key, "billing", "$").Err())
	require.NoError(t, sendEvents(2000))
	var ids []string
	for _, entry := range readGroup(t, client, key, "billing") {
		ids = append(ids, entry.ID)
	}
	require.NoError(t, client.pool.XAck(t.Context(), key, "billing", ids[1:]...).Err())

	require.NoError(t, sendEvents(1))
	require.EqualValues(t, 2001, client.pool.XLen(t.Context(), key).Val())

	require.NoError(t, client.pool.XAck(t.Context(), key, "billing", ids[0]).Err())
	require.NoError(t, sendEvents(1))
	require.InDelta(t, 1050, client.pool.XLen(t.Context(), key).Val(), 50)
}

func TestSendFailsIfTheACLDeniesXInfo(t *testing.T) {
	t.Parallel()
	testenv.GetRedisURL(t)
	server, err := testenv.StartRedis()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	client := openClient(t, server.URL)
	require.NoError(t, client.pool.Do(t.Context(), "ACL", "SETUSER", "default", "-xinfo").Err())

	key, sendEvents := newStream(t, client)
	require.ErrorContains(t, sendEvents(1), "NOPERM")
	require.Zero(t, client.pool.Exists(t.Context(), key).Val())
}
