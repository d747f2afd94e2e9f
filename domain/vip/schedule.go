package vip

import (
	"cmp"
	"slices"

	"perkwallet/domain"
)

// Schedule is a user's terms from now on: the one that runs, and those that follow it with no gap.
// Queued has at most one term for each level, highest level first.
//
// It is a value that no method changes. A stored schedule is as of its last change, so read it
// through At: no job has to run for one term to follow another.
type Schedule struct {
	Term
	Queued []QueuedTerm `json:"queued" doc:"The terms that follow, highest level first."`
}

// QueuedTerm is time at a level that starts when the terms before it end.
type QueuedTerm struct {
	Level       int           `json:"level"`
	StartsAtMs  domain.Millis `json:"starts_at_ms"`
	ExpiresAtMs domain.Millis `json:"expires_at_ms"`
	Origin
}

func (q QueuedTerm) getDuration() domain.Duration {
	return domain.Duration(q.ExpiresAtMs - q.StartsAtMs)
}

// At returns the schedule without the terms that have ended by now. After the last one it is that
// term, expired.
func (s Schedule) At(now domain.Millis) Schedule {
	for len(s.Queued) > 0 && s.Queued[0].StartsAtMs <= now {
		next := s.Queued[0]
		s = Schedule{Term: Term{Level: next.Level, StartedAtMs: next.StartsAtMs, ExpiresAtMs: next.ExpiresAtMs, Origin: next.Origin}, Queued: s.Queued[1:]}
	}
	return s
}

// WithRunningTerm replaces the running term, and moves the queue to follow the new one.
func (s Schedule) WithRunningTerm(running Term) (Schedule, error) {
	next, start := Schedule{Term: running, Queued: slices.Clone(s.Queued)}, running.ExpiresAtMs
	for i, queued := range s.Queued {
		end, err := start.Add(queued.getDuration())
		if err != nil {
			return Schedule{}, err
		}
		next.Queued[i].StartsAtMs, next.Queued[i].ExpiresAtMs, start = start, end, end
	}
	return next, nil
}

// PauseFor starts running now, and queues the time that the current term has left.
func (s Schedule) PauseFor(running Term) (Schedule, error) {
	remainder := QueuedTerm{Level: s.Level, StartsAtMs: running.StartedAtMs, ExpiresAtMs: s.ExpiresAtMs, Origin: s.Origin}
	return s.enqueueTerm(remainder).WithRunningTerm(running)
}

// enqueueTerm adds a term's duration to the queue. WithRunningTerm must then set the queue's times.
func (s Schedule) enqueueTerm(term QueuedTerm) Schedule {
	s.Queued = slices.Clone(s.Queued)
	index, found := slices.BinarySearchFunc(s.Queued, term.Level, func(q QueuedTerm, level int) int { return cmp.Compare(level, q.Level) })
	if found {
		s.Queued[index].ExpiresAtMs += domain.Millis(term.getDuration())
	} else {
		s.Queued = slices.Insert(s.Queued, index, term)
	}
	return s
}
