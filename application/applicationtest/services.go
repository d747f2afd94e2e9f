package applicationtest

import (
	"perkwallet/application/auditlog"
	"perkwallet/application/catalog"
	"perkwallet/application/conversation"
	"perkwallet/application/delivery"
	"perkwallet/application/fulfillment"
	"perkwallet/application/importer"
	"perkwallet/application/inventory"
	"perkwallet/application/membership"
	"perkwallet/application/metering"
	"perkwallet/application/notifications"
	"perkwallet/application/outbox"
	"perkwallet/application/rebates"
	"perkwallet/application/reporting"
	"perkwallet/application/rooms"
	"perkwallet/application/scheduler"
	"perkwallet/application/tenant"
	"perkwallet/application/users"
	"perkwallet/application/wallet"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

// InternalServices are the services that application.Services omits.
type InternalServices struct {
	Outbox      *outbox.Outbox
	Fulfillment *fulfillment.Service
	ChatEraser  *conversation.Eraser
	Delivery    *delivery.Service
	Pruner      *delivery.Pruner
}

// Settings are the services' inputs that are not mocks.
type Settings struct {
	AccessPolicy tenant.AccessPolicy
	// SinkKinds are the kinds that Mocks.Sender serves. The default is webhooks only.
	SinkKinds []sink.Kind
}

// Option changes the default Settings.
type Option func(*Settings)

// wireServices follows bootstrap.ApplicationSet, which is not imported because bootstrap imports every adapter.
func (f *Fixture) wireServices(options []Option) {
	settings, senders := Settings{SinkKinds: []sink.Kind{sink.Webhook}}, ports.Senders{}
	for _, applyOption := range options {
		applyOption(&settings)
	}
	p, m := f.Pipeline, f.Mocks
	for _, kind := range settings.SinkKinds {
		senders[kind] = m.Sender
	}
	f.Outbox = outbox.New(p, m.EventStore)
	auditLog := auditlog.New(p, m.AuditStore)
	f.Audit = auditlog.NewReader(p, m.AuditStore, []auditlog.Redactor{delivery.RedactSinkURLs})

	f.Catalog = catalog.New(p, m.ProgramStore, m.LibraryStore, f.Outbox, auditLog)
	f.Apps = tenant.NewApps(p, m.AppStore, f.Catalog, m.TokenSigner, auditLog)
	f.Keys = tenant.NewKeys(p, m.KeyStore, m.Credentials, auditLog)
	f.Authenticator = tenant.NewAuthenticator(settings.AccessPolicy, f.Apps, f.Keys, m.TokenVerifier, m.RateLimiter)
	f.ConsoleSessions = tenant.NewConsoleSessions(p, m.ConsoleSessionStore, f.Authenticator)
	f.Coins = wallet.NewCoins(p, m.CoinStore, f.Outbox, auditLog)
	f.Points = wallet.NewPoints(p, m.PointStore, m.HoldStore, f.Outbox)

	f.Inventory = inventory.New(p, m.BackpackStore, f.Catalog, auditLog)
	f.Rebates = rebates.New(p, m.RebateStore, m.MembershipStore, f.Catalog, f.Coins, f.Outbox)

	stores := membership.Stores{Memberships: m.MembershipStore, Orders: m.OrderStore, Cards: m.CardStore, Settings: m.SettingsStore}
	f.Memberships = membership.New(p, stores, f.Catalog, f.Inventory, f.Rebates, f.Coins, f.Outbox)
	f.Grants = membership.NewGrants(p, m.ManagerStore, f.Memberships, auditLog)
	f.Corrections = membership.NewCorrections(p, m.MembershipStore, f.Memberships, auditLog)

	f.Prices = metering.NewPrices(p, m.PriceStore, auditLog)
	f.Metering = metering.New(p, m.CostStore, f.Points, f.Prices)
	f.Fulfillment = fulfillment.New(f.Coins, f.Points, f.Grants)

	f.Sessions = conversation.NewSessions(p, m.SessionStore, m.MessageStore)
	f.Messages = conversation.NewMessages(p, f.Sessions, f.Points, f.Metering)
	f.PointMovements = conversation.NewPointMovements(p, f.Points, f.Sessions, auditLog)
	f.ChatEraser = conversation.NewEraser(p, m.ErasureStore)
	f.Users = users.New(p, m.ProfileStore, f.Apps, f.Coins, f.Points, users.Erasers{rooms.NewEraser(m.JoinRecordStore), f.ChatEraser}, f.Outbox)
	f.Rooms = rooms.New(p, m.NoticeHistoryStore, m.JoinRecordStore, f.Users, m.ProfileStore, f.Memberships, f.Outbox)

	f.Importer = importer.New(p, f.Users, f.Fulfillment, f.Memberships, auditLog, m.BatchStore)
	f.Notifications = notifications.New(p, m.InboxStore, f.Users, f.Outbox)
	f.Feed = delivery.NewFeed(p, f.Outbox, f.Rooms)
	f.Sinks = delivery.NewSinks(p, m.SinkStore, m.ParkedStore, senders, f.Outbox, f.Rooms, auditLog)
	f.Delivery = delivery.New(p, f.Sinks, f.Notifications, f.Outbox, f.Rooms)
	f.Pruner = delivery.NewPruner(p, f.Outbox, m.SinkStore, f.Notifications)
	f.Stats = reporting.NewStats(p, m.StatsStore, m.PaymentStore, f.Outbox)
	f.Reconciler = reporting.NewReconciler(p, m.ReconciliationStore)

	jobs := scheduler.JobList{f.Rebates.NewJob(), f.Points.NewJob(), f.Delivery.NewJob(), f.Stats.NewJob(), f.ChatEraser.NewJob(), f.Pruner.NewJob()}
	f.Scheduler = scheduler.New(jobs, p, f.Apps, m.Locker, auditLog)
	f.TestClock = &scheduler.TestClock{Clock: m.StoppableClock}
	f.BulkFiles = m.BulkFileParser
}
