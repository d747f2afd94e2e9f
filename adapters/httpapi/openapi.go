package httpapi

import (
	"bytes"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"github.com/swaggest/swgui/v5emb"

	"perkwallet/domain"
)

const apiDescription = `Coins, VIP memberships and points for consumer apps.

Every reply is the envelope {code, message, request_id, data}. A write that has a command_id or event_id is
safe to send again: a repeat gets the first reply, with the header Idempotent-Replayed: true.`

// operationTags are in the order that the viewer shows them.
var operationTags = []*huma.Tag{
	{Name: "VIP", Description: "Buying VIP, and reading what it gives."},
	{Name: "Coins", Description: "Coin accounts and their ledger."},
	{Name: "Backpack", Description: "The decorations and trial cards that users hold and wear."},
	{Name: "Rebates", Description: "The daily coin rebate."},
	{Name: "Grants", Description: "VIP that operators and managers give."},
	{Name: "Users", Description: "Registration, profiles and deletion."},
	{Name: "Points", Description: "Point accounts, holds and their ledger."},
	{Name: "Chat", Description: "Sessions, messages, model prices and costs."},
	{Name: "Rooms", Description: "Room privileges and VIP notices."},
	{Name: "Events", Description: "The event feed, and the sinks that it is delivered to."},
	{Name: "Catalog", Description: "The program, its levels, and resources."},
	{Name: "Corrections", Description: "Undoing mistakes, and bulk files."},
	{Name: "Set-up", Description: "Apps, keys, jobs and checks."},
	{Name: "Health", Description: "Probes, which need no credential."},
}

func newHumaConfig(version Version) huma.Config {
	return huma.Config{
		RejectUnknownQueryParameters: true,
		Formats:                      map[string]huma.Format{"application/json": jsonFormat},
		OpenAPI: &huma.OpenAPI{
			Info:    &huma.Info{Title: "Perkwallet", Version: string(version), Description: apiDescription},
			Tags:    operationTags,
			Servers: []*huma.Server{{URL: "/"}},
			Components: &huma.Components{
				Schemas: newRegistry(),
				SecuritySchemes: map[string]*huma.SecurityScheme{
					"userToken": {Type: "http", Scheme: "bearer", BearerFormat: "JWT", Description: "A user's token. Its sub is the user."},
					"key":       {Type: "http", Scheme: "bearer", Description: "A key of the app, or the root key."},
					"appCode":   {Type: "apiKey", In: "header", Name: appCodeHeader, Description: "The app. Needed with a user's token and with the root key."},
				},
			},
		},
	}
}

// describeRoute completes a registered route's entry in the document.
func (a *API) describeRoute(r route, method, path string, data reflect.Type) {
	item := a.huma.OpenAPI().Paths[path]
	operation := map[string]*huma.Operation{
		http.MethodGet: item.Get, http.MethodPut: item.Put, http.MethodPost: item.Post, http.MethodPatch: item.Patch, http.MethodDelete: item.Delete,
	}[method]
	domainErrors := slices.Concat(r.errors, []*domain.Error{domain.ErrInvalid, domain.ErrUnauthenticated, domain.ErrForbidden, domain.ErrUnavailable})
	if strings.HasPrefix(path, userPrefix) {
		operation.Security = []map[string][]string{{"userToken": {}, "appCode": {}}}
		domainErrors = append(domainErrors, domain.ErrUserDeleted)
		if method != http.MethodGet && !r.isReadOnly {
			domainErrors = append(domainErrors, domain.ErrRateLimited)
		}
	} else {
		operation.Security = []map[string][]string{{"key": {}}, {"key": {}, "appCode": {}}}
		operation.Description = "Roles: " + strings.Join(listRoleNames(getPermission(r, method, path)), ", ") + "."
	}
	if strings.Contains(path, "{user_id}") {
		operation.Parameters = append(operation.Parameters, newPathParameter("user_id", idSchema{}))
		domainErrors = append(domainErrors, domain.ErrUserNotFound)
	}
	if strings.Contains(path, "{app_code}") {
		operation.Parameters = append(operation.Parameters, newPathParameter("app_code", appCodeSchema{}))
	}
	if operation.RequestBody != nil {
		domainErrors = append(domainErrors, domain.ErrTooLarge)
	}
	if r.example != "" {
		operation.RequestBody.Content["application/json"].Example = json.RawMessage(r.example)
	}
	success := newEnvelopeResponse("Done.", []any{"OK"}, a.huma.OpenAPI().Components.Schemas.Schema(data, true, r.operationID+"Data"))
	if data.Implements(reflect.TypeFor[interface{ Replayed() bool }]()) {
		domainErrors = append(domainErrors, domain.ErrIdempotencyConflict)
		success.Headers = map[string]*huma.Param{replayedHeader: {Description: "true on the reply to a repeat.", Schema: &huma.Schema{Type: huma.TypeString}}}
	}
	operation.Responses = newErrorResponses(domainErrors)
	operation.Responses["200"] = success
}

func listRoleNames(permission domain.Permission) []string {
	names := make([]string, len(permission))
	for i, role := range permission {
		names[i] = string(role)
	}
	return names
}

func newPathParameter(name string, schema huma.SchemaProvider) *huma.Param {
	return &huma.Param{Name: name, In: "path", Required: true, Schema: schema.Schema(nil)}
}

func newErrorResponses(domainErrors []*domain.Error) map[string]*huma.Response {
	codes, descriptions := map[int][]any{}, map[int][]string{}
	for _, domainErr := range domainErrors {
		if status := statusByKind[domainErr.Kind]; !slices.Contains(codes[status], any(domainErr.Code)) {
			codes[status] = append(codes[status], domainErr.Code)
			descriptions[status] = append(descriptions[status], "- `"+domainErr.Code+"`: "+domainErr.Message)
		}
	}
	responses := map[string]*huma.Response{}
	for status := range codes {
		responses[strconv.Itoa(status)] = newEnvelopeResponse(strings.Join(descriptions[status], "\n"), codes[status], &huma.Schema{Type: "null"})
	}
	return responses
}

func newEnvelopeResponse(description string, codes []any, data *huma.Schema) *huma.Response {
	text := &huma.Schema{Type: huma.TypeString}
	return &huma.Response{Description: description, Content: map[string]*huma.MediaType{"application/json": {Schema: &huma.Schema{
		Type: huma.TypeObject, Required: []string{"code", "message", "request_id", "data"},
		Properties: map[string]*huma.Schema{"code": {Type: huma.TypeString, Enum: codes}, "message": text, "request_id": text, "data": data},
	}}}}
}

// registerDocsRoutes serves the document, and a viewer for it from the binary. Call it after every route.
func (a *API) registerDocsRoutes() {
	markNullableFields(a.huma.OpenAPI().Components.Schemas)
	document := sync.OnceValues(func() ([]byte, error) {
		text, err := json.Marshal(a.huma.OpenAPI())
		// huma builds its error messages from this non-standard keyword, which OpenAPI allows only as an extension.
		return bytes.ReplaceAll(text, []byte(`"patternDescription":`), []byte(`"x-pattern-description":`)), err
	})
	a.engine.GET("/openapi.json", func(c *gin.Context) {
		text, err := document()
		if err != nil {
			getRequestState(c.Request.Context()).writeError(err)
			return
		}
		c.Data(http.StatusOK, "application/json", text)
	})
	viewer := gin.WrapH(v5emb.New("Perkwallet API", "/openapi.json", "/docs/"))
	a.engine.GET("/docs", viewer)
	a.engine.GET("/docs/*asset", viewer)
}
