package applicationtest

import (
	"uuid"

	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/audit"
	"perkwallet/domain/backpack"
	"perkwallet/domain/chat"
	"perkwallet/domain/event"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
	"perkwallet/domain/profile"
	"perkwallet/domain/rebate"
	"perkwallet/domain/vip"
)

// Tables are the rows behind the default stubs. Only Apps distinguishes apps.
type Tables struct {
	Apps         *pipelinetest.Table[app.App]
	Profiles     pipelinetest.UserTable[profile.Profile]
	Events       *pipelinetest.Table[event.Event]
	AuditRecords *pipelinetest.Table[audit.Record]

	// VipConfigs and PriceTables have at most one row.
	VipConfigs  *pipelinetest.Table[vip.Config]
	PriceTables *pipelinetest.Table[chat.PriceTable]
	Resources   *pipelinetest.Table[backpack.Resource]
	Groups      *pipelinetest.Table[backpack.Group]

	CoinAccounts  pipelinetest.UserTable[ledger.Account]
	CoinEntries   *pipelinetest.Table[ledger.CoinEntry]
	PointAccounts pipelinetest.UserTable[points.Account]
	PointEntries  *pipelinetest.Table[points.Entry]
	Holds         pipelinetest.RowTable[uuid.UUID, points.Hold]
	Costs         *pipelinetest.Table[chat.CostEntry]

	Decorations pipelinetest.RowTable[uuid.UUID, backpack.Entitlement]
	Slots       pipelinetest.RowTable[backpack.ResourceType, backpack.Slot]

	Memberships       pipelinetest.UserTable[vip.Membership]
	MembershipChanges *pipelinetest.Table[vip.Change]
	Orders            pipelinetest.RowTable[uuid.UUID, vip.Order]
	Cards             pipelinetest.RowTable[uuid.UUID, vip.Card]
	CardSlots         pipelinetest.UserTable[vip.CardSlot]
	VipSettings       pipelinetest.UserTable[vip.Settings]
	Managers          *pipelinetest.Table[vip.Manager]

	Rebates pipelinetest.RowTable[domain.Day, rebate.Rebate]
	// RebateRuns has only the valid runs.
	RebateRuns *pipelinetest.Table[rebate.Run]
}

// getSingletonKey is the key of a table that has at most one row.
func getSingletonKey[V any](V) any { return nil }

func matchAll[V any](V) bool { return true }

// appendUpTo returns a callback that appends to into until it has limit rows.
func appendUpTo[V any](into *[]V, limit int) func(V) {
	return func(row V) {
		if len(*into) < limit {
			*into = append(*into, row)
		}
	}
}
