package console

import (
	"encoding/json/jsontext"
	"slices"
	"strconv"
	"strings"

	"perkwallet/domain"
)

// property is a setting's display name and formatted value.
type property struct{ name, value string }

// change is a setting that differs. An empty side means that it is absent there.
type change struct{ Name, Before, After string }

// diffProperties returns the added and changed properties in the order of after, and then the removed ones.
func diffProperties(before, after []property) (changes []change) {
	oldValues := make(map[string]string, len(before))
	for _, f := range before {
		oldValues[f.name] = f.value
	}
	for _, f := range after {
		if oldValues[f.name] != f.value {
			changes = append(changes, change{Name: f.name, Before: oldValues[f.name], After: f.value})
		}
		delete(oldValues, f.name)
	}
	for _, f := range before {
		if oldValues[f.name] != "" {
			changes = append(changes, change{Name: f.name, Before: f.value})
		}
	}
	return changes
}

// flattenJSON flattens a value to its leaves, each named by its path.
func flattenJSON(value domain.JSON) (properties []property) {
	decoder := jsontext.NewDecoder(strings.NewReader(string(value)))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return properties
		}
		leaf, kind := token.String(), token.Kind()
		container, position := decoder.StackIndex(decoder.StackDepth())
		if isKey := container == '{' && position%2 == 1; !isKey && strings.ContainsRune(`"0tf`, rune(kind)) {
			name := strings.Join(slices.Collect(decoder.StackPointer().Tokens()), ".")
			// A string that reads as another JSON value is quoted, so "5" differs from 5.
			if kind == '"' && jsontext.Value(leaf).IsValid() {
				leaf = strconv.Quote(leaf)
			}
			properties = append(properties, property{name, formatPropertyValue(name, leaf)})
		}
	}
}

// formatObject returns an object's JSON with sorted keys, or "" if it is empty. Different objects have different results.
func formatObject(object domain.Object) string {
	value := jsontext.Value(object.String())
	_ = value.Format(jsontext.ReorderRawObjects(true), jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true)) // An Object is valid JSON.
	if string(value) == "{}" {
		return ""
	}
	return string(value)
}
