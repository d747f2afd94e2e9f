package inprocess

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"perkwallet/ports"
)

const (
	// maxBuckets bounds memory. An evicted key restarts with a full burst.
	maxBuckets = 100_000
	// bucketIdleTTL is longer than any rate in use takes to refill.
	bucketIdleTTL = 2 * time.Minute
)

// Limiter implements ports.RateLimiter with a token bucket for each key.
type Limiter struct {
	buckets interface {
		ComputeIfAbsent(key string, create func() (bucket *rate.Limiter, cancel bool)) (*rate.Limiter, bool)
	}
}

// NewLimiter returns a limiter with every bucket full.
func NewLimiter() *Limiter {
	return &Limiter{buckets: otter.Must(&otter.Options[string, *rate.Limiter]{
		MaximumSize: maxBuckets, ExpiryCalculator: otter.ExpiryAccessing[string, *rate.Limiter](bucketIdleTTL),
	})}
}

// Take implements ports.RateLimiter.
func (l *Limiter) Take(_ context.Context, key string, limit ports.Rate) time.Duration {
	interval := limit.Period / time.Duration(limit.Count)
	bucket, _ := l.buckets.ComputeIfAbsent(key, func() (*rate.Limiter, bool) {
		return rate.NewLimiter(rate.Every(interval), limit.Burst), false
	})
	if bucket.Allow() {
		return 0
	}
	return max(time.Duration((1-bucket.Tokens())*float64(interval)), time.Millisecond)
}
