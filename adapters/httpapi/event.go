package httpapi

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"perkwallet/domain/event"
	"perkwallet/domain/ledger"
	"perkwallet/domain/profile"
	"perkwallet/domain/rebate"
	"perkwallet/domain/room"
	"perkwallet/domain/vip"
)

// eventPayloads lists every type of event.
var eventPayloads = []event.Payload{
	ledger.WalletBalanceChanged{},
	profile.UserDeleted{},
	profile.UserRegistered{},
	profile.UserRestored{},
	rebate.Available{},
	room.OnlineNotice{},
	room.UserJoined{},
	vip.ConfigChanged{},
	vip.MembershipChanged{},
	vip.SettingsChanged{},
	vip.TrialCardChanged{},
	vip.TrialCardGranted{},
}

// eventTypeSchema is the schema of event.Type. Its enum rejects a sink with a misspelled event type.
type eventTypeSchema struct{}

func (eventTypeSchema) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, payload := range eventPayloads {
		schema.Enum = append(schema.Enum, string(payload.EventType()))
	}
	return schema
}

func (a *API) registerEventRoutes() {
	a.registerRoute(route{pattern: "GET /internal/v1/events", operationID: "readEvents", tag: "Events", summary: "Follow the app's events, in commit order",
		errors: listErrors(event.ErrCursorExpired)}, a.services.Feed.ReadEvents)
	a.registerList(route{pattern: "GET /api/v1/users/me/system-messages", operationID: "listSystemMessages", tag: "Rebates", summary: "List my system messages"},
		a.services.Notifications.ListMessages)
	a.describeEvents()
}

// describeEvents gives each type of event's data a schema of the type's name, and makes Event their union.
func (a *API) describeEvents() {
	registry := a.huma.OpenAPI().Components.Schemas
	union := registry.Schema(reflect.TypeFor[event.Event](), false, "")
	for _, payload := range eventPayloads {
		name := string(payload.EventType())
		union.OneOf = append(union.OneOf, &huma.Schema{Title: name, Type: huma.TypeObject, Required: []string{"type", "data"}, Properties: map[string]*huma.Schema{
			"type": {Type: huma.TypeString, Enum: []any{name}},
			"data": registry.Schema(reflect.TypeOf(payload), true, ""),
		}})
	}
}
