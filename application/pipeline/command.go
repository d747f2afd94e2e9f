package pipeline

import (
	"context"

	"perkwallet/domain"
)

// Command is a write to one user's state.
//
// DeclareReads and Decide may run more than once, since a transaction can be retried, so they must not change
// the command or anything else outside their argument.
type Command[R any] interface {
	Scope() Scope
	// DeclareReads declares the state that Decide will read.
	DeclareReads(*ReadPlan)
	// Decide changes that state and returns the reply, or returns an error. With a Key, the reply is stored
	// permanently in the idempotency record, so it must hold no erasable text.
	Decide(*Tx) (R, error)
}

// Completer is a Command whose reply has a part that is never stored, such as today's VIP state.
// Complete adds that part, to a first reply and to a replayed one alike.
type Completer[R any] interface {
	Complete(*Tx, *R)
}

// Run executes a command and returns once it is durable. If ctx ends first, the command is
// dropped only if it has not begun.
func (p *Pipeline) Run[R any](ctx context.Context, command Command[R]) (R, error) {
	return p.startCommand(ctx, command).waitForReply()
}

// Outcome is the result of one of many commands.
type Outcome[R any] struct {
	Reply R
	Err   error
}

// runAllWindowSize is how many of RunAll's commands are queued at a time. It is the size of a group, so that
// a job's work delays a live request by one group at most.
const runAllWindowSize = 256

// RunAll executes many commands, those of one user in order, and returns each one's outcome.
func (p *Pipeline) RunAll[R any](ctx context.Context, commands []Command[R]) []Outcome[R] {
	outcomes := make([]Outcome[R], len(commands))
	started := make([]*pendingJob[R], len(commands))
	for i := range len(commands) + runAllWindowSize {
		if oldest := i - runAllWindowSize; oldest >= 0 {
			outcomes[oldest].Reply, outcomes[oldest].Err = started[oldest].waitForReply()
			started[oldest] = nil
		}
		if i < len(commands) {
			started[i] = p.startCommand(ctx, commands[i])
		}
	}
	return outcomes
}

func (p *Pipeline) startCommand[R any](ctx context.Context, command Command[R]) *pendingJob[R] {
	run := p.prepareJob(ctx, command)
	p.getQueues(run.scope.App).commands.submit(&run.job)
	return run
}

// prepareJob makes a job of a command.
func (p *Pipeline) prepareJob[R any](ctx context.Context, command Command[R]) *pendingJob[R] {
	run := newPendingJob[R](ctx, command.Scope())
	run.declareReads = func(plan *ReadPlan) {
		p.idempotency.prefetch(plan)
		command.DeclareReads(plan)
	}
	run.decide = func(tx *Tx) (err error) {
		if run.reply, err = decideIdempotently(tx, p.idempotency, command); err != nil {
			return err
		}
		if completer, ok := command.(Completer[R]); ok {
			completer.Complete(tx, &run.reply)
		}
		return nil
	}
	return run
}

// decideIdempotently replays the command's idempotency record, or else decides it and stores one. The record is read
// before the status check, because a repeat gets the first reply whatever has changed since; only a user's
// own token stops working when the user is deleted.
func decideIdempotently[R any](tx *Tx, records *idempotencyTable, command Command[R]) (reply R, err error) {
	statusErr := tx.checkUserStatus(tx.GetUserStatus())
	if statusErr != nil && tx.IsUser() {
		return reply, statusErr
	}
	if replayed, err := records.replay(tx, &reply); replayed || err != nil {
		return reply, err
	}
	if statusErr != nil {
		return reply, statusErr
	}
	if reply, err = command.Decide(tx); err == nil {
		records.record(tx, &reply)
	}
	return reply, err
}

// GetUserStatus says whether the command's user is registered.
func (tx *Tx) GetUserStatus() domain.UserStatus { return tx.unit.userStatuses[tx.User] }

// SetUserStatus tells the group's later commands that this one registered, deleted or restored its user.
func (tx *Tx) SetUserStatus(status domain.UserStatus) {
	before := tx.GetUserStatus()
	tx.onRollback(func() { tx.unit.userStatuses[tx.User] = before })
	tx.unit.userStatuses[tx.User] = status
}
