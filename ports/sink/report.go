package sink

import (
	"uuid"

	"perkwallet/domain"
)

// Status summarizes a sink's health.
type Status string

// The statuses.
const (
	Active   Status = "active"
	Retrying Status = "retrying"
	Failing  Status = "failing"
	Paused   Status = "paused"
	Disabled Status = "disabled"
)

// Report is what operators see of a sink. It holds no secret.
type Report struct {
	SinkID uuid.UUID `json:"sink_id"`
	Target
	Status Status `json:"status" enum:"active,retrying,failing,paused,disabled" doc:"retrying: a delivery failed, and a retry is scheduled. failing: the receiver rejected events, and no retry is scheduled. disabled: the sink fell behind the events that are kept, and must be made anew."`
	Lag    int64  `json:"lag" doc:"Events of any type after its cursor."`
	LagMs  int64  `json:"lag_ms" doc:"The age of the oldest of them."`
	Parked int    `json:"parked"`
	Progress
	CreatedAtMs domain.Millis `json:"created_at_ms"`
}

// ToReport describes the sink at now, with its URLs redacted for role.
func (s State) ToReport(now domain.Millis, role domain.Role) Report {
	report := Report{
		SinkID: s.SinkID, Target: s.Target.RedactFor(role), Status: s.computeStatus(), Lag: s.LastSeq - s.CursorSeq, Parked: s.Parked,
		Progress: s.Progress, CreatedAtMs: s.CreatedAtMs,
	}
	if s.NextOccurredAtMs != nil {
		report.LagMs = int64(max(0, now-*s.NextOccurredAtMs))
	}
	return report
}

func (s State) computeStatus() Status {
	switch {
	case s.IsDisabledAt(s.CursorSeq):
		return Disabled
	case s.Paused:
		return Paused
	case s.Failures > 0 || s.HasDueParkedEvents(domain.MaxSafeInteger):
		return Retrying
	// A rejected IM notice is obsolete once it expires, so only the latest outcome counts there.
	case s.Parked > 0 && (s.LastEventRejected || !s.Target.HasExpiringEvents()):
		return Failing
	}
	return Active
}

// CanResend reports whether queueing the sink's parked events would deliver them now.
func (r Report) CanResend() bool {
	return r.Parked > 0 && r.Status != Paused && r.Status != Disabled && !r.HasExpiringEvents()
}
