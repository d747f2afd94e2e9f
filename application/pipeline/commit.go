package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"perkwallet/domain"
	"perkwallet/ports"
)

const (
	// groupLockTimeout bounds what a group waits for the app's lock or its event counter.
	groupLockTimeout = 2 * time.Second
	// waitingLockTimeout is how long a lock-wait worker waits for one contended user.
	waitingLockTimeout = 250 * time.Millisecond
	// retryDelay is the delay before the second attempt. It grows with each one after.
	retryDelay = 20 * time.Millisecond
)

var errPanicked = errors.New("panic")

// commitGroup executes a group and finishes its jobs, but for those whose users are locked elsewhere.
func (p *Pipeline) commitGroup(app domain.AppCode, jobs []*job, wait bool) (contended []*job) {
	for attempt := 1; ; attempt++ {
		var decided []*job
		err := runWithRecover(func() (err error) {
			decided, contended, err = p.tryCommit(app, jobs, wait)
			return err
		})
		switch {
		case err == nil:
			p.notifyCommit(app, len(decided))
			for _, j := range decided {
				p.finishJob(j)
			}
			return contended
		case errors.Is(err, ports.ErrLockTimeout):
			return jobs
		case isCausedByJob(err) && len(jobs) > 1:
			return p.bisectAndCommit(app, jobs, wait)
		case !isRetryable(err, attempt):
			failAll(jobs, err)
			return nil
		}
		time.Sleep(time.Duration(attempt) * retryDelay)
	}
}

// bisectAndCommit finds the command at fault in log n steps, so that it fails alone. A user who is
// contended in the first half stays out of the second, to keep their commands in order.
func (p *Pipeline) bisectAndCommit(app domain.AppCode, jobs []*job, wait bool) (contended []*job) {
	contended = p.commitGroup(app, jobs[:len(jobs)/2], wait)
	var rest []*job
	for _, j := range jobs[len(jobs)/2:] {
		if slices.ContainsFunc(contended, func(earlier *job) bool { return earlier.scope.User == j.scope.User }) {
			contended = append(contended, j)
		} else {
			rest = append(rest, j)
		}
	}
	if len(rest) == 0 {
		return contended
	}
	return append(contended, p.commitGroup(app, rest, wait)...)
}

// tryCommit is one transaction, in two round trips: lock and load, then write and commit. It runs
// on a context of its own, so that no caller who disconnects can cancel the others' work.
func (p *Pipeline) tryCommit(app domain.AppCode, jobs []*job, wait bool) (decided, contended []*job, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), transactionTimeout)
	defer cancel()
	lockTimeout := groupLockTimeout
	if wait {
		lockTimeout = waitingLockTimeout
	}
	tx, err := p.db.Begin(ctx, app, lockTimeout)
	if err != nil {
		return nil, nil, err
	}
	defer tx.Close()

	state := planReads(app, jobs)
	busy := queueLocks(tx, state, jobs, wait)
	// These are statements of their own, after the locks', so they see what the last holder wrote.
	state.loadDeclaredRows(tx)
	if err := tx.Flush(ctx); err != nil {
		return nil, nil, err
	}
	if !state.useCachedConfigs() {
		state.loadConfigs(tx)
		if err := tx.Flush(ctx); err != nil {
			return nil, nil, err
		}
		state.cacheConfigs()
	}

	now := p.Now()
	for _, j := range jobs {
		if busy[j.scope.User] {
			contended = append(contended, j)
		} else {
			state.decideJob(j, now)
			decided = append(decided, j)
		}
	}
	state.saveChanges(tx)
	return decided, contended, tx.Commit(ctx)
}

// queueLocks queues the locks in their one order: the app, then the users, sorted. The map it returns is
// filled when they are sent.
func queueLocks(tx ports.Tx, state *unitOfWork, jobs []*job, wait bool) (busy map[domain.UserID]bool) {
	busy = map[domain.UserID]bool{}
	tx.LockApp(false)
	tx.LockUsers(ports.UserLocks{
		Users:       collectUsers(jobs, func(Scope) bool { return true }),
		Registering: collectUsers(jobs, func(s Scope) bool { return s.AllowedUserStatuses&NewUser != 0 }),
		Wait:        wait,
	}, func(user ports.UserLock) {
		state.userStatuses[user.User] = user.Status
		if user.Busy {
			busy[user.User] = true
		}
	})
	return busy
}

func collectUsers(jobs []*job, matches func(Scope) bool) []domain.UserID {
	var users []domain.UserID
	for _, j := range jobs {
		if matches(j.scope) {
			users = append(users, j.scope.User)
		}
	}
	slices.Sort(users)
	return slices.Compact(users)
}

// isCausedByJob reports whether err was caused by a job, and not by the database's state.
func isCausedByJob(err error) bool {
	return errors.Is(err, ports.ErrRejected) || errors.Is(err, errPanicked)
}

// isRetryable is true of a rejection too: a lone command that lost the race for its id to another
// user's finds that idempotency record the next time.
func isRetryable(err error, attempt int) bool {
	return attempt < maxAttempts && !errors.Is(err, ports.ErrOutcomeUnknown) && !errors.Is(err, context.DeadlineExceeded)
}

func failAll(jobs []*job, err error) {
	for _, j := range jobs {
		j.finish(toCallerError(err))
	}
}

// toCallerError is what a caller is told of a failed transaction. An unknown outcome is UNAVAILABLE
// like any other: the caller's retry either finds the idempotency record or does the work.
func toCallerError(err error) error {
	if _, known := errors.AsType[*domain.Error](err); known || err == nil || isCausedByJob(err) {
		return err
	}
	return domain.ErrUnavailable.WithCause(err)
}
