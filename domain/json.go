package domain

import (
	"encoding/json/v2"
	"fmt"
)

// JSON is a value that the service itself encoded, such as an event's data. Empty means null.
type JSON string

// EncodeJSON returns value as JSON. The service's own types always encode, so a failure is a bug and panics.
func EncodeJSON(value any) JSON {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(fmt.Errorf("encoding %T: %w", value, err))
	}
	return JSON(text)
}

// Decode reads the value into target.
func (j JSON) Decode(target any) error { return json.Unmarshal([]byte(j), target) }

// MarshalJSON writes the value unchanged.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte("null"), nil
	}
	return []byte(j), nil
}

// UnmarshalJSON keeps the value unchanged.
func (j *JSON) UnmarshalJSON(text []byte) error {
	*j = JSON(text)
	return nil
}
