package gormstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A server that stops answering is detected within the sum of these.
const (
	heartbeatInterval = time.Second
	heartbeatTimeout  = 3 * time.Second
)

// lostClientSettings end a transaction whose client has been silent for 8 seconds. The idle timeout covers the
// time between round trips, and tcp_user_timeout a reply that is not read. Before version 17 no timeout covers
// a pipeline that stops halfway, so application_name marks the transaction for heartbeatSQL.
const lostClientSettings = `set_config('idle_in_transaction_session_timeout', '8s', true), set_config('tcp_user_timeout', '8000', true),
	set_config('application_name', 'perkwallet-tx ' || current_setting('application_name'), true)`

// heartbeatSQL reads the clock, and terminates the marked transactions, of any instance, that have waited
// more than 8 seconds for their client's next message. A role may terminate its own backends.
const heartbeatSQL = "SELECT " + databaseTimeSQL + `, count(*) FILTER (WHERE pg_terminate_backend(pid)) FROM pg_stat_activity
	WHERE datname = current_database() AND usename = session_user AND application_name LIKE 'perkwallet-tx%'
		AND wait_event = 'ClientRead' AND xact_start IS NOT NULL AND state_change < statement_timestamp() - interval '8 seconds'`

// errServerUnresponsive wraps context.DeadlineExceeded, so that the transaction is not retried.
var errServerUnresponsive = fmt.Errorf("PostgreSQL has not answered for %s: %w", heartbeatTimeout, context.DeadlineExceeded)

// monitor sends a heartbeat on a dedicated connection. That tells a server that has stopped from a
// statement that is slow, so requests fail within seconds and a long report still has no deadline.
type monitor struct {
	pool    *sql.DB
	dialect *postgresDialect
	warn    func(string)
	stop    context.CancelFunc
	running sync.WaitGroup
	// lastReplyAt is the monotonic time of the last reply on any other connection.
	lastReplyAt atomic.Int64
	period      atomic.Pointer[responsivePeriod]
}

// responsivePeriod is a context that is cancelled when an outage begins, and replaced when the outage ends.
type responsivePeriod struct {
	ctx    context.Context
	cancel context.CancelFunc
}

func startMonitor(pool *sql.DB, d *postgresDialect, warn func(string)) *monitor {
	ctx, stop := context.WithCancel(context.Background())
	m := &monitor{pool: pool, dialect: d, warn: warn, stop: stop}
	m.startResponsivePeriod()
	m.running.Go(func() {
		ticker := time.NewTicker(heartbeatInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				m.checkServer(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	return m
}

func (m *monitor) close() error {
	m.stop()
	m.running.Wait()
	return m.pool.Close()
}

func (m *monitor) startResponsivePeriod() {
	ctx, cancel := context.WithCancel(context.Background())
	m.period.Store(&responsivePeriod{ctx: ctx, cancel: cancel})
}

// checkServer leaves connecting to connect_timeout, which may have to expire for one host before the next is tried.
func (m *monitor) checkServer(ctx context.Context) {
	period := m.period.Load()
	timer := time.AfterFunc(heartbeatTimeout, func() {
		if readMonotonicClock()-time.Duration(m.lastReplyAt.Load()) > heartbeatTimeout-heartbeatInterval/2 {
			period.cancel()
			closeIdleConnections(m.dialect.pool, m.dialect.poolSize)
		}
	})
	err := m.sendHeartbeat(ctx)
	timedOut := pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded)
	if timedOut {
		return
	}
	if timer.Stop(); period.ctx.Err() != nil {
		m.startResponsivePeriod()
	}
}

func (m *monitor) sendHeartbeat(ctx context.Context) error {
	conn, err := m.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	var databaseMicros, terminatedCount int64
	sentAt := readMonotonicClock()
	if err := conn.QueryRowContext(ctx, heartbeatSQL).Scan(&databaseMicros, &terminatedCount); err != nil {
		return err
	}
	m.dialect.clock.recordSample(databaseMicros, sentAt)
	if terminatedCount > 0 {
		// A blocked log must not delay the next heartbeat.
		go m.warn(fmt.Sprintf("terminated %d PostgreSQL transactions whose client had stopped sending", terminatedCount))
	}
	return nil
}

// cancelOnOutage calls cancel when an outage begins, or at once during one, unless stop is called first.
func (m *monitor) cancelOnOutage(cancel context.CancelCauseFunc) (stop func() bool) {
	period := m.period.Load()
	if period.ctx.Err() != nil {
		cancel(errServerUnresponsive)
	}
	return context.AfterFunc(period.ctx, func() { cancel(errServerUnresponsive) })
}

// runUntilOutage runs operation with a context that an outage cancels.
func (m *monitor) runUntilOutage(ctx context.Context, operation func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stop := m.cancelOnOutage(cancel)
	defer stop()
	err := operation(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errServerUnresponsive) {
		return errServerUnresponsive
	}
	return err
}

func (m *monitor) recordReply() { m.lastReplyAt.Store(int64(readMonotonicClock())) }
