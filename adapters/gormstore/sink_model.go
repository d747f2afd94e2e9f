package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports/sink"
)

type sinkModel struct {
	SinkID            uuid.UUID      `gorm:"column:sink_id;primaryKey;type:uuid"`
	Target            sink.Target    `gorm:"column:target;type:jsonb;serializer:jsonv2"`
	Secret            string         `gorm:"column:secret;type:text"`
	CreatedAtMs       domain.Millis  `gorm:"column:created_at_ms;type:bigint"`
	Paused            bool           `gorm:"column:paused;type:boolean"`
	CursorSeq         int64          `gorm:"column:cursor_seq;type:bigint"`
	Failures          int            `gorm:"column:failures;type:bigint"`
	RetryAtMs         domain.Millis  `gorm:"column:retry_at_ms;type:bigint"`
	LastError         string         `gorm:"column:last_error;type:text"`
	LastErrorAtMs     *domain.Millis `gorm:"column:last_error_at_ms;type:bigint"`
	Dropped           int64          `gorm:"column:dropped;type:bigint"`
	LastEventRejected bool           `gorm:"column:last_event_rejected;type:boolean"`
	LeaseID           uuid.UUID      `gorm:"column:lease_id;type:uuid"`
	LeasedUntilMs     domain.Millis  `gorm:"column:leased_until_ms;type:bigint"`
}

func (sinkModel) TableName() string { return "sinks" }

func newSinkModel(row sink.Sink) sinkModel {
	return sinkModel{
		SinkID: row.SinkID, Target: row.Target, Secret: row.Secret, CreatedAtMs: row.CreatedAtMs, Paused: row.Paused,
		CursorSeq: row.CursorSeq, Failures: row.Failures, RetryAtMs: row.RetryAtMs, LastError: row.LastError,
		LastErrorAtMs: row.LastErrorAtMs, Dropped: row.Dropped, LastEventRejected: row.LastEventRejected, LeaseID: row.LeaseID,
		LeasedUntilMs: row.LeasedUntilMs,
	}
}

func (m sinkModel) toDomain() sink.Sink {
	return sink.Sink{
		SinkID: m.SinkID, Target: m.Target, Secret: m.Secret, CreatedAtMs: m.CreatedAtMs, Paused: m.Paused,
		CursorSeq: m.CursorSeq, Failures: m.Failures, RetryAtMs: m.RetryAtMs, LastError: m.LastError,
		LastErrorAtMs: m.LastErrorAtMs, Dropped: m.Dropped, LastEventRejected: m.LastEventRejected, LeaseID: m.LeaseID,
		LeasedUntilMs: m.LeasedUntilMs,
	}
}

type parkedEventModel struct {
	SinkID       uuid.UUID      `gorm:"column:sink_id;primaryKey;type:uuid"`
	Seq          int64          `gorm:"column:seq;primaryKey;type:bigint"`
	EventID      uuid.UUID      `gorm:"column:event_id;type:uuid"`
	Type         event.Type     `gorm:"column:type;type:text"`
	UserID       domain.UserID  `gorm:"column:user_id;type:text"`
	OccurredAtMs domain.Millis  `gorm:"column:occurred_at_ms;type:bigint"`
	Data         domain.JSON    `gorm:"column:data;type:text"`
	Error        string         `gorm:"column:error;type:text"`
	ParkedAtMs   domain.Millis  `gorm:"column:parked_at_ms;type:bigint"`
	Queued       bool           `gorm:"column:queued;type:boolean"`
	Attempts     int            `gorm:"column:attempts;type:bigint"`
	RetryAtMs    *domain.Millis `gorm:"column:retry_at_ms;type:bigint"`
}

func (parkedEventModel) TableName() string { return "sink_parked_events" }

func newParkedEventModel(row sink.ParkedEvent) parkedEventModel {
	return parkedEventModel{
		SinkID: row.SinkID, Seq: row.Seq, EventID: row.EventID, Type: row.Type, UserID: row.UserID,
		OccurredAtMs: row.OccurredAtMs, Data: row.Data, Error: row.Error, ParkedAtMs: row.ParkedAtMs, Queued: row.Queued,
		Attempts: row.Attempts, RetryAtMs: row.RetryAtMs,
	}
}

func (m parkedEventModel) toDomain() sink.ParkedEvent {
	return sink.ParkedEvent{
		SinkID: m.SinkID, Seq: m.Seq, EventID: m.EventID, Type: m.Type, UserID: m.UserID, OccurredAtMs: m.OccurredAtMs,
		Data: m.Data, Error: m.Error, ParkedAtMs: m.ParkedAtMs, Queued: m.Queued, Attempts: m.Attempts, RetryAtMs: m.RetryAtMs,
	}
}

// sinkPollStateModel is a row of sinkStatesSQL without the columns that are costly to compute.
type sinkPollStateModel struct {
	AppCode         domain.AppCode `gorm:"column:app_code;type:text"`
	SinkID          uuid.UUID      `gorm:"column:sink_id;type:uuid"`
	PrunedSeq       int64          `gorm:"column:pruned_seq;type:bigint"`
	LastSeq         int64          `gorm:"column:last_seq;type:bigint"`
	HasQueued       bool           `gorm:"column:has_queued;type:boolean"`
	ParkedRetryAtMs *domain.Millis `gorm:"column:parked_retry_at_ms;type:bigint"`
	CursorSeq       int64          `gorm:"column:cursor_seq;type:bigint"`
	RetryAtMs       domain.Millis  `gorm:"column:retry_at_ms;type:bigint"`
	LastErrorAtMs   *domain.Millis `gorm:"column:last_error_at_ms;type:bigint"`
	LeasedUntilMs   domain.Millis  `gorm:"column:leased_until_ms;type:bigint"`
}

func (sinkPollStateModel) TableName() string { return "sinks" }

func (m sinkPollStateModel) toDomain() sink.PollState {
	return sink.PollState{
		AppCode: m.AppCode, SinkID: m.SinkID, PrunedSeq: m.PrunedSeq, LastSeq: m.LastSeq, HasQueued: m.HasQueued,
		ParkedRetryAtMs: m.ParkedRetryAtMs, CursorSeq: m.CursorSeq, RetryAtMs: m.RetryAtMs, LastErrorAtMs: m.LastErrorAtMs,
		LeasedUntilMs: m.LeasedUntilMs,
	}
}

// sinkStateModel is a row of sinkStatesSQL.
type sinkStateModel struct {
	AppCode          domain.AppCode `gorm:"column:app_code;type:text"`
	Sink             sinkModel      `gorm:"embedded"`
	PrunedSeq        int64          `gorm:"column:pruned_seq;type:bigint"`
	LastSeq          int64          `gorm:"column:last_seq;type:bigint"`
	HasQueued        bool           `gorm:"column:has_queued;type:boolean"`
	ParkedRetryAtMs  *domain.Millis `gorm:"column:parked_retry_at_ms;type:bigint"`
	ParkedCount      int            `gorm:"column:parked_count;type:bigint"`
	NextOccurredAtMs *domain.Millis `gorm:"column:next_occurred_at_ms;type:bigint"`
}

func (sinkStateModel) TableName() string { return "sinks" }

func (m sinkStateModel) toDomain() sink.State {
	return sink.State{
		Sink: m.Sink.toDomain(), PrunedSeq: m.PrunedSeq, LastSeq: m.LastSeq, HasQueued: m.HasQueued,
		ParkedRetryAtMs: m.ParkedRetryAtMs, Parked: m.ParkedCount, NextOccurredAtMs: m.NextOccurredAtMs,
	}
}

func (m sinkStateModel) toAppSinkState() sink.AppSinkState {
	return sink.AppSinkState{AppCode: m.AppCode, State: m.toDomain()}
}
