// Package rebates issues and pays the daily coin rebate.
//
// The invariants:
//
//   - A user has at most one rebate for each UTC day. It is paid at most once, and only during that day.
//   - Its level is that of the user's membership at the day's midnight, and its amount is fixed by the day's run.
//   - A run is idempotent and resumable, so concurrent runners and crashes issue nothing twice.
package rebates

import (
	"perkwallet/application/catalog"
	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/rebate"
	"perkwallet/ports"
)

// Service is the daily coin rebate.
type Service struct {
	pipeline        *pipeline.Pipeline
	store           ports.RebateStore
	membershipStore ports.MembershipStore
	rebates         *pipeline.RowTable[domain.Day, rebate.Rebate]
	// lastRun is declared by every command that changes a membership.
	lastRun *pipeline.ConfigCache[lastRun]
	// runs is declared by claims and reads. Unlike lastRun, it does not raise their time.
	runs *pipeline.ConfigCache[rebate.RunSummary]
	// changesBeforeRun has the user and time of membership changes that a stored run could not take into account.
	changesBeforeRun *pipeline.WriteQueue[domain.RowKey[domain.Millis]]
	catalog          *catalog.Service
	coins            *wallet.Coins
	outbox           *outbox.Outbox
}

// New returns the service.
func New(p *pipeline.Pipeline, store ports.RebateStore, members ports.MembershipStore, catalog *catalog.Service, coins *wallet.Coins, events *outbox.Outbox) *Service {
	return &Service{
		pipeline: p, store: store, membershipStore: members, catalog: catalog, coins: coins, outbox: events,
		rebates:          &pipeline.RowTable[domain.Day, rebate.Rebate]{Load: store.LoadRebates, Save: store.SaveRebates},
		lastRun:          newRunCache(store, newLastRun),
		runs:             newRunCache(store, func(runs rebate.RunSummary) rebate.RunSummary { return runs }),
		changesBeforeRun: newInvalidationQueue(store),
	}
}
