package simulation

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"perkwallet/domain"
	"perkwallet/ports"
)

// faultyDB fails one commit in 25, and reports an unknown outcome for another one in 25 that succeeds.
type faultyDB struct {
	ports.Database

	mu                                   sync.Mutex
	random                               *rand.Rand
	failedCommitCount, lostResponseCount int
}

func (db *faultyDB) Begin(ctx context.Context, app domain.AppCode, lockTimeout time.Duration) (ports.Tx, error) {
	tx, err := db.Database.Begin(ctx, app, lockTimeout)
	if err != nil {
		return nil, err
	}
	return faultyTx{tx, db}, nil
}

// drawFault returns whether the next commit takes effect, and the error that it returns.
func (db *faultyDB) drawFault() (commits bool, err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	switch db.random.IntN(50) {
	case 0:
		db.failedCommitCount++
		return false, errors.New("the commit failed")
	case 1:
		db.failedCommitCount++
		return false, ports.ErrOutcomeUnknown
	case 2, 3:
		db.lostResponseCount++
		return true, ports.ErrOutcomeUnknown
	}
	return true, nil
}

type faultyTx struct {
	ports.Tx
	db *faultyDB
}

func (tx faultyTx) Unwrap() ports.Batch { return tx.Tx }

// Commit flushes the writes even when it is to fail, so that the rollback is exercised.
func (tx faultyTx) Commit(ctx context.Context) error {
	commits, fault := tx.db.drawFault()
	send := tx.Flush
	if commits {
		send = tx.Tx.Commit
	}
	return errors.Join(send(ctx), fault)
}
