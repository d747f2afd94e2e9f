package pipeline

import (
	"context"

	"perkwallet/domain"
)

var errNoReadSlot = domain.ErrUnavailable.WithMessagef("the wait for a database connection exceeded %s; retry the request", queueTimeout)

// semaphore admits its waiters in order of arrival.
type semaphore chan struct{}

func newSemaphore(size int) semaphore { return make(semaphore, max(1, size)) }

// readLimits bound the connections that slow reads of all apps hold, so that commands and lookups always get one.
type readLimits struct {
	// slowReads counts scans and reports.
	slowReads semaphore
	// reports is smaller than slowReads, so that reports leave a connection for scans.
	reports semaphore
}

// maxReportsPerApp is how many of one app's reports run at once. With a small pool it is fewer, to leave other apps a slot.
const maxReportsPerApp = 2

func newReadLimits(readerCount int) readLimits {
	slowReadCount := readerCount * 3 / 4
	return readLimits{slowReads: newSemaphore(slowReadCount), reports: newSemaphore(slowReadCount * 2 / 3)}
}

// runWithSlots runs operation while holding a slot of each semaphore, and waits at most queueTimeout for them.
// Callers list the app's semaphore first, so one app has only its own share of the shared queues.
func runWithSlots(ctx context.Context, operation func() error, semaphores ...semaphore) error {
	ctx, cancel := context.WithTimeout(ctx, queueTimeout)
	defer cancel()
	for _, slots := range semaphores {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-ctx.Done():
			return errNoReadSlot
		}
	}
	return operation()
}

// runScans answers a group of scans within the limit on slow reads.
func (p *Pipeline) runScans(app domain.AppCode, jobs []*job) {
	ctx, cancel := context.WithDeadline(context.Background(), jobs[0].deadline)
	defer cancel()
	err := runWithSlots(ctx, func() error {
		p.runQueryGroup(app, jobs)
		return nil
	}, p.getReadLimits().slowReads)
	if err != nil {
		failAll(jobs, err)
	}
}
