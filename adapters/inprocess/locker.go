// Package inprocess implements the coordination ports for one instance, with no server.
package inprocess

import (
	"context"
	"sync"
)

// Locker implements ports.Locker. The zero value is ready for use.
type Locker struct {
	heldLocks sync.Map
}

// TryLock implements ports.Locker.
func (l *Locker) TryLock(_ context.Context, name string) (release func(), acquired bool, err error) {
	if _, held := l.heldLocks.LoadOrStore(name, struct{}{}); held {
		return nil, false, nil
	}
	return sync.OnceFunc(func() { l.heldLocks.Delete(name) }), true, nil
}
