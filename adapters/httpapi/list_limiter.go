package httpapi

import (
	"context"
	"sync"
	"time"

	"perkwallet/domain"
)

const (
	// maxListsPerUser bounds the pages, of up to 5 MiB each, that are held in memory for one user.
	maxListsPerUser = 2
	listWaitTimeout = 5 * time.Second
)

var errListWaitTimeout = domain.ErrUnavailable.WithMessagef(
	"waited %s for one of this user's %d concurrent list requests to finish: retry the same request", listWaitTimeout, maxListsPerUser)

// listLimiter is a semaphore for each user whose lists are being read. Further requests queue.
type listLimiter struct {
	mu     sync.Mutex
	byUser map[listKey]*listSemaphore
}

// listKey separates a user's own requests from the backend's requests about that user.
type listKey struct {
	app      domain.AppCode
	user     domain.UserID
	isByUser bool
}

type listSemaphore struct {
	slots          chan struct{}
	referenceCount int
}

// acquire waits for one of caller.User's slots. A request without a user needs none.
func (s *listLimiter) acquire(ctx context.Context, caller domain.RequestContext) (release func(), err error) {
	if caller.User == "" {
		return func() {}, nil
	}
	key := listKey{app: caller.App, user: caller.User, isByUser: caller.IsUser()}
	slots := s.addReferences(key, 1)
	release = func() {
		<-slots
		s.addReferences(key, -1)
	}
	select {
	case slots <- struct{}{}: // The uncontended case allocates no timer.
		return release, nil
	default:
	}
	select {
	case slots <- struct{}{}:
		return release, nil
	case <-time.After(listWaitTimeout):
	case <-ctx.Done():
	}
	s.addReferences(key, -1)
	return nil, errListWaitTimeout
}

// addReferences returns key's semaphore, which exists only while requests hold or wait for it.
func (s *listLimiter) addReferences(key listKey, count int) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	semaphore := s.byUser[key]
	if semaphore == nil {
		semaphore = &listSemaphore{slots: make(chan struct{}, maxListsPerUser)}
		s.byUser[key] = semaphore
	}
	if semaphore.referenceCount += count; semaphore.referenceCount == 0 {
		delete(s.byUser, key)
	}
	return semaphore.slots
}
