package redis

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
)

// lockTTL is the time after which a crashed holder's lock expires.
const lockTTL = 9 * time.Second

// Locker implements ports.Locker.
type Locker struct {
	client *Client
	locks  *redsync.Redsync
	ttl    time.Duration
}

// NewLocker returns a locker.
func NewLocker(client *Client) *Locker {
	return &Locker{client: client, locks: redsync.New(goredis.NewPool(client.pool)), ttl: lockTTL}
}

// TryLock implements ports.Locker. The hyphen keeps a lock's key apart from every app's streams.
func (l *Locker) TryLock(ctx context.Context, name string) (release func(), acquired bool, err error) {
	mutex := l.locks.NewMutex(keyPrefix+"job-lock:"+name, redsync.WithExpiry(l.ttl))
	err = l.client.callWithBreaker(ctx, func(ctx context.Context) error {
		err := mutex.TryLockContext(ctx)
		if _, held := errors.AsType[*redsync.ErrTaken](err); held {
			return nil
		}
		acquired = err == nil
		return err
	})
	if !acquired {
		return nil, false, err
	}
	released := make(chan struct{})
	var extender sync.WaitGroup
	extender.Go(func() { l.extendUntilReleased(context.WithoutCancel(ctx), mutex, released) })
	return sync.OnceFunc(func() {
		close(released)
		extender.Wait()
	}), true, nil
}

// extendUntilReleased renews a lock until released is closed. Errors are ignored: the lock then expires, and jobs
// are correct without it.
func (l *Locker) extendUntilReleased(ctx context.Context, mutex *redsync.Mutex, released <-chan struct{}) {
	callWithTimeout := func(operation func(context.Context) (bool, error)) {
		ctx, cancel := context.WithTimeout(ctx, l.client.timeout)
		defer cancel()
		_, _ = operation(ctx)
	}
	for {
		select {
		case <-time.After(l.ttl / 3):
			callWithTimeout(mutex.ExtendContext)
		case <-released:
			callWithTimeout(mutex.UnlockContext)
			return
		}
	}
}
