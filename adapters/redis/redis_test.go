package redis

import (
	"context"
	"crypto/rand"
	"testing"
	"time"

	"github.com/sirupsen/logrus/hooks/test"
	"github.com/stretchr/testify/require"

	"perkwallet/adapters/inprocess"
	"perkwallet/domain/event"
	"perkwallet/e2e/testenv"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

var twoPerHour = ports.Rate{Count: 2, Period: time.Hour, Burst: 2}

// openClient returns a client with a long timeout, so that CPU contention does not open the circuit.
func openClient(t *testing.T, url string) *Client {
	t.Helper()
	log, _ := test.NewNullLogger()
	client, err := Open(url, log)
	require.NoError(t, err)
	client.timeout = time.Minute
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestLockIsExclusiveUntilReleasedOrExpired(t *testing.T) {
	t.Parallel()
	first, second, name := NewLocker(openClient(t, testenv.GetRedisURL(t))), NewLocker(openClient(t, testenv.GetRedisURL(t))), rand.Text()
	first.ttl = 2 * time.Second
	isUnlocked := func() bool {
		release, acquired, err := second.TryLock(t.Context(), name)
		if acquired {
			release()
		}
		return acquired || err != nil
	}
	release, acquired, err := first.TryLock(t.Context(), name)
	require.NoError(t, err)
	require.True(t, acquired)
	require.False(t, isUnlocked())
	release()
	require.True(t, isUnlocked())

	release, acquired, _ = first.TryLock(t.Context(), name)
	require.True(t, acquired)
	defer release()
	require.Never(t, isUnlocked, first.ttl+time.Second/2, 100*time.Millisecond, "a live holder extends its lock")
	require.NoError(t, first.client.Close())
	require.Eventually(t, isUnlocked, time.Minute, 50*time.Millisecond)
	require.False(t, second.client.isCircuitOpen.Load())
}

func TestLimitersShareACount(t *testing.T) {
	t.Parallel()
	first, second, key := NewLimiter(openClient(t, testenv.GetRedisURL(t)), nil), NewLimiter(openClient(t, testenv.GetRedisURL(t)), nil), rand.Text()
	canceledCtx, cancel := context.WithCancel(t.Context())
	cancel()
	require.Zero(t, first.Take(canceledCtx, key, twoPerHour))
	require.Zero(t, second.Take(t.Context(), key, twoPerHour))
	require.InDelta(t, 30, first.Take(t.Context(), key, twoPerHour).Minutes(), 1)
	require.Zero(t, first.Take(t.Context(), key+"other", twoPerHour))
}

func TestCircuitOpensOnTimeoutAndClosesAfterProbe(t *testing.T) {
	t.Parallel()
	testenv.GetRedisURL(t)
	server, err := testenv.StartRedis()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	client, admin := openClient(t, server.URL), openClient(t, server.URL).pool
	client.timeout = callTimeout
	limiter := NewLimiter(client, inprocess.NewLimiter())
	require.NoError(t, admin.Do(t.Context(), "CLIENT", "PAUSE", 600_000, "WRITE").Err())

	require.Zero(t, limiter.Take(t.Context(), "k", twoPerHour))
	require.Equal(t, errUnavailable, client.callWithBreaker(t.Context(), func(context.Context) error { panic("it was asked again") }))
	require.Zero(t, limiter.Take(t.Context(), "k", twoPerHour))
	require.Positive(t, limiter.Take(t.Context(), "k", twoPerHour))
	_, acquired, err := NewLocker(client).TryLock(t.Context(), "job")
	require.False(t, acquired)
	require.ErrorIs(t, err, errUnavailable)

	require.NoError(t, admin.ClientUnpause(t.Context()).Err())
	require.Eventually(t, func() bool { return limiter.Take(t.Context(), "k", twoPerHour) == 0 }, time.Minute, 20*time.Millisecond)
}

func TestStreamIsTrimmedAndWrongKeyTypeIsRetryable(t *testing.T) {
	t.Parallel()
	client := openClient(t, testenv.GetRedisURL(t))
	destination := sink.Sink{Target: sink.Target{Kind: sink.RedisStream, Stream: rand.Text(), MaxLen: 200}}
	key := "perkwallet:app:" + destination.Target.Stream
	require.NoError(t, StreamSender{client}.Send(t.Context(), "app", destination, make([]event.Event, 1000)))
	require.InDelta(t, 250, client.pool.XLen(t.Context(), key).Val(), 50)

	require.NoError(t, client.pool.Set(t.Context(), key, "text", time.Minute).Err())
	err := StreamSender{client}.Send(t.Context(), "app", destination, make([]event.Event, 1))
	require.ErrorContains(t, err, "WRONGTYPE")
	require.False(t, sink.IsPermanent(err))
}

func TestTrimmingKeepsEntriesThatAConsumerGroupHasNotRead(t *testing.T) {
	t.Parallel()
	client := openClient(t, testenv.GetRedisURL(t))
	destination := sink.Sink{Target: sink.Target{Kind: sink.RedisStream, Stream: rand.Text(), MaxLen: 200}}
	key := "perkwallet:app:" + destination.Target.Stream
	require.NoError(t, client.pool.XGroupCreateMkStream(t.Context(), key, "billing", "$").Err())
	require.NoError(t, StreamSender{client}.Send(t.Context(), "app", destination, make([]event.Event, 1000)))
	require.ErrorContains(t, StreamSender{client}.Send(t.Context(), "app", destination, make([]event.Event, 1)), `"billing" has 1000 unread`)
	require.EqualValues(t, 1000, client.pool.XLen(t.Context(), key).Val())

	require.NoError(t, client.pool.Do(t.Context(), "XREADGROUP", "GROUP", "billing", "worker", "NOACK", "STREAMS", key, ">").Err())
	require.NoError(t, StreamSender{client}.Send(t.Context(), "app", destination, make([]event.Event, 1)))
	require.InDelta(t, 250, client.pool.XLen(t.Context(), key).Val(), 50)
}
