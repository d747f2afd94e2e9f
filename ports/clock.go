package ports

import "perkwallet/domain"

// Clock overrides business time, which is otherwise Database.Now. Timeouts, token expiry and signatures
// keep real time instead.
type Clock interface {
	// GetStoppedTime returns the instant at which the clock is stopped, if it is.
	GetStoppedTime() (now domain.Millis, stopped bool)
}

// StoppableClock is a Clock that staging can hold at an instant.
type StoppableClock interface {
	Clock
	StopAt(now domain.Millis)
}
