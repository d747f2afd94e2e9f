package redis

import (
	"context"
	"strings"
	"time"

	"github.com/go-redis/redis_rate/v10"
	goredis "github.com/redis/go-redis/v9"

	"perkwallet/ports"
)

// Limiter implements ports.RateLimiter with one count for all instances.
type Limiter struct {
	client   *Client
	shared   *redis_rate.Limiter
	fallback ports.RateLimiter
}

// NewLimiter returns a limiter that uses fallback while Redis is unavailable.
func NewLimiter(client *Client, fallback ports.RateLimiter) *Limiter {
	return &Limiter{client: client, shared: redis_rate.NewLimiter(prefixedScripter{client.pool}), fallback: fallback}
}

// Take implements ports.RateLimiter.
func (l *Limiter) Take(ctx context.Context, key string, rate ports.Rate) time.Duration {
	if rate.PerInstance {
		return l.fallback.Take(ctx, key, rate)
	}
	var result *redis_rate.Result
	err := l.client.callWithBreaker(ctx, func(ctx context.Context) (err error) {
		result, err = l.shared.Allow(ctx, key, redis_rate.Limit{Rate: rate.Count, Period: rate.Period, Burst: rate.Burst})
		return err
	})
	switch {
	case err != nil:
		return l.fallback.Take(ctx, key, rate)
	case result.Allowed > 0:
		return 0
	}
	return max(result.RetryAfter, time.Millisecond)
}

// prefixedScripter moves redis_rate's keys, whose prefix "rate:" is not configurable, under keyPrefix.
type prefixedScripter struct{ *goredis.Client }

func (s prefixedScripter) Eval(ctx context.Context, script string, keys []string, args ...any) *goredis.Cmd {
	return s.Client.Eval(ctx, script, prefixRateKeys(keys), args...)
}

func (s prefixedScripter) EvalSha(ctx context.Context, digest string, keys []string, args ...any) *goredis.Cmd {
	return s.Client.EvalSha(ctx, digest, prefixRateKeys(keys), args...)
}

// prefixRateKeys uses a hyphen, which no app code contains, so that no stream's key can collide.
func prefixRateKeys(keys []string) []string {
	prefixed := make([]string, len(keys))
	for i, key := range keys {
		prefixed[i] = keyPrefix + "rate-limit:" + strings.TrimPrefix(key, "rate:")
	}
	return prefixed
}
