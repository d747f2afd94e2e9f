package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// requestGenerator generates requests from the OpenAPI document's schemas.
type requestGenerator struct {
	openAPIDocument
	random *rand.Rand
	// knownValues holds values from earlier responses, by field name, so that requests refer to existing rows.
	knownValues map[string][]any
	// invalidValueOneIn replaces one value in that many with an edge-case value. 0 replaces none.
	invalidValueOneIn int
	// loopbackURL is the value of every URL field.
	loopbackURL string
}

type rawJSON = json.RawMessage

// edgeCaseValues contains no URL, so no value can cause an outbound request.
var edgeCaseValues = []any{
	nil, true, 0, -1, 1.5, 101, 1 << 31, 1<<53 - 1, 1 << 53, rawJSON("9223372036854775807"), rawJSON("-9223372036854775808"), rawJSON("1e400"), rawJSON("-0"),
	253402300800000, "", " ", "\x00", "a\x00b", rawJSON(`"\ud800"`), rawJSON("\"\xff\""), "'; DROP TABLE apps; --", `%_\`, "😀", "\r\n", "0.0000001", "1e9",
	"99999999999999999999", "00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff", strings.Repeat("字", 255), strings.Repeat("x", 70_000),
	[]any{}, []any{nil}, body{}, body{"\x00": 1}, body{"n": rawJSON("1e-20000")}, body{"n": rawJSON("1e200000")}, rawJSON(`{"a":1,"a":2}`), rawJSON(`{"a":"\udc00"}`),
	rawJSON(strings.Repeat(`{"a":`, 200) + "1" + strings.Repeat("}", 200)),
}

func pickRandom[T any](g *requestGenerator, choices ...T) T {
	return choices[g.random.IntN(len(choices))]
}

func (g *requestGenerator) drawOneIn(oneIn int) bool { return oneIn > 0 && g.random.IntN(oneIn) == 0 }

// collectKnownValues adds a response's ids and cursors to knownValues. Sessions and messages both name theirs id.
func (g *requestGenerator) collectKnownValues(value gjson.Result) {
	value.ForEach(func(key, child gjson.Result) bool {
		name := key.Str
		switch {
		case child.IsObject() || child.IsArray():
			g.collectKnownValues(child)
		case name == "id" && value.Get("seq").Exists():
			g.addKnownValue("message_id", child)
		case name == "id" && value.Get("session_type").Exists():
			g.addKnownValue("id", child)
			g.addKnownValue("session_id", child)
		case name == "next_cursor":
			g.addKnownValue("cursor", child)
		case strings.HasSuffix(name, "_id") && !slices.Contains([]string{"command_id", "event_id", "user_id"}, name):
			g.addKnownValue(name, child)
		}
		return true
	})
}

func (g *requestGenerator) addKnownValue(name string, value gjson.Result) {
	if value.String() != "" && !slices.Contains(g.knownValues[name], value.Value()) {
		g.knownValues[name] = append(g.knownValues[name], value.Value())
	}
}

// generateValue returns a random value for the field or parameter name.
func (g *requestGenerator) generateValue(name string, schema gjson.Result) any {
	schema = g.resolveRef(schema)
	switch choices := slices.Concat(schema.Get("oneOf").Array(), schema.Get("anyOf").Array()); {
	case g.drawOneIn(g.invalidValueOneIn):
		return pickRandom(g, edgeCaseValues...)
	case strings.HasSuffix(name, "url"):
		return g.loopbackURL
	case name == "command_id" || name == "event_id" || name == "batch_id":
		return fmt.Sprint("id-", g.random.IntN(500))
	case len(g.knownValues[name]) > 0 && !g.drawOneIn(10):
		return pickRandom(g, g.knownValues[name]...)
	case schema.Get("enum").Exists():
		return pickRandom(g, schema.Get("enum").Array()...).Value()
	case len(choices) > 0:
		return g.generateValue(name, pickRandom(g, choices...))
	}
	switch append(schema.Get("type").Array(), gjson.Result{})[0].Str {
	case "object":
		return g.generateObject(schema)
	case "array":
		items := make([]any, schema.Get("minItems").Int()+g.random.Int64N(3))
		for i := range items {
			items[i] = g.generateValue(strings.TrimSuffix(name, "s"), schema.Get("items"))
		}
		return items
	case "integer", "number":
		return g.generateInteger(schema)
	case "boolean":
		return g.drawOneIn(2)
	}
	return g.generateString(schema)
}

func (g *requestGenerator) generateObject(schema gjson.Result) body {
	properties, generated := schema.Get("properties").Map(), body{}
	if len(properties) == 0 {
		return pickRandom(g, body{}, body{"coin_amount": 5}, body{"a": []any{nil, 1.25, body{"字": "😀"}}})
	}
	required := collectField(schema.Get("required").Array(), "@this")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if slices.Contains(required, name) && !g.drawOneIn(3*g.invalidValueOneIn) || g.drawOneIn(3) {
			generated[name] = g.generateValue(name, properties[name])
		}
	}
	return generated
}

func (g *requestGenerator) generateInteger(schema gjson.Result) int64 {
	minimum := schema.Get("minimum").Int()
	if maximum := schema.Get("maximum"); maximum.Exists() && g.drawOneIn(6) {
		return pickRandom(g, maximum.Int(), maximum.Int()-1, min(maximum.Int(), epoch+day))
	}
	return minimum + g.random.Int64N(9)
}

func (g *requestGenerator) generateString(schema gjson.Result) string {
	switch maximum := schema.Get("maxLength"); {
	case schema.Get("format").Str == "uuid":
		return fmt.Sprintf("%08x-0000-7000-8000-000000000000", g.random.Uint32())
	case maximum.Exists() && g.drawOneIn(8):
		return strings.Repeat(pickRandom(g, "x", "😀"), int(maximum.Int()))
	}
	return pickRandom(g, "a", "b_2", "text", "hello_world", "答 <b>")
}

// generateRequest returns a random path, query string and body for route.
func (g *requestGenerator) generateRequest(route string) (path string, sent any) {
	_, path, _ = strings.Cut(route, " ")
	operation, query := g.operations[route], url.Values{}
	for _, parameter := range operation.Get("parameters").Array() {
		name := parameter.Get("name").Str
		text := gjson.Parse(encodeJSON(g.generateValue(name, parameter.Get("schema")))).String()
		if text = text[:min(len(text), 2000)]; parameter.Get("in").Str == "path" {
			path = strings.Replace(path, "{"+name+"}", url.PathEscape(text), 1)
		} else if parameter.Get("required").Bool() || g.drawOneIn(3) {
			query.Set(name, text)
		}
	}
	content := operation.Get("requestBody.content")
	if schema := content.Get("application/json.schema"); schema.Exists() {
		sent = encodeJSON(g.generateValue("", schema))
	} else if content.Exists() {
		sent = g.generateCSV()
	}
	return path + "?" + query.Encode(), sent
}

// generateCSV returns a random CSV file for a bulk route.
func (g *requestGenerator) generateCSV() string {
	column := pickRandom(g, "coins", "points", "username", "vip_level", "vip_days", "vip_expires_at")
	cell := func(name, schema string) string {
		return gjson.Parse(encodeJSON(g.generateValue(name, gjson.Parse(schema)))).String()
	}
	return fmt.Sprintf("user_id,%s\n%s,%s\n", column, cell("user_id", "{}"), cell(column, `{"type":"integer","maximum":9007199254740991}`))
}
