package gormstore

import (
	"context"
	"fmt"
	"reflect"
	"uuid"

	"gorm.io/gorm/schema"

	"perkwallet/domain"
)

// columnType is how a value is stored. A nil pointer is stored as NULL.
type columnType int

const (
	typeText      columnType = iota
	typeInteger              // any width
	typeBoolean              // an integer on SQLite
	typeBytes                // a blob on SQLite
	typeUUID                 // text on SQLite
	typeTimestamp            // epoch milliseconds in Go and on SQLite
	typeDecimal              // an integer count of millionths in Go and on SQLite
	typeJSON                 // text on SQLite
)

// columnTypesByTag has the values that a model's type tag may have. They are PostgreSQL's names.
var columnTypesByTag = map[string]columnType{
	"text": typeText, "bigint": typeInteger, "boolean": typeBoolean, "bytea": typeBytes,
	"uuid": typeUUID, "timestamptz": typeTimestamp, "numeric": typeDecimal, "jsonb": typeJSON,
}

// column is what the pipelined executor needs of one field of GORM's parsed schema. It reads the field
// by index, because schema.Field.ValueOf allocates for every value.
type column struct {
	name         string
	dataType     columnType
	isPrimaryKey bool
	// isSerialized is true for a list, map or struct with the tag serializer:jsonv2. A jsonb field without it is a domain.Object.
	isSerialized bool
	// fieldIndex is the field's path in the model. It is empty for a lookup key that is not a struct.
	fieldIndex []int
}

// getValue returns the column's value in model, or false for NULL.
func (c column) getValue(model reflect.Value) (reflect.Value, bool) {
	for _, i := range c.fieldIndex {
		model = model.Field(i)
	}
	if model.Kind() == reflect.Pointer {
		return model.Elem(), !model.IsNil()
	}
	return model, true
}

// getDriverValue returns the column's value in model as a type that every driver accepts.
func (c column) getDriverValue(model reflect.Value) any {
	value, present := c.getValue(model)
	if !present {
		return nil
	}
	switch c.dataType {
	case typeInteger, typeTimestamp, typeDecimal:
		return value.Int()
	case typeBoolean:
		return value.Bool()
	case typeBytes:
		return value.Bytes()
	case typeUUID:
		return getUUID(value).String()
	default:
		return c.formatText(value)
	}
}

// formatText returns the value of a text or JSON column.
func (c column) formatText(value reflect.Value) string {
	switch {
	case c.isSerialized:
		return string(domain.EncodeJSON(value.Interface()))
	case c.dataType == typeJSON:
		return domain.Object(value.String()).String()
	}
	return value.String()
}

func getUUID(value reflect.Value) uuid.UUID { return uuid.UUID(value.Bytes()) }

// getScanTarget returns the argument of Scan that fills the column's field in model.
func (c column) getScanTarget(model reflect.Value) any {
	field := model.FieldByIndex(c.fieldIndex)
	if c.isSerialized {
		return jsonScanner{field}
	}
	return field.Addr().Interface()
}

// jsonScanner decodes a JSON column into field.
type jsonScanner struct{ field reflect.Value }

func (s jsonScanner) Scan(source any) error {
	s.field.SetZero()
	switch text := source.(type) {
	case nil:
		return nil
	case string:
		if text == "[]" { // Most stored lists are empty, and need no decoder.
			return nil
		}
		return domain.JSON(text).Decode(s.field.Addr().Interface())
	}
	return fmt.Errorf("scanning a JSON column: the driver returned %T, expected string", source)
}

// jsonSerializer is GORM's serializer jsonv2. The built-in serializer json uses encoding/json v1, which
// stores a nil list as NULL and would not match what the pipelined executor stores.
type jsonSerializer struct{}

func (jsonSerializer) Scan(ctx context.Context, field *schema.Field, model reflect.Value, source any) error {
	return jsonScanner{field.ReflectValueOf(ctx, model)}.Scan(source)
}

func (jsonSerializer) Value(_ context.Context, _ *schema.Field, _ reflect.Value, value any) (any, error) {
	return column{dataType: typeJSON, isSerialized: true}.getDriverValue(reflect.ValueOf(value)), nil
}
