package pipeline

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"
)

// job is a command or query on its way through a worker, with its reply type erased.
type job struct {
	ctx          context.Context // only says whether the caller is still there
	scope        Scope
	deadline     time.Time
	declareReads func(*ReadPlan)
	decide       func(*Tx) error

	// declaredReads and err belong to the current attempt.
	declaredReads []*declaredRead
	err           error
	done          sync.WaitGroup
}

// finish hands the job back to its caller, after which the worker must not touch it.
func (j *job) finish(err error) {
	j.err = err
	j.done.Done()
}

// pendingJob is a job together with its reply.
type pendingJob[R any] struct {
	job
	reply R
}

func newPendingJob[R any](ctx context.Context, scope Scope) *pendingJob[R] {
	run := &pendingJob[R]{ctx: ctx, scope: scope, deadline: time.Now().Add(queueTimeout)}
	run.done.Add(1)
	return run
}

func (p *pendingJob[R]) waitForReply() (reply R, err error) {
	p.done.Wait()
	if p.err != nil {
		return reply, p.err
	}
	return p.reply, nil
}

// runWithRecover turns a panic into an error, so that one faulty job does not fail its group.
func runWithRecover(run func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%w: %v\n%s", errPanicked, value, debug.Stack())
		}
	}()
	return run()
}
