package httpapi

import (
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"perkwallet/application/catalog"
	"perkwallet/application/conversation"
	"perkwallet/application/inventory"
	"perkwallet/application/membership"
	"perkwallet/application/rebates"
	"perkwallet/application/wallet"
	"perkwallet/domain/backpack"
	"perkwallet/domain/event"
	"perkwallet/domain/rebate"
	"perkwallet/domain/reconciliation"
	"perkwallet/domain/room"
	"perkwallet/domain/vip"
	"perkwallet/ports/sink"
)

// pinnedSchemaNames has the types whose schema name, which generated clients use, is not derived from their own.
var pinnedSchemaNames = map[reflect.Type]string{
	reflect.TypeFor[backpack.InventoryItem]():      "BackpackHolding",
	reflect.TypeFor[catalog.ResourcePatch]():       "BackpackResourcePatch",
	reflect.TypeFor[conversation.SessionRequest](): "ChatOpening",
	reflect.TypeFor[inventory.DecorationGrant]():   "DecorationGift",
	reflect.TypeFor[inventory.DecorationGranted](): "DecorationGiven",
	reflect.TypeFor[membership.BadgeQuery]():       "Crowd",
	reflect.TypeFor[membership.ManagerStatus]():    "Appointment",
	reflect.TypeFor[membership.PackageList]():      "Shop",
	reflect.TypeFor[membership.SettingsPatch]():    "VipSettingsPatch",
	reflect.TypeFor[membership.StateReply]():       "WithState",
	reflect.TypeFor[rebate.View]():                 "RebateStanding",
	reflect.TypeFor[rebates.CurrentRebate]():       "TodaysRebate",
	reflect.TypeFor[reconciliation.Problem]():      "BooksProblem",
	reflect.TypeFor[reconciliation.Report]():       "BooksReport",
	reflect.TypeFor[room.ActionRequest]():          "RoomAttempt",
	reflect.TypeFor[room.Decision]():               "RoomRuling",
	reflect.TypeFor[vip.BenefitDecision]():         "VipVerdict",
	reflect.TypeFor[vip.EffectiveVip]():            "VipEffective",
	reflect.TypeFor[vip.PaidMembership]():          "VipPaid",
	reflect.TypeFor[sink.ParkedEvent]():            "SinkParked",
	reflect.TypeFor[sink.Report]():                 "SinkReport",
	reflect.TypeFor[sink.Request]():                "SinkRequest",
	reflect.TypeFor[wallet.HoldState]():            "Held",
}

// getSchemaName prefixes a domain type's name with its subject, so vip.State is VipState. An event's
// data is named for its type, and a page for its items.
func getSchemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if pinned, found := pinnedSchemaNames[t]; found {
		return pinned
	}
	if strings.HasPrefix(t.Name(), "Page[") {
		return "Page" + getSchemaName(t.Field(0).Type.Elem(), hint)
	}
	if payload, ok := reflect.Zero(t).Interface().(event.Payload); ok {
		return string(payload.EventType())
	}
	if subject, ok := strings.CutPrefix(t.PkgPath(), "perkwallet/domain/"); ok && !strings.HasPrefix(strings.ToLower(name), subject) {
		return strings.ToUpper(subject[:1]) + subject[1:] + name
	}
	return name
}
