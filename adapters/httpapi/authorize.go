package httpapi

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"perkwallet/domain"
)

// newAuthMiddleware returns the middleware that authenticates and authorizes a route's callers before the body is
// read.
func (a *API) newAuthMiddleware(r route, operation *huma.Operation) func(huma.Context, func(huma.Context)) {
	authorize := a.newUserAuthorizer(operation.Method != http.MethodGet && !r.isReadOnly)
	if !strings.HasPrefix(operation.Path, userPrefix) {
		authorize = a.newKeyAuthorizer(r.isRootOnly, getPermission(r, operation.Method, operation.Path))
	}
	return func(ctx huma.Context, next func(huma.Context)) {
		state := getRequestState(ctx.Context())
		request := state.gin.Request
		err := authorize(state, getBearerToken(request), domain.AppCode(request.Header.Get(appCodeHeader)))
		if err == nil && request.ContentLength > operation.MaxBodyBytes {
			err = domain.ErrTooLarge.WithMessagef("the body must be at most %d bytes", operation.MaxBodyBytes)
		}
		if err != nil {
			state.writeError(err)
			return
		}
		state.caller.RequestID = state.requestID
		// Bodies and replies are always JSON. curl -d, for example, sends a form's Content-Type by default.
		delete(request.Header, "Content-Type")
		delete(request.Header, "Accept")
		if r.isList {
			release, err := a.capacity.lists.acquire(state, state.caller)
			if err != nil {
				state.writeError(err)
				return
			}
			defer release()
		}
		defer a.capacity.meterBody(state)()
		next(ctx)
	}
}

// getPermission returns the roles that may call a route that takes a key.
func getPermission(r route, method, path string) domain.Permission {
	switch isAdmin, isRead := strings.HasPrefix(path, adminPrefix), method == http.MethodGet; {
	case r.isRootOnly:
		return domain.RootOnly
	case isAdmin && isRead:
		return domain.AdminRead
	case isAdmin:
		return domain.AdminWrite
	case isRead:
		return domain.BackendRead
	}
	return domain.BackendWrite
}

type authorizer func(state *requestState, credential string, appCode domain.AppCode) error

func (a *API) newUserAuthorizer(isWrite bool) authorizer {
	return func(state *requestState, token string, appCode domain.AppCode) (err error) {
		if state.caller, err = a.services.Authenticator.AuthenticateUser(state, token, appCode); err != nil {
			return err
		}
		if !isWrite {
			return a.services.Authenticator.CountUserRead(state, state.caller)
		}
		return a.services.Authenticator.CountUserWrite(state, state.caller)
	}
}

func (a *API) newKeyAuthorizer(isRootOnly bool, permission domain.Permission) authorizer {
	return func(state *requestState, key string, appCode domain.AppCode) (err error) {
		if state.caller, err = a.services.Authenticator.AuthenticateKey(state, key); err != nil {
			return err
		}
		if err := state.caller.RequirePermission(permission); err != nil {
			return err
		}
		if !isRootOnly {
			if state.caller, err = a.services.Authenticator.ResolveApp(state, state.caller, appCode); err != nil {
				return err
			}
		}
		return state.bindPathSubject()
	}
}

// bindPathSubject validates the path's user_id and app_code, and copies them into the request context.
func (state *requestState) bindPathSubject() error {
	if user, ok := state.gin.Params.Get("user_id"); ok {
		if err := domain.UserID(user).Validate("user_id"); err != nil {
			return err
		}
		state.caller.User = domain.UserID(user)
	}
	if code, ok := state.gin.Params.Get("app_code"); ok {
		if err := domain.AppCode(code).Validate("app_code"); err != nil {
			return err
		}
		state.caller.App = domain.AppCode(code)
	}
	return nil
}

func getBearerToken(request *http.Request) string {
	scheme, credential, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(credential)
}
