package tenant

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"
)

const (
	// credentialTTL is how long an instance caches a key or an app's sign-in settings, so that a
	// change takes effect on every instance within a second.
	credentialTTL         = 500 * time.Millisecond
	credentialLoadTimeout = 10 * time.Second
	maxCacheEntries       = 10_000
)

// ttlCache caches what every request reads before it reaches the pipeline. Errors are not cached,
// so a new key or app works at once on every instance.
//
// It holds functions and not the otter.Cache, whose methods every importing package would compile again.
type ttlCache[K comparable, V any] struct {
	get        func(context.Context, K) (V, error)
	invalidate func(K)
}

func newTTLCache[K comparable, V any](load func(context.Context, K) (V, error)) ttlCache[K, V] {
	cache := otter.Must(&otter.Options[any, any]{MaximumSize: maxCacheEntries, ExpiryCalculator: otter.ExpiryWriting[any, any](credentialTTL)})
	// Many requests wait on one load, so the one that started it must not be able to cancel it.
	loader := otter.LoaderFunc[any, any](func(ctx context.Context, key any) (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), credentialLoadTimeout)
		defer cancel()
		return load(ctx, key.(K))
	})
	return ttlCache[K, V]{
		get: func(ctx context.Context, key K) (V, error) {
			cached, err := cache.Get(ctx, key, loader)
			value, _ := cached.(V)
			return value, err
		},
		invalidate: func(key K) { cache.Invalidate(key) },
	}
}
