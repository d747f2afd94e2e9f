package pipeline

import (
	"context"
	"time"

	"perkwallet/domain"
	"perkwallet/ports"
)

// txLockTimeout bounds a plain transaction's wait, which is for the groups already in progress.
const txLockTimeout = 5 * time.Second

// TxFunc is the body of a plain transaction. What it leaves queued is sent with the commit.
type TxFunc func(ctx context.Context, tx ports.Tx) error

// RunConfigTx changes an app's configuration. It holds the app's lock exclusively, so no command is
// in progress, and changes the revision, so every instance's next command or query sees the change.
func (p *Pipeline) RunConfigTx(ctx context.Context, app domain.AppCode, change TxFunc) error {
	err := p.RunTx(ctx, app, func(ctx context.Context, tx ports.Tx) error {
		tx.LockApp(true)
		if err := change(ctx, tx); err != nil {
			return err
		}
		tx.IncrementRevision()
		return nil
	})
	if err == nil {
		p.notifyCommit(app, 0)
	}
	return err
}

// RunTx is a plain transaction, for rows that no user owns and no ConfigCache holds. Once begun it
// is not cancelled with ctx.
func (p *Pipeline) RunTx(ctx context.Context, app domain.AppCode, work TxFunc) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), transactionTimeout)
	defer cancel()
	tx, err := p.db.Begin(ctx, app, txLockTimeout)
	return runAndCommit(ctx, tx, err, p.addPendingRecord(work))
}

// RunReadOnlyTx gives a read of bounded size a snapshot of its own, within the app's share of the pool.
func (p *Pipeline) RunReadOnlyTx(ctx context.Context, app domain.AppCode, read TxFunc) error {
	return runWithSlots(ctx, func() error { return p.runInSnapshot(ctx, app, read) }, p.getSnapshotSlots(app))
}

// getSnapshotSlots allocates nothing for an app that has run no command or query, because authentication
// passes app codes that may not exist. Those share the slots of the empty code.
func (p *Pipeline) getSnapshotSlots(app domain.AppCode) semaphore {
	if _, known := p.apps.Load(app); !known {
		app = ""
	}
	return p.getQueues(app).snapshots
}

// RunReport is RunReadOnlyTx for a read whose duration grows with the app's data. It lasts as long as ctx does, and
// reports have a share of the pool of their own, so they delay no other kind of request.
func (p *Pipeline) RunReport(ctx context.Context, app domain.AppCode, read TxFunc) error {
	limits := p.getReadLimits()
	return runWithSlots(ctx, func() error { return p.runInSnapshot(ctx, app, read) }, p.getQueues(app).reports, limits.reports, limits.slowReads)
}

func (p *Pipeline) runInSnapshot(ctx context.Context, app domain.AppCode, read TxFunc) error {
	tx, err := p.db.Snapshot(ctx, app)
	return runAndCommit(ctx, tx, err, read)
}

func runAndCommit(ctx context.Context, tx ports.Tx, err error, work TxFunc) error {
	if err != nil {
		return toCallerError(err)
	}
	defer tx.Close()
	if err := work(ctx, tx); err != nil {
		return toCallerError(err)
	}
	return toCallerError(tx.Commit(ctx))
}
