package rebate

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/vip"
)

// Run is an app's issuing of one day's rebates. Its amounts are fixed when it is made.
type Run struct {
	Day           domain.Day
	ConfigVersion int64
	Amounts       map[int]domain.Amount // by level
	// LastUserID is the run's cursor: members are processed in order of id.
	LastUserID   domain.UserID
	CreatedAtMs  domain.Millis
	FinishedAtMs *domain.Millis
}

// NewRun takes the snapshot for the day that now is in.
func NewRun(config vip.Config, now domain.Millis) Run {
	return Run{Day: now.Day(), ConfigVersion: config.Program.ConfigVersion, Amounts: config.GetRebateAmounts(), CreatedAtMs: now}
}

// IssueRebate returns the rebate of a user who had schedule at midnight, if that earns one.
// random is a fresh version 7 UUID.
func (r Run) IssueRebate(user domain.UserID, schedule vip.Schedule, random uuid.UUID) (Rebate, bool) {
	term := schedule.At(r.Day.Start())
	amount := r.Amounts[term.Level]
	issued := Rebate{UserID: user, RebateID: deriveID(r.Day, random), Day: r.Day, Level: term.Level, CoinAmount: amount}
	return issued, amount > 0 && term.IsActiveAt(r.Day.Start())
}

// Advance moves the cursor past members, and finishes the run if isLastPage.
func (r Run) Advance(members []vip.Membership, isLastPage bool, now domain.Millis) Run {
	if len(members) > 0 {
		r.LastUserID = members[len(members)-1].UserID
	}
	if isLastPage {
		r.FinishedAtMs = &now
	}
	return r
}

// RunSummary is an app's latest runs.
type RunSummary struct {
	// LastValid is the latest run that has not been invalidated.
	LastValid Run
	// LastDay also counts invalidated runs, whose rebates are still stored.
	LastDay domain.Day
}

// IsRevoked reports whether an invalidated run issued the unclaimed rebate, and no valid run gives the same amount.
func (s RunSummary) IsRevoked(r Rebate) bool {
	switch {
	case r.ClaimedAtMs != nil:
		return false
	case r.Day == s.LastValid.Day:
		return r.CoinAmount != s.LastValid.Amounts[r.Level]
	}
	return s.LastValid.Day < r.Day && r.Day <= s.LastDay
}

// Floor is the earliest time that a membership change can be stamped with. A run reads who was a
// member at its midnight, so once it is made no change may be dated at or before that midnight
// by a clock that is a few seconds behind. A floor further ahead of the clock is ignored.
type Floor domain.Millis

// GetFloor returns the floor that the run leaves.
func (r Run) GetFloor() Floor { return Floor(r.Day.Start() + 1) }

// WrittenAt makes the floor a lower bound on the time of any command that reads it.
func (f Floor) WrittenAt() domain.Millis { return domain.Millis(f) }
