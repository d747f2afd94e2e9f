package ports

import (
	"context"
	"time"
)

// Locker keeps instances from doing the same job at once. It only saves work: a lock can be lost
// while held, so every job must be safe to run twice.
type Locker interface {
	// TryLock takes the named lock until release is called, or reports that another has it. A holder
	// that dies frees the lock by itself. An error means that nothing is known about the lock.
	TryLock(ctx context.Context, name string) (release func(), acquired bool, err error)
}

// Rate allows Count events in each Period, and up to Burst at once.
type Rate struct {
	Count  int
	Period time.Duration
	Burst  int
	// PerInstance counts in this process only, which saves a network round trip for each event.
	PerInstance bool
}

// RateLimiter counts events by key. It cannot fail: one whose server is unreachable counts locally.
type RateLimiter interface {
	// Take counts one event and returns zero, or else returns how long until one would be allowed.
	Take(ctx context.Context, key string, rate Rate) (wait time.Duration)
}
