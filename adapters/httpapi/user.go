package httpapi

import (
	"context"

	"perkwallet/application/users"
	"perkwallet/domain"
	"perkwallet/domain/profile"
	"perkwallet/ports/paging"
)

func (a *API) registerUserRoutes() {
	const tag = "Users"
	users := a.services.Users
	a.registerWithoutInput(route{pattern: "GET /api/v1/users/me", operationID: "getMe", tag: tag, summary: "Read my profile"}, users.GetUser)
	a.registerWithBody(route{pattern: "PATCH /api/v1/users/me", operationID: "patchMe", tag: tag, summary: "Change my profile or settings",
		example: `{"username":"Alice","settings":{"preferences":{"timezone":"Europe/Paris"}}}`}, users.EditProfile)
	a.registerWithoutInput(route{pattern: "DELETE /api/v1/users/me", operationID: "deleteMe", tag: tag, summary: "Delete my account, and erase my text"}, users.DeleteUser)

	a.registerRoute(route{pattern: "PUT /internal/v1/users/{user_id}", operationID: "putUser", tag: tag, summary: "Register a user, or update their profile",
		example: `{"username":"Alice"}`,
		errors:  listErrors(domain.ErrUserDeleted)}, withOptionalBody(users.PutUser))
	a.registerWithoutInput(route{pattern: "GET /internal/v1/users/{user_id}", operationID: "getUser", tag: tag, summary: "Read a user's profile"}, users.GetUser)
	a.registerWithoutInput(route{pattern: "DELETE /internal/v1/users/{user_id}", operationID: "deleteUser", tag: tag, summary: "Delete a user, and erase their text"}, users.DeleteUser)

	a.registerFilteredList(route{pattern: "GET /v1/admin/users", operationID: "searchUsers", tag: tag, summary: "Find users by id or username"},
		func(ctx context.Context, caller domain.RequestContext, input userQuery, page paging.PageRequest) (paging.Page[profile.Profile], error) {
			return users.SearchUsers(ctx, caller, input.UserSearch, page)
		})
}

type userQuery struct {
	Paging
	users.UserSearch
}

// withOptionalBody adapts a use case whose request has no required field, so that no body counts as {}.
func withOptionalBody[B, O any](execute useCase[B, O]) useCase[struct{ Body *B }, O] {
	return func(ctx context.Context, caller domain.RequestContext, input struct{ Body *B }) (O, error) {
		return execute(ctx, caller, domain.ValueOrZero(input.Body))
	}
}
