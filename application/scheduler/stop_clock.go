package scheduler

import (
	"context"

	"perkwallet/domain"
	"perkwallet/ports"
)

// TestClock lets staging stop this instance's business clock.
type TestClock struct {
	// Clock is nil unless the process was started with the test clock on.
	Clock ports.StoppableClock
}

// Instant is a time to stop the clock at.
type Instant struct {
	NowMs domain.Millis `json:"now_ms" maximum:"253402300799999" doc:"No later than the year 9999."`
}

// IsEnabled reports whether the clock can be stopped.
func (s *TestClock) IsEnabled() bool { return s.Clock != nil }

// StopClock freezes the clock at at.NowMs until the next call.
func (s *TestClock) StopClock(_ context.Context, _ domain.RequestContext, at Instant) (Instant, error) {
	s.Clock.StopAt(at.NowMs)
	return at, nil
}
