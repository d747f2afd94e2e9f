package pipelinetest

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"perkwallet/domain"
	"perkwallet/ports"
)

// transaction is the ports.Tx of the mock Database.
type transaction struct {
	harness *Harness
	app     domain.AppCode
	reads   []func()
	// writes[:flushedCount] are visible to this transaction's reads.
	writes             []write
	flushedCount       int
	incrementsRevision bool
	err                error
}

// write is one queued statement. apply maps the table's []V to its new []V.
type write struct {
	table *tableData
	apply func(rows any) (any, error)
}

// tableData holds a table's committed []V, which is replaced and never modified.
type tableData struct{ rows any }

func unwrapTransaction(b ports.Batch) *transaction {
	if wrapper, isWrapper := b.(interface{ Unwrap() ports.Batch }); isWrapper {
		return unwrapTransaction(wrapper.Unwrap())
	}
	return b.(*transaction)
}

func (tx *transaction) App() domain.AppCode { return tx.app }

func (tx *transaction) LockApp(bool) {}

func (tx *transaction) LockUsers(request ports.UserLocks, locked func(ports.UserLock)) {
	tx.LoadUsers(request.Users, locked)
}

func (tx *transaction) LoadUsers(users []domain.UserID, found func(ports.UserLock)) {
	tx.harness.UserStatuses.Find(tx, func(u ports.UserLock) bool { return slices.Contains(users, u.User) }, found)
}

func (tx *transaction) LoadRevision(into *int64) {
	tx.reads = append(tx.reads, func() { *into = tx.harness.revision.Load() })
}

func (tx *transaction) IncrementRevision() { tx.incrementsRevision = true }

func (tx *transaction) Flush(context.Context) error {
	return tx.sendQueued(domain.ValueOrZero(tx.harness.flushErr.Load()))
}

func (tx *transaction) sendQueued(injectedErr error) error {
	if tx.err = cmp.Or(tx.err, injectedErr); tx.err != nil {
		return tx.err
	}
	for _, read := range tx.reads {
		read()
	}
	tx.reads, tx.flushedCount = nil, len(tx.writes)
	return nil
}

func (tx *transaction) Commit(context.Context) error {
	if err := tx.sendQueued(nil); err != nil || (len(tx.writes) == 0 && !tx.incrementsRevision) {
		return err
	}
	injectedErr := domain.ValueOrZero(tx.harness.commitErr.Load())
	if injectedErr != nil && !errors.Is(injectedErr, ports.ErrOutcomeUnknown) {
		return injectedErr
	}
	tx.harness.mutex.Lock()
	defer tx.harness.mutex.Unlock()
	changed, err := applyWrites(tx.writes)
	if err != nil {
		return err
	}
	for table, rows := range changed {
		table.rows = rows
	}
	if tx.incrementsRevision {
		tx.harness.IncrementRevision()
	}
	return injectedErr
}

func (tx *transaction) Close() {}

// applyWrites returns the new rows of each table that writes change. The caller holds Harness.mutex.
func applyWrites(writes []write) (map[*tableData]any, error) {
	changed := map[*tableData]any{}
	for _, w := range writes {
		rows, found := changed[w.table]
		if !found {
			rows = w.table.rows
		}
		var err error
		if changed[w.table], err = w.apply(rows); err != nil {
			return nil, err
		}
	}
	return changed, nil
}
