package vip

import "perkwallet/domain"

// Extension is the schedule after a purchase or grant, with the paid time that it forfeits.
type Extension struct {
	Schedule
	ForfeitedMs domain.Millis
}

// ApplyGrant applies the purchase rules to time that the user does not pay for. Only a user's own purchase
// may discard their time, so Replace acts as Pause. A zero duration means the level's own.
func (c *Catalog) ApplyGrant(current Schedule, level int, duration domain.Duration, now domain.Millis) (Extension, error) {
	policy := c.Program.UpgradeExpiryPolicy
	if policy == Replace {
		policy = Pause
	}
	return c.extendSchedule(current, policy, level, duration, now)
}

// extendSchedule adds duration at a level on sale to a schedule. After expiry, any level starts a new term. The
// policies touch only the running term, and the queue moves to follow it.
//
//	the same level                 the duration is added to the expiry
//	a higher level, KeepRemaining  the duration is added to the expiry, and all of it is at that level
//	a higher level, Replace        it starts now, and the time left is forfeited
//	a higher level, Pause          it starts now, and the time left resumes after it
//	a lower level                  rejected
func (c *Catalog) extendSchedule(current Schedule, policy UpgradePolicy, level int, duration domain.Duration, now domain.Millis) (Extension, error) {
	offer, err := c.GetOffer(level)
	if err != nil {
		return Extension{}, err
	}
	if duration == 0 {
		duration = offer.DurationMs
	}
	var next Extension
	current = current.At(now)
	running, from, start := Term{Level: level, StartedAtMs: now, Origin: c.Program.GetOrigin()}, now, current.WithRunningTerm
	switch {
	case !current.IsActiveAt(now):
	case level < current.Level:
		return Extension{}, ErrDowngradeRejected.WithMessagef("level %d is active, and level %d is lower", current.Level, level)
	case level == current.Level:
		running.StartedAtMs, from = current.StartedAtMs, current.ExpiresAtMs
	case policy == KeepRemaining:
		from = current.ExpiresAtMs
	case policy == Replace:
		next.ForfeitedMs = current.ExpiresAtMs - now
	default:
		start = current.PauseFor
	}
	if running.ExpiresAtMs, err = from.Add(duration); err != nil {
		return Extension{}, err
	}
	next.Schedule, err = start(running)
	return next, err
}
