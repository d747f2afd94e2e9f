package applicationtest

import (
	"cmp"
	"slices"
	"sync/atomic"

	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/audit"
	"perkwallet/domain/backpack"
	"perkwallet/domain/chat"
	"perkwallet/domain/event"
	"perkwallet/domain/profile"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// stubAppStores stubs apps, profiles, events and the audit log.
func (f *Fixture) stubAppStores() {
	apps, appStore := pipelinetest.NewTable(f.Harness, func(a app.App) any { return a.Code }), f.Mocks.AppStore.EXPECT()
	f.Stub(appStore.LockAllApps, func(ports.Batch) {})
	f.Stub(appStore.SaveApp, apps.SaveRow)
	f.Stub(appStore.ListApps, apps.List)
	f.Stub(appStore.LoadApp, func(b ports.Batch, into *app.App) {
		apps.Find(b, func(a app.App) bool { return a.Code == b.App() }, func(a app.App) { *into = a })
	})
	f.Stub(appStore.LoadApps, func(b ports.Batch, into *[]app.App) {
		apps.Read(b, func(rows []app.App) {
			*into = slices.SortedFunc(slices.Values(rows), func(a, b app.App) int { return cmp.Compare(a.Code, b.Code) })
		})
	})

	profiles := pipelinetest.NewUserTable[profile.Profile](f.Harness)
	f.Stub(f.Mocks.ProfileStore.EXPECT().LoadProfiles, profiles.Load)
	f.Stub(f.Mocks.ProfileStore.EXPECT().SaveProfiles, func(b ports.Batch, saved []profile.Profile) {
		profiles.Save(b, saved)
		for _, row := range saved {
			user := ports.UserLock{User: row.UserID, Status: domain.UserRegistered}
			if row.DeletedAt != nil {
				user.Status = domain.UserDeleted
			}
			f.UserStatuses.SaveRow(b, user)
		}
	})

	records := pipelinetest.NewTable[audit.Record](f.Harness, nil)
	f.Stub(f.Mocks.AuditStore.EXPECT().AddRecords, records.Add)
	f.Stub(f.Mocks.AuditStore.EXPECT().ListRecords, records.List)

	f.Tables.Apps, f.Tables.Profiles, f.Tables.AuditRecords = apps, profiles, records
	f.stubEventStore()
}

// stubEventStore keeps pruned events in the table, so that seq is always the row's index plus 1.
func (f *Fixture) stubEventStore() {
	events, store := pipelinetest.NewTable[event.Event](f.Harness, nil), f.Mocks.EventStore.EXPECT()
	prunedSeq := pipelinetest.NewTable(f.Harness, getSingletonKey[int64])
	f.Tables.Events = events
	f.Stub(store.AddEvents, func(b ports.Batch, added []event.Event) {
		events.Update(b, func(rows []event.Event) []event.Event {
			for _, e := range added {
				e.Seq = int64(len(rows) + 1)
				rows = append(rows, e)
			}
			return rows
		})
	})
	f.Stub(store.PruneEvents, func(b ports.Batch, through int64) { prunedSeq.SaveRow(b, max(through, prunedSeq.Get(nil))) })
	f.Stub(store.LoadSeqRange, func(b ports.Batch, into *event.SeqRange) {
		events.Read(b, func(rows []event.Event) {
			*into = event.SeqRange{PrunedSeq: prunedSeq.Get(nil), LastSeq: int64(len(rows))}
		})
	})
	scanEvents := func(b ports.Batch, scan event.Scan, into *[]event.Event) {
		events.Find(b, func(e event.Event) bool {
			return e.Seq > max(scan.After, prunedSeq.Get(nil)) && e.Seq <= scan.GetUpperBound() && (len(scan.Types) == 0 || slices.Contains(scan.Types, e.Type))
		}, appendUpTo(into, scan.Limit))
	}
	f.Stub(store.ScanEvents, scanEvents)
	f.Stub(store.LoadEvents, func(b ports.Batch, after int64, limit int, into *[]event.Event) {
		scanEvents(b, event.Scan{After: after, Limit: limit}, into)
	})
}

// stubCatalogStores stubs the program, the resource library and the model prices.
func (f *Fixture) stubCatalogStores() {
	configs := pipelinetest.NewTable(f.Harness, getSingletonKey[vip.Config])
	f.Stub(f.Mocks.ProgramStore.EXPECT().SaveConfig, configs.SaveRow)
	f.Stub(f.Mocks.ProgramStore.EXPECT().LoadConfig, func(b ports.Batch, into *vip.Config) {
		configs.Find(b, matchAll, func(c vip.Config) { *into = vip.Config{Program: c.Program, Levels: slices.Clone(c.Levels)} })
	})

	prices := pipelinetest.NewTable(f.Harness, getSingletonKey[chat.PriceTable])
	f.Stub(f.Mocks.PriceStore.EXPECT().ReplacePrices, prices.SaveRow)
	f.Stub(f.Mocks.PriceStore.EXPECT().LoadPrices, func(b ports.Batch, into *chat.PriceTable) {
		prices.Find(b, matchAll, func(table chat.PriceTable) { *into = table })
	})

	resources := pipelinetest.NewTable(f.Harness, func(r backpack.Resource) any { return r.ResourceID })
	groups := pipelinetest.NewTable(f.Harness, func(g backpack.Group) any { return g.ResourceGroupID })
	library := f.Mocks.LibraryStore.EXPECT()
	var lastID atomic.Int64
	f.Stub(library.AllocateID, func(_ ports.Batch, into *int64) { *into = lastID.Add(1) })
	f.Stub(library.SaveResource, resources.SaveRow)
	f.Stub(library.AddGroup, groups.SaveRow)
	f.Stub(library.ListResources, resources.List)
	f.Stub(library.ListGroups, groups.List)
	f.Stub(library.LoadLibrary, func(b ports.Batch, into *backpack.Library) {
		*into = backpack.Library{Resources: map[backpack.ResourceID]backpack.Resource{}, Groups: map[backpack.GroupID]backpack.Group{}}
		resources.Find(b, matchAll, func(r backpack.Resource) { into.Resources[r.ResourceID] = r })
		groups.Find(b, matchAll, func(g backpack.Group) { into.Groups[g.ResourceGroupID] = g })
	})
	f.Tables.VipConfigs, f.Tables.PriceTables, f.Tables.Resources, f.Tables.Groups = configs, prices, resources, groups
}
