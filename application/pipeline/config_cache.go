package pipeline

import (
	"context"
	"sync"

	"perkwallet/domain"
	"perkwallet/ports"
)

// ConfigCache is the handle on part of an app's configuration, which changes only through RunConfigTx.
// It is cached by the app's revision, which each transaction reads, so nothing needs invalidating.
// A T is shared between goroutines and must never be changed.
type ConfigCache[T any] struct {
	// Load queues the reads, and returns what builds the value once they have been sent.
	Load func(b ports.Batch) (build func() T)

	cached sync.Map // domain.AppCode to cachedConfig[T]
}

type cachedConfig[T any] struct {
	revision int64
	value    T
}

// Prefetch declares a read of the configuration.
func (h *ConfigCache[T]) Prefetch(p *ReadPlan) { p.declareRead(&h.getState(p.unit).declaredRead) }

// Get returns what Prefetch declared.
func (h *ConfigCache[T]) Get(tx *Tx) T {
	state := h.getState(tx.unit)
	state.requireDeclared(tx, h)
	return state.value
}

// Read loads the configuration inside a plain transaction, past the cache.
func (h *ConfigCache[T]) Read(ctx context.Context, tx ports.Tx) (value T, err error) {
	build := h.Load(tx)
	if err := tx.Flush(ctx); err != nil {
		return value, err
	}
	return build(), nil
}

// Query returns the configuration as it is now, as a query of its own.
func (h *ConfigCache[T]) Query(ctx context.Context, p *Pipeline, caller domain.RequestContext) (T, error) {
	get := func(tx *Tx) (T, error) { return h.Get(tx), nil }
	return runQuery(ctx, p.getQueues(caller.App).lookups, Scope{RequestContext: caller}, h.Prefetch, get)
}

func (h *ConfigCache[T]) getState(o *unitOfWork) *configValue[T] {
	return getOrCreateState(o, h, func() *configValue[T] { return &configValue[T]{handle: h, app: o.app} })
}

// configValue is the handle's state in a unit of work.
type configValue[T any] struct {
	declaredRead
	handle *ConfigCache[T]
	app    domain.AppCode
	build  func() T
	value  T
}

func (c *configValue[T]) useCached(revision int64) bool {
	found, _ := c.handle.cached.Load(c.app)
	cached, ok := found.(cachedConfig[T])
	if !ok || cached.revision != revision {
		return false
	}
	c.value = cached.value
	c.recordWriteTime(c.value)
	return true
}

func (c *configValue[T]) load(b ports.Batch) { c.build = c.handle.Load(b) }

func (c *configValue[T]) updateCache(revision int64) {
	c.value = c.build()
	c.recordWriteTime(c.value)
	c.handle.cached.Store(c.app, cachedConfig[T]{revision: revision, value: c.value})
}
