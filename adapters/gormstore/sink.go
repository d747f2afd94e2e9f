package gormstore

import (
	"context"
	"time"
	"uuid"

	"gorm.io/gorm"

	"perkwallet/domain"
	"perkwallet/ports"
	"perkwallet/ports/paging"
	"perkwallet/ports/sink"
)

const (
	fromSinkCounter      = " FROM event_counters c WHERE c.app_code = s.app_code"
	fromSinkParkedEvents = " FROM sink_parked_events p WHERE p.app_code = s.app_code AND p.sink_id = s.sink_id"
)

// sinkStatesSQL adds the backlog to each sink. Both databases skip the subqueries that a model does not select.
// OFFSET 0 keeps PostgreSQL from answering the EXISTS by reading the whole table once.
const sinkStatesSQL = `SELECT s.*,
	(SELECT c.pruned_seq` + fromSinkCounter + `) AS pruned_seq,
	(SELECT c.last_seq` + fromSinkCounter + `) AS last_seq,
	EXISTS (SELECT 1` + fromSinkParkedEvents + ` AND p.queued LIMIT 1 OFFSET 0) AS has_queued,
	(SELECT p.retry_at_ms` + fromSinkParkedEvents + ` AND p.retry_at_ms IS NOT NULL ORDER BY p.retry_at_ms LIMIT 1) AS parked_retry_at_ms,
	(SELECT count(*)` + fromSinkParkedEvents + `) AS parked_count,
	(SELECT e.occurred_at_ms FROM events e WHERE e.app_code = s.app_code AND e.seq = s.cursor_seq + 1) AS next_occurred_at_ms
	FROM sinks s`

var (
	sinks          = newTable(newSinkModel, sinkModel.toDomain, apps)
	sinkPollStates = newDerivedView(sinkStatesSQL, sinkPollStateModel.toDomain)
	sinkStates     = newDerivedView(sinkStatesSQL, sinkStateModel.toDomain)
	appSinkStates  = newDerivedView(sinkStatesSQL, sinkStateModel.toAppSinkState)
	sinkOrder      = newDescendingOrder(func(s sink.State) paging.Position { return paging.Position{ID: s.SinkID} }, "sink_id")

	parkedEvents = newTable(newParkedEventModel, parkedEventModel.toDomain, sinks)
	parkedOrder  = newDescendingOrder(func(p sink.ParkedEvent) paging.Position { return paging.Position{Number: p.Seq} }, "seq")
)

// Sinks implements ports.SinkStore and ports.ParkedStore.
type Sinks struct{}

func (Sinks) AddSink(b ports.Batch, added sink.Sink) { sinks.create(b, added) }

func (Sinks) RemoveSink(b ports.Batch, id uuid.UUID) {
	sinks.delete(b, "sink_id = ?", id.String())
}

func (Sinks) LoadSink(b ports.Batch, id uuid.UUID, into *sink.State) {
	sinkStates.load(b, sinkStates.newQueryWhere(b, "sink_id = ?", id.String()), func(state sink.State) { *into = state })
}

func (Sinks) LoadSinks(b ports.Batch, into *[]sink.State) {
	sinkStates.findAll(b, sinkStates.newQuery(b), into)
}

func (Sinks) ListSinks(b ports.Batch, page paging.PageRequest, into *paging.Page[sink.State]) {
	sinkStates.loadPage(b, sinkStates.newQuery(b), sinkOrder, page, into)
}

func (Sinks) LoadAllSinks(b ports.Batch, into *[]sink.AppSinkState) {
	appSinkStates.findAll(b, appSinkStates.newUnscopedQuery(b), into)
}

func (Sinks) SetSinkPaused(b ports.Batch, id uuid.UUID, paused bool) {
	sinks.update(b, map[string]any{"paused": paused}, "sink_id = ?", id.String())
}

func (Sinks) ClearBackoff(b ports.Batch, id uuid.UUID) {
	sinks.update(b, map[string]any{"retry_at_ms": 0}, "sink_id = ?", id.String())
}

// PauseAllSinks pauses the sinks of every app, so that an instance on a restored database calls no receiver.
func (db *DB) PauseAllSinks(ctx context.Context) error {
	transaction, err := db.Begin(ctx, "", time.Minute)
	if err != nil {
		return err
	}
	defer transaction.Close()
	pauseAllSinks(unwrapTx(transaction))
	return transaction.Commit(ctx)
}

// pauseAllSinks pauses the sinks of every app, and releases their leases.
func pauseAllSinks(t *tx) {
	t.queueGORM(sinks.rank, func(db *gorm.DB) error { return db.Exec("UPDATE sinks SET paused = true, leased_until_ms = 0").Error })
}

func (Sinks) PollSinks(b ports.Batch, into *[]sink.PollState) {
	sinkPollStates.loadAll(b, sinkPollStates.newUnscopedQuery(b).Where("NOT paused"), into)
}

func (Sinks) LeaseSink(b ports.Batch, id uuid.UUID, lease sink.Lease, now, dueBy domain.Millis, acquired *bool) {
	unwrapTx(b).queueQuery(sinks.rank, `UPDATE sinks SET lease_id = $3, leased_until_ms = $4
		WHERE app_code = $1 AND sink_id = $2 AND NOT paused AND leased_until_ms <= $5 AND retry_at_ms <= $6 RETURNING true`,
		scanInto(acquired), id.String(), lease.LeaseID.String(), int64(lease.LeasedUntilMs), int64(now), int64(dueBy))
}

func (Sinks) AdvanceSink(b ports.Batch, s sink.Sink, isLeaseHeld *bool) {
	unwrapTx(b).queueQuery(sinks.rank, `UPDATE sinks
		SET leased_until_ms = $4, cursor_seq = $5, failures = $6, retry_at_ms = $7, last_error = $8, last_error_at_ms = $9, dropped = $10,
			last_event_rejected = $11
		WHERE app_code = $1 AND sink_id = $2 AND lease_id = $3 RETURNING true`,
		scanInto(isLeaseHeld), s.SinkID.String(), s.LeaseID.String(),
		int64(s.LeasedUntilMs), s.CursorSeq, s.Failures, int64(s.RetryAtMs), s.LastError, (*int64)(s.LastErrorAtMs), s.Dropped, s.LastEventRejected)
}

func (Sinks) SaveParkedEvents(b ports.Batch, parked []sink.ParkedEvent) {
	parkedEvents.upsert(b, parked...)
}

func (Sinks) ListParkedEvents(b ports.Batch, id uuid.UUID, page paging.PageRequest, into *paging.Page[sink.ParkedEvent]) {
	parkedEvents.loadPage(b, parkedEvents.newQueryWhere(b, "sink_id = ?", id.String()), parkedOrder, page, into)
}

func (Sinks) LoadQueued(b ports.Batch, id uuid.UUID, limit int, into *[]sink.ParkedEvent) {
	parkedEvents.loadAll(b, parkedEvents.newQueryWhere(b, "sink_id = ? AND queued", id.String()).Order("seq").Limit(limit), into)
}

func (Sinks) LoadDueParkedEvents(b ports.Batch, id uuid.UUID, now domain.Millis, limit int, into *[]sink.ParkedEvent) {
	parkedEvents.loadAll(b, parkedEvents.newQueryWhere(b, "sink_id = ? AND retry_at_ms <= ?", id.String(), int64(now)).Order("retry_at_ms, seq").Limit(limit), into)
}

const parkedInSeqs = " WHERE app_code = $1 AND sink_id = $2 AND seq BETWEEN $3 AND $4 RETURNING 1"

func (Sinks) QueueParkedEvents(b ports.Batch, id uuid.UUID, seqs sink.SeqRange, count *int) {
	unwrapTx(b).queueQuery(parkedEvents.rank, "UPDATE sink_parked_events SET queued = true"+parkedInSeqs, countInto(count), id.String(), seqs.First, seqs.Last)
}

func (Sinks) RemoveParkedEvents(b ports.Batch, id uuid.UUID, seqs sink.SeqRange, count *int) {
	unwrapTx(b).queueQuery(parkedEvents.rank, "DELETE FROM sink_parked_events"+parkedInSeqs, countInto(count), id.String(), seqs.First, seqs.Last)
}
