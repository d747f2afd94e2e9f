package bootstrap

import (
	"github.com/google/wire"
	"github.com/sirupsen/logrus"

	"perkwallet/adapters/bulkfile"
	"perkwallet/adapters/clock"
	"perkwallet/adapters/gormstore"
	"perkwallet/adapters/grpcapi"
	"perkwallet/adapters/httpapi"
	"perkwallet/adapters/jobs"
	"perkwallet/adapters/jwtauth"
	"perkwallet/adapters/metrics"
	"perkwallet/application/scheduler"
	"perkwallet/application/tenant"
	"perkwallet/ports"
)

// StoreSet binds each store port to the GORM adapter.
var StoreSet = wire.NewSet(
	wire.InterfaceValue(new(ports.NoticeHistoryStore), gormstore.NoticeHistories{}),
	wire.InterfaceValue(new(ports.AppStore), gormstore.Apps{}),
	wire.InterfaceValue(new(ports.AuditStore), gormstore.Audit{}),
	wire.InterfaceValue(new(ports.BackpackStore), gormstore.Backpacks{}),
	wire.InterfaceValue(new(ports.BatchStore), gormstore.Batches{}),
	wire.InterfaceValue(new(ports.ReconciliationStore), gormstore.Reconciliation{Providers: []gormstore.CheckProvider{
		gormstore.Profiles{}, gormstore.Coins{}, gormstore.Points{}, gormstore.Messages{}, gormstore.Costs{},
		gormstore.Memberships{}, gormstore.Orders{}, gormstore.Cards{}, gormstore.Rebates{}, gormstore.Events{},
	}}),
	wire.InterfaceValue(new(ports.CardStore), gormstore.Cards{}),
	wire.InterfaceValue(new(ports.CoinStore), gormstore.Coins{}),
	wire.InterfaceValue(new(ports.ConsoleSessionStore), gormstore.ConsoleSessions{}),
	wire.InterfaceValue(new(ports.CostStore), gormstore.Costs{}),
	wire.InterfaceValue(new(ports.JoinRecordStore), gormstore.JoinRecords{}),
	wire.InterfaceValue(new(ports.ErasureStore), gormstore.Erasures{}),
	wire.InterfaceValue(new(ports.EventStore), gormstore.Events{}),
	wire.InterfaceValue(new(ports.HoldStore), gormstore.Holds{}),
	wire.InterfaceValue(new(ports.InboxStore), gormstore.Inboxes{}),
	wire.InterfaceValue(new(ports.KeyStore), gormstore.Keys{}),
	wire.InterfaceValue(new(ports.LibraryStore), gormstore.Library{}),
	wire.InterfaceValue(new(ports.ManagerStore), gormstore.Managers{}),
	wire.InterfaceValue(new(ports.MembershipStore), gormstore.Memberships{}),
	wire.InterfaceValue(new(ports.MessageStore), gormstore.Messages{}),
	wire.InterfaceValue(new(ports.OrderStore), gormstore.Orders{}),
	wire.InterfaceValue(new(ports.ParkedStore), gormstore.Sinks{}),
	wire.InterfaceValue(new(ports.StatsStore), gormstore.Stats{}),
	wire.InterfaceValue(new(ports.PaymentStore), gormstore.Payments{}),
	wire.InterfaceValue(new(ports.PointStore), gormstore.Points{}),
	wire.InterfaceValue(new(ports.PriceStore), gormstore.Prices{}),
	wire.InterfaceValue(new(ports.ProfileStore), gormstore.Profiles{}),
	wire.InterfaceValue(new(ports.ProgramStore), gormstore.Programs{}),
	wire.InterfaceValue(new(ports.RebateStore), gormstore.Rebates{}),
	wire.InterfaceValue(new(ports.IdempotencyStore), gormstore.IdempotencyRecords{}),
	wire.InterfaceValue(new(ports.SessionStore), gormstore.Sessions{}),
	wire.InterfaceValue(new(ports.SettingsStore), gormstore.Settings{}),
	wire.InterfaceValue(new(ports.SinkStore), gormstore.Sinks{}),
)

// PlatformSet makes the adapters that the services depend on, from a Config.
var PlatformSet = wire.NewSet(
	wire.FieldsOf(new(Config), "StoreConfig"),
	OpenDatabase, wire.Bind(new(ports.Database), new(*gormstore.DB)), wire.Bind(new(ports.Credentials), new(*gormstore.DB)),
	NewClock, wire.Bind(new(ports.Clock), new(*clock.Clock)),
	SupportSet,
)

// SupportSet is PlatformSet without the database and the clock.
var SupportSet = wire.NewSet(
	NewLogger, wire.Bind(new(logrus.FieldLogger), new(*logrus.Logger)),
	NewTestClock,
	wire.Struct(new(bulkfile.Parser)), wire.Bind(new(ports.BulkFileParser), new(*bulkfile.Parser)),
	jwtauth.NewVerifier, wire.Bind(new(ports.TokenVerifier), new(*jwtauth.Verifier)),
	wire.InterfaceValue(new(ports.TokenSigner), jwtauth.Signer{}),
	OpenRedis, NewSenders, NewLocker, NewRateLimiter, NewAccessPolicy,
)

// ServerSet makes the adapters that call the services, and the Server that runs them.
var ServerSet = wire.NewSet(
	wire.Struct(new(grpcapi.Server), "*"),
	httpapi.New,
	MountConsole,
	metrics.New, wire.Bind(new(grpcapi.Meter), new(*metrics.Metrics)), wire.Bind(new(httpapi.Meter), new(*metrics.Metrics)),
	jobs.NewDispatcher,
	wire.Struct(new(jobs.Runner), "*"),
	wire.Struct(new(Server), "*"),
)

// NewClock returns the system's clock.
func NewClock() *clock.Clock { return &clock.Clock{} }

// NewTestClock returns a TestClock that can stop businessClock only if config.TestClock is set.
func NewTestClock(config Config, businessClock *clock.Clock) *scheduler.TestClock {
	if !config.TestClock {
		return &scheduler.TestClock{}
	}
	return &scheduler.TestClock{Clock: businessClock}
}

// NewAccessPolicy extracts the root key and the user rate limit from config.
func NewAccessPolicy(config Config) tenant.AccessPolicy {
	return tenant.AccessPolicy{RootKey: config.GetRootKey(), UserWritesPerSecond: config.UserRateLimit}
}
