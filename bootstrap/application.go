package bootstrap

import (
	"github.com/google/wire"

	"perkwallet/application"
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
	"perkwallet/application/pipeline"
	"perkwallet/application/rebates"
	"perkwallet/application/reporting"
	"perkwallet/application/rooms"
	"perkwallet/application/scheduler"
	"perkwallet/application/tenant"
	"perkwallet/application/users"
	"perkwallet/application/wallet"
)

// ApplicationSet makes the services, from ports alone. Each line is a row of the import order.
var ApplicationSet = wire.NewSet(
	pipeline.New,
	outbox.New, auditlog.New, auditlog.NewReader, scheduler.New,
	tenant.NewApps, tenant.NewKeys, tenant.NewAuthenticator, tenant.NewConsoleSessions, catalog.New, wallet.NewCoins, wallet.NewPoints,
	inventory.New, rebates.New,
	membership.New, membership.NewGrants, membership.NewCorrections, wire.Struct(new(membership.Stores), "*"),
	metering.New, metering.NewPrices, fulfillment.New,
	conversation.NewSessions, conversation.NewMessages, conversation.NewPointMovements, conversation.NewEraser, rooms.New, rooms.NewEraser, users.New,
	importer.New, delivery.New, delivery.NewSinks, delivery.NewFeed, delivery.NewPruner, notifications.New, reporting.NewStats, reporting.NewReconciler,

	wire.Bind(new(scheduler.AppLister), new(*tenant.Apps)),
	wire.Bind(new(scheduler.AuditRecorder), new(*auditlog.Log)),
	wire.Bind(new(tenant.AppInitializer), new(*catalog.Service)),
	wire.Bind(new(rooms.ProfileReader), new(*users.Service)),
	wire.Bind(new(delivery.Projector), new(*notifications.Service)),
	ListJobs, ListErasers, ListAuditRedactors,
	wire.Struct(new(application.Services), "*"),
)

// ListJobs returns every subject's background jobs.
func ListJobs(rebateService *rebates.Service, points *wallet.Points, events *delivery.Service, stats *reporting.Stats,
	eraser *conversation.Eraser, pruner *delivery.Pruner,
) scheduler.JobList {
	return scheduler.JobList{rebateService.NewJob(), points.NewJob(), events.NewJob(), stats.NewJob(), eraser.NewJob(), pruner.NewJob()}
}

// ListErasers returns the subjects that store users' text.
func ListErasers(joins *rooms.Eraser, messages *conversation.Eraser) users.Erasers {
	return users.Erasers{joins, messages}
}

// ListAuditRedactors returns the redactors of the subjects whose audit records may contain a secret.
func ListAuditRedactors() []auditlog.Redactor { return []auditlog.Redactor{delivery.RedactSinkURLs} }
