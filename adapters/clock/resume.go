package clock

// Resume reverts to the system time.
func (c *Clock) Resume() { c.stoppedTime.Store(nil) }
