package applicationtest

import (
	"cmp"
	"slices"
	"uuid"

	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// stubWalletStores stubs both assets' accounts and ledgers, holds, and the cost ledger's AddCosts.
func (f *Fixture) stubWalletStores() {
	tables, coinStore, pointStore := &f.Tables, f.Mocks.CoinStore.EXPECT(), f.Mocks.PointStore.EXPECT()
	tables.CoinAccounts = pipelinetest.NewUserTable[ledger.Account](f.Harness)
	tables.CoinEntries = pipelinetest.NewTable[ledger.CoinEntry](f.Harness, nil)
	f.Stub(coinStore.LoadAccounts, tables.CoinAccounts.Load)
	f.Stub(coinStore.SaveAccounts, tables.CoinAccounts.Save)
	f.Stub(coinStore.AddEntries, tables.CoinEntries.Add)
	f.Stub(coinStore.ListEntries, func(b ports.Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[ledger.CoinEntry]) {
		tables.CoinEntries.ListMatching(b, func(e ledger.CoinEntry) bool { return e.UserID == user }, page, into)
	})

	tables.PointAccounts = pipelinetest.NewUserTable[points.Account](f.Harness)
	tables.PointEntries = pipelinetest.NewTable[points.Entry](f.Harness, nil)
	f.Stub(pointStore.LoadAccounts, tables.PointAccounts.Load)
	f.Stub(pointStore.SaveAccounts, tables.PointAccounts.Save)
	f.Stub(pointStore.AddEntries, tables.PointEntries.Add)
	f.Stub(pointStore.ListEntries, func(b ports.Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[points.Entry]) {
		tables.PointEntries.ListMatching(b, func(e points.Entry) bool { return e.UserID == user }, page, into)
	})

	tables.Costs = pipelinetest.NewTable[chat.CostEntry](f.Harness, nil)
	f.Stub(f.Mocks.CostStore.EXPECT().AddCosts, tables.Costs.Add)
	f.stubHoldStore()
}

func (f *Fixture) stubHoldStore() {
	holds, store := pipelinetest.NewRowTable[uuid.UUID, points.Hold](f.Harness), f.Mocks.HoldStore.EXPECT()
	f.Tables.Holds = holds
	f.Stub(store.LoadHolds, holds.Load)
	f.Stub(store.SaveHolds, holds.Save)
	f.Stub(store.LoadDueHolds, func(b ports.Batch, users []domain.UserID, dueBy domain.Millis, found func(points.Hold)) {
		holds.Read(b, func(rows []points.Hold) {
			slices.SortStableFunc(rows, func(a, b points.Hold) int { return cmp.Compare(a.ExpiresAtMs, b.ExpiresAtMs) })
			for _, hold := range rows {
				if hold.IsOverdue(dueBy) && slices.Contains(users, hold.UserID) {
					found(hold)
				}
			}
		})
	})
	f.Stub(store.ScanDueHolds, func(b ports.Batch, after domain.UserID, dueBy domain.Millis, limit int, into *[]points.Hold) {
		holds.Read(b, func(rows []points.Hold) {
			rows = slices.DeleteFunc(rows, func(hold points.Hold) bool { return hold.UserID <= after || !hold.IsOverdue(dueBy) })
			slices.SortStableFunc(rows, func(a, b points.Hold) int { return cmp.Compare(a.UserID, b.UserID) })
			*into = rows[:min(limit, len(rows))]
		})
	})
}
