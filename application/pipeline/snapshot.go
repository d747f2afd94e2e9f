package pipeline

import (
	"context"

	"perkwallet/domain"
	"perkwallet/ports"
)

// runQueryGroup serves a group of queries from one snapshot, and finishes them.
func (p *Pipeline) runQueryGroup(app domain.AppCode, jobs []*job) {
	for attempt := 1; ; attempt++ {
		err := runWithRecover(func() error { return p.tryQueryGroup(app, jobs) })
		switch {
		case err == nil:
			for _, j := range jobs {
				p.finishJob(j)
			}
			return
		case isCausedByJob(err) && len(jobs) > 1:
			p.runQueryGroup(app, jobs[:len(jobs)/2])
			p.runQueryGroup(app, jobs[len(jobs)/2:])
			return
		case !isRetryable(err, attempt):
			failAll(jobs, err)
			return
		}
	}
}

// tryQueryGroup assumes that the cached configuration is current, which makes a snapshot one round trip.
// If the revision says otherwise it starts over, so that state and configuration are of one instant.
func (p *Pipeline) tryQueryGroup(app domain.AppCode, jobs []*job) error {
	state, err := p.loadSnapshot(app, jobs, false)
	if err != nil {
		return err
	}
	if !state.useCachedConfigs() {
		if state, err = p.loadSnapshot(app, jobs, true); err != nil {
			return err
		}
		state.cacheConfigs()
	}
	now := p.Now()
	for _, j := range jobs {
		state.decideJob(j, now)
	}
	return nil
}

func (p *Pipeline) loadSnapshot(app domain.AppCode, jobs []*job, withConfigs bool) (*unitOfWork, error) {
	ctx, cancel := context.WithTimeout(context.Background(), transactionTimeout)
	defer cancel()
	tx, err := p.db.Snapshot(ctx, app)
	if err != nil {
		return nil, err
	}
	defer tx.Close()

	state := planReads(app, jobs)
	tx.LoadUsers(collectUsers(jobs, Scope.needsUserStatus), func(user ports.UserLock) { state.userStatuses[user.User] = user.Status })
	state.loadDeclaredRows(tx)
	if withConfigs {
		state.loadConfigs(tx)
	}
	return state, tx.Commit(ctx)
}
