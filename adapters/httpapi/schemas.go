package httpapi

import (
	"reflect"
	"uuid"

	"github.com/danielgtaylor/huma/v2"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/chat"
	"perkwallet/domain/event"
	"perkwallet/domain/ledger"
	"perkwallet/domain/room"
	"perkwallet/domain/vip"
)

// The domain's value types have no schemas, because the domain imports no framework. Each has an alias here, which
// declares its constraints once indefinitelyy field of that type.
type (
	countSchema     struct{}
	millisSchema    struct{}
	commandIDSchema struct{}
	durationSchema  struct{}
	directionSchema struct{}
	nameSchema      struct{}
	idSchema        struct{}
	appCodeSchema   struct{}
	codeSchema      struct{}
	uuidSchema      struct{}
	objectSchema    struct{}
	anySchema       struct{}
)

func (countSchema) Schema(huma.Registry) *huma.Schema {
	return newIntegerSchema(0, domain.MaxSafeInteger, 100)
}

func (millisSchema) Schema(huma.Registry) *huma.Schema {
	return newIntegerSchema(0, domain.MaxSafeInteger, 1_798_848_000_000)
}

func (durationSchema) Schema(huma.Registry) *huma.Schema {
	return newIntegerSchema(1, float64(domain.MaxDuration), int64(domain.OneDay))
}

func (directionSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeInteger, Enum: []any{1.0, -1.0}, Description: "1 adds and -1 takes."}
}

func (nameSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Pattern: domain.NamePattern, PatternDescription: domain.NameRule, Examples: []any{"alice"}}
}

func (idSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Pattern: domain.IDPattern, PatternDescription: domain.IDRule, Examples: []any{"alice"}}
}

func (commandIDSchema) Schema(r huma.Registry) *huma.Schema {
	schema := idSchema{}.Schema(r)
	schema.Examples = []any{"6f1d3c1e-5a0b-4c6e-9d57-2f4b8a7e9c10"}
	return schema
}

func (appCodeSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Pattern: domain.AppCodePattern, Examples: []any{"fami"}}
}

func (codeSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Pattern: vip.BenefitCodePattern, Examples: []any{"avatar_frame"}}
}

func (uuidSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "uuid"}
}

func (objectSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
}

func (anySchema) Schema(huma.Registry) *huma.Schema { return &huma.Schema{} }

func newIntegerSchema(minimum, maximum float64, example int64) *huma.Schema {
	return &huma.Schema{Type: huma.TypeInteger, Format: "int64", Minimum: &minimum, Maximum: &maximum, Examples: []any{example}}
}

func registerSchemaAlias[T, S any](registry huma.Registry) {
	registry.RegisterTypeAlias(reflect.TypeFor[T](), reflect.TypeFor[S]())
}

func newRegistry() huma.Registry {
	r := huma.NewMapRegistry("#/components/schemas/", getSchemaName)
	registerSchemaAlias[domain.Amount, countSchema](r)
	registerSchemaAlias[domain.Millis, millisSchema](r)
	registerSchemaAlias[backpack.ResourceID, countSchema](r)
	registerSchemaAlias[backpack.GroupID, countSchema](r)
	registerSchemaAlias[domain.Duration, durationSchema](r)
	registerSchemaAlias[ledger.Direction, directionSchema](r)
	registerSchemaAlias[domain.UserID, idSchema](r)
	registerSchemaAlias[domain.CommandID, commandIDSchema](r)
	registerSchemaAlias[room.ID, nameSchema](r)
	registerSchemaAlias[event.Type, eventTypeSchema](r)
	registerSchemaAlias[domain.AppCode, appCodeSchema](r)
	registerSchemaAlias[vip.BenefitCode, codeSchema](r)
	registerSchemaAlias[backpack.ResourceType, codeSchema](r)
	registerSchemaAlias[uuid.UUID, uuidSchema](r)
	registerSchemaAlias[domain.Object, objectSchema](r)
	registerSchemaAlias[domain.JSON, anySchema](r)
	registerSchemaAlias[chat.ExactCost, exactCostSchema](r)
	registerSchemaAlias[chat.ContentParts, contentPartsSchema](r)
	return r
}

// markNullableFields marks each field that is a pointer, and is never omitted, as nullable.
// huma does so only for its own scalar types.
func markNullableFields(registry huma.Registry) {
	for name, schema := range registry.Map() {
		structType := registry.TypeFromRef("#/components/schemas/" + name)
		if structType == nil {
			continue
		}
		for _, field := range reflect.VisibleFields(structType) {
			key := field.Tag.Get("json") // with options, it names no property
			property := schema.Properties[key]
			switch {
			case property == nil || field.Type.Kind() != reflect.Pointer:
			case property.Ref != "":
				schema.Properties[key] = &huma.Schema{Description: property.Description, OneOf: []*huma.Schema{{Ref: property.Ref}, {Type: "null"}}}
			default:
				property.Nullable = true
			}
		}
	}
}
