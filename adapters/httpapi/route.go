package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"perkwallet/domain"
	"perkwallet/ports/paging"
)

// The prefixes, one for each kind of caller.
const (
	userPrefix    = "/api/v1"
	backendPrefix = "/internal/v1"
	adminPrefix   = "/v1/admin"
	// basePlaceholder expands to userPrefix and to backendPrefix/users/{user_id}.
	basePlaceholder = "{base}"
)

const (
	defaultMaxBodyBytes = 1 << 20
	bodyReadTimeout     = 30 * time.Second
)

// route declares an endpoint. In a path, {user_id} and {app_code} are copied into the domain.RequestContext.
type route struct {
	// pattern is the method and path. A path that starts with {base} is served to users and backends alike.
	pattern string
	// operationID names the operation in generated clients. A backend's copy of a {base} route adds ForUser.
	operationID string
	tag         string
	summary     string
	// example is a body to show, as JSON. A PUT that takes what its GET returns needs none.
	example string
	// errors lists the route's errors in addition to those common to its prefix.
	errors []*domain.Error

	// isRootOnly restricts the route to the root key, which then needs no X-App-Code.
	isRootOnly bool
	// isReadOnly marks a POST that changes nothing, and so counts against a user's read rate limit.
	isReadOnly bool
	// maxBodyBytes overrides defaultMaxBodyBytes.
	maxBodyBytes int64
	// isList is true if the input embeds Paging. Such a route holds a slot of the listLimiter until its reply is sent.
	isList bool
	// sanitizesBody replaces NUL, lone surrogates and invalid UTF-8 in the body, which other routes reject.
	sanitizesBody bool
}

// splitByCaller returns the two routes that a {base} route declares.
func (r route) splitByCaller() (userRoute, backendRoute route) {
	userRoute, backendRoute = r, r
	userRoute.pattern = strings.Replace(r.pattern, basePlaceholder, userPrefix, 1)
	backendRoute.pattern, backendRoute.operationID = strings.Replace(r.pattern, basePlaceholder, backendPrefix+"/users/{user_id}", 1), r.operationID+"ForUser"
	return userRoute, backendRoute
}

// useCase is what a route calls. Its input I has huma's path, query and Body fields.
type useCase[I, O any] func(context.Context, domain.RequestContext, I) (O, error)

// registerWithoutInput registers a use case that takes no input.
func (a *API) registerWithoutInput[O any](r route, execute func(context.Context, domain.RequestContext) (O, error)) {
	a.registerRoute(r, func(ctx context.Context, caller domain.RequestContext, _ struct{}) (O, error) {
		return execute(ctx, caller)
	})
}

// registerWithBody registers a use case whose input is the request's body.
func (a *API) registerWithBody[B, O any](r route, execute func(context.Context, domain.RequestContext, B) (O, error)) {
	a.registerRoute(r, func(ctx context.Context, caller domain.RequestContext, input struct{ Body B }) (O, error) {
		return execute(ctx, caller, input.Body)
	})
}

// Paging is the query of every list.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"100" default:"20"`
	Cursor string `query:"cursor" maxLength:"1024" doc:"The next_cursor of the page before."`
}

// listUseCase is a useCase that also takes the parsed page request.
type listUseCase[I, T any] func(context.Context, domain.RequestContext, I, paging.PageRequest) (paging.Page[T], error)

// registerList registers a use case whose input is a page.
func (a *API) registerList[T any](r route, execute func(context.Context, domain.RequestContext, paging.PageRequest) (paging.Page[T], error)) {
	a.registerFilteredList(r, adaptUnfilteredList(execute))
}

// adaptUnfilteredList adapts a use case whose only input is a page.
func adaptUnfilteredList[T any](execute func(context.Context, domain.RequestContext, paging.PageRequest) (paging.Page[T], error)) listUseCase[Paging, T] {
	return func(ctx context.Context, caller domain.RequestContext, _ Paging, page paging.PageRequest) (paging.Page[T], error) {
		return execute(ctx, caller, page)
	}
}

// pagedInput is an input that embeds Paging. huma finds parameters only in embedded structs.
type pagedInput interface {
	parsePage() (paging.PageRequest, error)
}

func (p Paging) parsePage() (paging.PageRequest, error) {
	return paging.NewPageRequest(p.Limit, p.Cursor)
}

// registerFilteredList is registerList for an input that embeds Paging and has further path or query parameters.
func (a *API) registerFilteredList[I pagedInput, T any](r route, execute listUseCase[I, T]) {
	a.registerRoute(r, parsePaging(execute))
}

// parsePaging returns a use case that parses its input's limit and cursor, and then calls use.
func parsePaging[I pagedInput, T any](execute listUseCase[I, T]) useCase[I, paging.Page[T]] {
	return func(ctx context.Context, caller domain.RequestContext, input I) (paging.Page[T], error) {
		page, err := input.parsePage()
		if err != nil {
			return paging.Page[T]{}, err
		}
		return execute(ctx, caller, input, page)
	}
}

// handlerOutput is the output of every huma handler: the reply writes itself.
type handlerOutput struct{ Body func(huma.Context) }

// registerRoute registers a use case with huma, behind authorization, and adds it to the OpenAPI document.
func (a *API) registerRoute[I, O any](r route, execute useCase[I, O]) {
	method, path, _ := strings.Cut(r.pattern, " ")
	if strings.HasPrefix(path, basePlaceholder) {
		userRoute, backendRoute := r.splitByCaller()
		a.registerRoute(userRoute, execute)
		a.registerRoute(backendRoute, execute)
		return
	}
	_, r.isList = any(new(I)).(pagedInput)
	operation := huma.Operation{
		Method: method, Path: path, OperationID: r.operationID, Summary: r.summary, Tags: []string{r.tag},
		DefaultStatus: http.StatusOK, MaxBodyBytes: cmp.Or(r.maxBodyBytes, defaultMaxBodyBytes), BodyReadTimeout: bodyReadTimeout,
	}
	operation.Middlewares = huma.Middlewares{a.newAuthMiddleware(r, &operation)}
	if r.sanitizesBody {
		operation.Middlewares = append(operation.Middlewares, sanitizeBody(operation.MaxBodyBytes))
	}
	huma.Register(a.huma, operation, func(ctx context.Context, input *I) (*handlerOutput, error) {
		state := getRequestState(ctx)
		output, err := a.executeUseCase(state, execute, *input)
		return &handlerOutput{Body: func(huma.Context) { state.writeResult(&output, err) }}, nil
	})
	a.describeRoute(r, method, path, reflect.TypeFor[O]())
}

// executeUseCase calls a use case, or returns errOverloaded if the caller's quota of in-flight requests is used
// up.
func (a *API) executeUseCase[I, O any](state *requestState, execute useCase[I, O], input I) (output O, err error) {
	owner := getBudgetOwner(state.caller)
	if !a.capacity.requests.tryAcquire(owner, 1) {
		return output, errOverloaded
	}
	defer a.capacity.requests.release(owner, 1)
	return a.services.Users.RegisterOnFirstUse(state, state.caller, func() (O, error) { return execute(state, state.caller, input) })
}

// listErrors lists a route's errors.
func listErrors(list ...*domain.Error) []*domain.Error { return list }
