// Package clock implements ports.StoppableClock.
package clock

import (
	"sync/atomic"
	"time"

	"perkwallet/domain"
)

// Clock overrides the database's time once it is stopped. The zero value is ready for use.
type Clock struct {
	stoppedTime atomic.Pointer[domain.Millis]
}

// GetStoppedTime implements ports.Clock.
func (c *Clock) GetStoppedTime() (now domain.Millis, stopped bool) {
	if at := c.stoppedTime.Load(); at != nil {
		return *at, true
	}
	return 0, false
}

// Now returns the stopped time, or else the system's. Use cases call Pipeline.Now instead.
func (c *Clock) Now() domain.Millis {
	if now, stopped := c.GetStoppedTime(); stopped {
		return now
	}
	return domain.Millis(time.Now().UnixMilli())
}

// StopAt implements ports.StoppableClock.
func (c *Clock) StopAt(now domain.Millis) { c.stoppedTime.Store(&now) }
