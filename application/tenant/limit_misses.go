package tenant

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"perkwallet/domain"
)

const (
	// maxMissesPerSecond is how many lookups of nonexistent keys reach the database each second.
	maxMissesPerSecond = 20
	// maxConcurrentLookups bounds the lookups that can start before the first miss is counted.
	maxConcurrentLookups = 16
)

// missLimiter bounds the queries that nonexistent keys cause. Up to maxMissesPerSecond, every key is
// looked up, so a new one works at once. Past that, only keys in a cached set of all existing keys are,
// so a new one works within credentialTTL.
type missLimiter[K comparable, V any] struct {
	load         func(context.Context, K) (V, error)
	errNotFound  error
	existingKeys ttlCache[struct{}, map[K]bool]
	lookups      *semaphore.Weighted

	mu          sync.Mutex
	windowStart time.Time
	missCount   int
}

// limitCacheMisses wraps load, which returns errNotFound for a key that listKeys would not return.
func limitCacheMisses[K comparable, V any](load func(context.Context, K) (V, error), errNotFound error,
	listKeys func(context.Context) ([]K, error),
) func(context.Context, K) (V, error) {
	limiter := &missLimiter[K, V]{load: load, errNotFound: errNotFound, lookups: semaphore.NewWeighted(maxConcurrentLookups)}
	limiter.existingKeys = newTTLCache(func(ctx context.Context, _ struct{}) (map[K]bool, error) {
		keys, err := listKeys(ctx)
		existing := make(map[K]bool, len(keys))
		for _, key := range keys {
			existing[key] = true
		}
		return existing, err
	})
	return limiter.loadValue
}

func (l *missLimiter[K, V]) loadValue(ctx context.Context, key K) (value V, err error) {
	if err := l.lookups.Acquire(ctx, 1); err != nil {
		return value, domain.ErrUnavailable.WithCause(err)
	}
	defer l.lookups.Release(1)
	if l.addMisses(0) >= maxMissesPerSecond {
		existing, err := l.existingKeys.get(ctx, struct{}{})
		if err != nil {
			return value, err
		}
		if !existing[key] {
			return value, l.errNotFound
		}
	}
	if value, err = l.load(ctx, key); errors.Is(err, l.errNotFound) {
		l.addMisses(1)
	}
	return value, err
}

// addMisses adds count to the misses of the current one-second window, and returns their total.
func (l *missLimiter[K, V]) addMisses(count int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.windowStart) >= time.Second {
		l.windowStart, l.missCount = time.Now(), 0
	}
	l.missCount += count
	return l.missCount
}
