package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"perkwallet/e2e/testenv"
)

// openAPIDocument is an instance's OpenAPI document.
type openAPIDocument struct {
	gjson.Result
	// operations is keyed by method and path, as in "GET /api/v1/vip/me".
	operations map[string]gjson.Result
	compiler   *jsonschema.Compiler
}

const documentURL = "urn:perkwallet:openapi"

func (s *instance) loadOpenAPIDocument() openAPIDocument {
	text := s.root.get("/openapi.json").text
	d := openAPIDocument{Result: gjson.Parse(text), operations: map[string]gjson.Result{}, compiler: jsonschema.NewCompiler()}
	for path, item := range d.Get("paths").Map() {
		for method, operation := range item.Map() {
			d.operations[strings.ToUpper(method)+" "+path] = operation
		}
	}
	parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	require.NoError(s.t, err)
	require.NoError(s.t, d.compiler.AddResource(documentURL, parsed))
	d.compiler.AssertFormat()
	return d
}

func (d openAPIDocument) listRoutes() []string { return slices.Sorted(maps.Keys(d.operations)) }

// resolveRef follows a schema's reference.
func (d openAPIDocument) resolveRef(schema gjson.Result) gjson.Result {
	if name, found := strings.CutPrefix(schema.Get("$ref").Str, "#/components/schemas/"); found {
		return d.Get("components.schemas." + gjson.Escape(name))
	}
	return schema
}

// validateResponse validates a successful response against its route's schema.
func (d openAPIDocument) validateResponse(route string, r apiResponse) error {
	return d.validateJSON(route, "responses/200", r.text)
}

// validateJSON validates text against the schema at part, such as "requestBody", of route.
func (d openAPIDocument) validateJSON(route, part, text string) error {
	method, path, _ := strings.Cut(route, " ")
	pointer := strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace(path)
	schema, err := d.compiler.Compile(documentURL + "#/paths/" + pointer + "/" + strings.ToLower(method) + "/" + part + "/content/application~1json/schema")
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func TestRequestBodyExamplesMatchSchemas(t *testing.T) {
	t.Parallel()
	d := startInstance(t, testenv.NewSQLiteStore(t)).loadOpenAPIDocument()
	var routesWithoutExample []string
	for _, route := range d.listRoutes() {
		switch content := d.operations[route].Get("requestBody.content.application/json"); {
		case content.Get("example").Exists():
			require.NoError(t, d.validateJSON(route, "requestBody", content.Get("example").Raw), route)
		case content.Exists():
			routesWithoutExample = append(routesWithoutExample, route)
		}
	}
	require.Equal(t, []string{"PUT /v1/admin/activity/vip-levels", "PUT /v1/admin/activity/vip-program"}, routesWithoutExample, "these routes accept their GET response as the body")
}
