// Package application lists the use cases, which are in a package for each subject below it.
//
// A package owns its subject's tables, and exports operations on them: DeclareX adds reads to a
// command's plan, and the methods that take a *pipeline.Tx run inside that command. Every use case takes
// a domain.RequestContext that an adapter has authenticated and authorized, and a request that meets
// the limits in its struct tags. docs/architecture.md gives the import order.
package application

import (
	"perkwallet/application/auditlog"
	"perkwallet/application/catalog"
	"perkwallet/application/conversation"
	"perkwallet/application/delivery"
	"perkwallet/application/importer"
	"perkwallet/application/inventory"
	"perkwallet/application/membership"
	"perkwallet/application/metering"
	"perkwallet/application/notifications"
	"perkwallet/application/rebates"
	"perkwallet/application/reporting"
	"perkwallet/application/rooms"
	"perkwallet/application/scheduler"
	"perkwallet/application/tenant"
	"perkwallet/application/users"
	"perkwallet/application/wallet"
	"perkwallet/ports"
)

// Services is every service, for the adapters that expose them.
type Services struct {
	Authenticator   *tenant.Authenticator
	Apps            *tenant.Apps
	Audit           *auditlog.Reader
	Inventory       *inventory.Service
	Reconciler      *reporting.Reconciler
	Importer        *importer.Service
	Catalog         *catalog.Service
	Messages        *conversation.Messages
	Coins           *wallet.Coins
	ConsoleSessions *tenant.ConsoleSessions
	Corrections     *membership.Corrections
	Feed            *delivery.Feed
	Grants          *membership.Grants
	Metering        *metering.Service
	PointMovements  *conversation.PointMovements
	Notifications   *notifications.Service
	Scheduler       *scheduler.Scheduler
	Keys            *tenant.Keys
	Points          *wallet.Points
	Prices          *metering.Prices
	Rebates         *rebates.Service
	Rooms           *rooms.Service
	Sessions        *conversation.Sessions
	Sinks           *delivery.Sinks
	Stats           *reporting.Stats
	TestClock       *scheduler.TestClock
	Users           *users.Service
	Memberships     *membership.Service

	// BulkFiles parses an uploaded file into the rows that Importer applies.
	BulkFiles ports.BulkFileParser
}
