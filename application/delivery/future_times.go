package delivery

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

// A clock that was fast and has been corrected leaves lease and retry times in the future. A time that
// a correct clock could not have written is invalid, and counts as already past.

// maxParkedRetryDelay exceeds the longest delay of sink.Sink.Park's schedule, including its jitter.
const maxParkedRetryDelay = domain.Millis(2 * domain.OneDay)

func isLeaseInvalid(leasedUntil, now domain.Millis) bool {
	return leasedUntil > now+domain.Millis(leaseTTL)+pipeline.MaxClockSkew
}

func isBackoffInvalid(retryAt domain.Millis, failedAt *domain.Millis, now domain.Millis) bool {
	latest := now + pipeline.MaxClockSkew
	return retryAt > now && domain.ValueOrZero(failedAt) > latest || retryAt > latest+domain.Millis(sink.MaxRetryAfter.Milliseconds())
}

func isParkedRetryInvalid(backlog sink.Backlog, now domain.Millis) bool {
	return domain.ValueOrZero(backlog.ParkedRetryAtMs) > now+maxParkedRetryDelay
}

// clearInvalidTimes returns state with its invalid times set to 0.
func clearInvalidTimes(state sink.PollState, now domain.Millis) sink.PollState {
	if isLeaseInvalid(state.LeasedUntilMs, now) {
		state.LeasedUntilMs = 0
	}
	if isBackoffInvalid(state.RetryAtMs, state.LastErrorAtMs, now) {
		state.RetryAtMs = 0
	}
	if isParkedRetryInvalid(state.Backlog, now) {
		state.ParkedRetryAtMs = new(domain.Millis)
	}
	return state
}

// resetInvalidTimes ends the stored sink's lease and backoff if they are invalid, and reports whether it
// changed either. AdvanceSink compares the lease id, so it cannot end a lease that was acquired meanwhile.
func (s *Service) resetInvalidTimes(ctx context.Context, tx ports.Tx, id uuid.UUID) (isReset bool, err error) {
	var state sink.State
	s.sinks.store.LoadSink(tx, id, &state)
	if err := tx.Flush(ctx); err != nil {
		return false, err
	}
	now := s.GetDatabaseTime()
	if isLeaseInvalid(state.LeasedUntilMs, now) {
		state.LeasedUntilMs, isReset = 0, true
		s.sinks.store.AdvanceSink(tx, state.Sink, new(bool))
	}
	if isBackoffInvalid(state.RetryAtMs, state.LastErrorAtMs, now) {
		isReset = true
		s.sinks.store.ClearBackoff(tx, id)
	}
	return isReset, tx.Flush(ctx)
}
