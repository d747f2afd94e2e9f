package chat

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"
)

// MaxContentPartsBytes bounds the JSON of a message's parts, which may hold inline images.
const MaxContentPartsBytes = 4 << 20

// ContentParts is the JSON array that a backend sent as a message's content. It is stored as text, in
// whatever format the model's provider uses.
type ContentParts string

// textPartTypes are the values of "type" whose "text" is part of the message's text. Gemini's parts have no type.
var textPartTypes = []any{"text", "input_text", "output_text", nil}

// ParseContentParts returns a JSON array compacted with its keys sorted, and its text parts joined by newlines.
func ParseContentParts(array []byte) (_ ContentParts, text string, err error) {
	var parts []any
	if err := json.Unmarshal(array, &parts); err != nil {
		return "", "", err
	}
	var texts []string
	for _, part := range parts {
		if fields, isObject := part.(map[string]any); isObject && slices.Contains(textPartTypes, fields["type"]) && fields["thought"] != true {
			part = fields["text"]
		}
		if partText, isText := part.(string); isText {
			texts = append(texts, partText)
		}
	}
	normalized := jsontext.Value(array).Clone()
	err = normalized.Format(jsontext.ReorderRawObjects(true))
	return ContentParts(normalized), strings.Join(texts, "\n"), err
}

// MarshalJSON writes the array unchanged.
func (p ContentParts) MarshalJSON() ([]byte, error) { return []byte(p), nil }
