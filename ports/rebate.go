package ports

import (
	"perkwallet/domain"
	"perkwallet/domain/rebate"
	"perkwallet/ports/paging"
)

// RebateStore persists daily rebates and the runs that issue them.
type RebateStore interface {
	LoadRebates(b Batch, keys []domain.RowKey[domain.Day], found func(rebate.Rebate))
	SaveRebates(b Batch, rebates []rebate.Rebate)
	ListRebates(b Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[rebate.Rebate])
	// DeleteUnclaimedRebates deletes the user's unclaimed rebates of firstDay and later days.
	DeleteUnclaimedRebates(b Batch, user domain.UserID, firstDay domain.Day)
	// LoadLastRunDay reads the latest day that has a run, valid or not, or 0 if there is none.
	LoadLastRunDay(b Batch, into *domain.Day)
	// LoadLastRun reads the latest valid run of a day no later than until.
	LoadLastRun(b Batch, until domain.Day, found func(rebate.Run))
	// LoadLastFinishedDays reads, in one statement, the day of the latest run up to today of every app whose
	// program is active. An unfinished run counts as the day before it, and no run as yesterday.
	LoadLastFinishedDays(b Batch, today domain.Day, found func(domain.AppCode, domain.Day))
	// AddRun stores a run for a day that has no valid one.
	AddRun(b Batch, run rebate.Run)
	// InvalidateRuns marks the runs of firstDay and later days as invalid.
	InvalidateRuns(b Batch, firstDay domain.Day)
	// AdvanceRun stores a run's progress, unless another runner has stored more progress.
	AdvanceRun(b Batch, run rebate.Run)
}
