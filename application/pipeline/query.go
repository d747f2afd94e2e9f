package pipeline

import (
	"context"

	"perkwallet/ports"
)

// Query is a read by key, through the same handles as a Command. It may be about several users.
type Query[R any] interface {
	Scope() Scope
	DeclareReads(*ReadPlan)
	Execute(*Tx) (R, error)
}

// RunQuery answers a query from a snapshot taken after this call began. A backend may read a deleted user.
func (p *Pipeline) RunQuery[R any](ctx context.Context, query Query[R]) (R, error) {
	scope := query.Scope()
	return runQuery(ctx, p.getQueues(scope.App).lookups, scope, query.DeclareReads, query.Execute)
}

// RunScan is RunQuery for a read that no handle covers, such as a page of a list. It returns what load's
// statements put in their target. Whatever can be wrong with the request must be checked first,
// since a statement that fails fails its snapshot's other reads.
func (p *Pipeline) RunScan[R any](ctx context.Context, scope Scope, load func(b ports.Batch, into *R)) (R, error) {
	var target *R
	declareReads := func(plan *ReadPlan) {
		target = new(R)
		plan.unit.scans = append(plan.unit.scans, func(b ports.Batch) { load(b, target) })
	}
	return runQuery(ctx, p.getQueues(scope.App).scans, scope, declareReads, func(*Tx) (R, error) { return *target, nil })
}

func runQuery[R any](ctx context.Context, queue *batcher, scope Scope, declareReads func(*ReadPlan), execute func(*Tx) (R, error)) (R, error) {
	scope.AllowedUserStatuses |= DeletedUser
	run := newPendingJob[R](ctx, scope)
	run.declareReads = declareReads
	run.decide = func(tx *Tx) (err error) {
		if scope.needsUserStatus() {
			if err := scope.checkUserStatus(tx.GetUserStatus()); err != nil {
				return err
			}
		}
		run.reply, err = execute(tx)
		return err
	}
	queue.submit(&run.job)
	return run.waitForReply()
}
