package applicationtest

import (
	"cmp"
	"slices"
	"uuid"

	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/rebate"
	"perkwallet/domain/vip"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// stubInventoryStore stubs decorations and their slots. ListEntitlements omits cards.
func (f *Fixture) stubInventoryStore() {
	decorations := pipelinetest.NewRowTable[uuid.UUID, backpack.Entitlement](f.Harness)
	slots := pipelinetest.NewRowTable[backpack.ResourceType, backpack.Slot](f.Harness)
	f.Tables.Decorations, f.Tables.Slots = decorations, slots
	store := f.Mocks.BackpackStore.EXPECT()
	f.Stub(store.LoadDecorations, decorations.LoadAll)
	f.Stub(store.SaveDecorations, decorations.Save)
	f.Stub(store.LoadSlots, slots.LoadAll)
	f.Stub(store.SaveSlots, slots.Save)
	f.Stub(store.ListEntitlements, func(b ports.Batch, user domain.UserID, filter backpack.Filter, page paging.PageRequest, into *paging.Page[backpack.ListedEntitlement]) {
		decorations.Find(b, func(e backpack.Entitlement) bool {
			return e.UserID == user && e.ResourceType == cmp.Or(filter.ResourceType, e.ResourceType) &&
				(filter.ActiveAt == nil || e.IsActive(*filter.ActiveAt) || len(e.QueuedPeriods) > 0)
		}, func(e backpack.Entitlement) {
			appendUpTo(&into.Items, page.Limit)(backpack.ListedEntitlement{Entitlement: e, IsEquipped: e.IsEquippedIn(slots.Get(user, e.ResourceType))})
		})
	})
}

// stubMembershipStores stubs memberships with their history, orders, settings, cards and managers.
func (f *Fixture) stubMembershipStores() {
	memberships, changes := pipelinetest.NewUserTable[vip.Membership](f.Harness), pipelinetest.NewTable[vip.Change](f.Harness, nil)
	store := f.Mocks.MembershipStore.EXPECT()
	f.Stub(store.LoadMemberships, memberships.Load)
	f.Stub(store.SaveMemberships, memberships.Save)
	f.Stub(store.ScanMemberships, func(b ports.Batch, after domain.UserID, limit int, into *[]vip.Membership) {
		memberships.Read(b, func(rows []vip.Membership) {
			rows = slices.DeleteFunc(rows, func(m vip.Membership) bool { return m.UserID <= after })
			slices.SortFunc(rows, func(a, b vip.Membership) int { return cmp.Compare(a.UserID, b.UserID) })
			*into = rows[:min(limit, len(rows))]
		})
	})
	f.Stub(store.AddChanges, changes.Add)
	f.Stub(store.ListChanges, func(b ports.Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[vip.Change]) {
		changes.ListMatching(b, func(c vip.Change) bool { return c.UserID == user }, page, into)
	})
	f.Stub(store.LoadChangesAt, func(b ports.Batch, instants []domain.RowKey[domain.Millis], found func(vip.Change)) {
		changes.Read(b, func(rows []vip.Change) {
			slices.Reverse(rows)
			for _, instant := range instants {
				if i := slices.IndexFunc(rows, func(c vip.Change) bool { return c.UserID == instant.User && c.CreatedAtMs <= instant.Key }); i >= 0 {
					found(rows[i])
				}
			}
		})
	})

	orders := pipelinetest.NewRowTable[uuid.UUID, vip.Order](f.Harness)
	f.Stub(f.Mocks.OrderStore.EXPECT().LoadOrders, orders.Load)
	f.Stub(f.Mocks.OrderStore.EXPECT().SaveOrders, orders.Save)
	f.Stub(f.Mocks.OrderStore.EXPECT().ListOrders, orders.ListForUser)

	settings := pipelinetest.NewUserTable[vip.Settings](f.Harness)
	f.Stub(f.Mocks.SettingsStore.EXPECT().LoadSettings, settings.Load)
	f.Stub(f.Mocks.SettingsStore.EXPECT().SaveSettings, settings.Save)

	f.Tables.Memberships, f.Tables.MembershipChanges, f.Tables.Orders, f.Tables.VipSettings = memberships, changes, orders, settings
	f.stubCardStore()
	f.stubManagerStore()
}

func (f *Fixture) stubCardStore() {
	cards, slots := pipelinetest.NewRowTable[uuid.UUID, vip.Card](f.Harness), pipelinetest.NewUserTable[vip.CardSlot](f.Harness)
	f.Tables.Cards, f.Tables.CardSlots = cards, slots
	store := f.Mocks.CardStore.EXPECT()
	f.Stub(store.LoadCards, cards.Load)
	f.Stub(store.SaveCards, cards.Save)
	f.Stub(store.SaveCardSlots, slots.Save)
	f.Stub(store.LoadCardSlots, func(b ports.Batch, users []domain.UserID, found func(vip.CardSlot)) {
		slots.Load(b, users, func(slot vip.CardSlot) {
			if slot.Card != nil {
				found(vip.CardSlot{UserID: slot.UserID, Card: new(cards.Get(slot.UserID, slot.GetCardID()))})
			}
		})
	})
}

func (f *Fixture) stubManagerStore() {
	managers, store := pipelinetest.NewTable(f.Harness, func(m vip.Manager) any { return m.UserID }), f.Mocks.ManagerStore.EXPECT()
	f.Tables.Managers = managers
	f.Stub(store.LoadManagers, func(b ports.Batch, found func(vip.Manager)) { managers.Find(b, matchAll, found) })
	f.Stub(store.ListManagers, managers.List)
	f.Stub(store.SaveManager, managers.SaveRow)
	f.Stub(store.RemoveManager, func(b ports.Batch, user domain.UserID) {
		managers.Delete(b, func(m vip.Manager) bool { return m.UserID == user })
	})
}

// stubRebateStore stubs every method but LoadLastFinishedDays.
func (f *Fixture) stubRebateStore() {
	rebates := pipelinetest.NewRowTable[domain.Day, rebate.Rebate](f.Harness)
	runs := pipelinetest.NewTable(f.Harness, func(run rebate.Run) any { return run.Day })
	f.Tables.Rebates, f.Tables.RebateRuns = rebates, runs
	store := f.Mocks.RebateStore.EXPECT()
	f.Stub(store.LoadRebates, rebates.Load)
	f.Stub(store.SaveRebates, rebates.Save)
	f.Stub(store.ListRebates, rebates.ListForUser)
	f.Stub(store.DeleteUnclaimedRebates, func(b ports.Batch, user domain.UserID, firstDay domain.Day) {
		rebates.Delete(b, func(r rebate.Rebate) bool { return r.UserID == user && r.Day >= firstDay && r.ClaimedAtMs == nil })
	})
	runDays := pipelinetest.NewTable[domain.Day](f.Harness, nil)
	f.Stub(store.AddRun, func(b ports.Batch, run rebate.Run) {
		runs.Add(b, []rebate.Run{run})
		runDays.SaveRow(b, run.Day)
	})
	f.Stub(store.LoadLastRunDay, func(b ports.Batch, into *domain.Day) {
		runDays.Read(b, func(days []domain.Day) { *into = slices.Max(append(days, 0)) })
	})
	f.Stub(store.AdvanceRun, runs.SaveRow)
	f.Stub(store.InvalidateRuns, func(b ports.Batch, firstDay domain.Day) {
		runs.Delete(b, func(run rebate.Run) bool { return run.Day >= firstDay })
	})
	f.Stub(store.LoadLastRun, func(b ports.Batch, until domain.Day, found func(rebate.Run)) {
		runs.Read(b, func(rows []rebate.Run) {
			if rows = slices.DeleteFunc(rows, func(run rebate.Run) bool { return run.Day > until }); len(rows) > 0 {
				found(slices.MaxFunc(rows, func(a, b rebate.Run) int { return cmp.Compare(a.Day, b.Day) }))
			}
		})
	})
}
