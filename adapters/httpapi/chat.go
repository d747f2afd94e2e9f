package httpapi

import (
	"context"
	"uuid"

	"perkwallet/application/conversation"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
	"perkwallet/ports/paging"
)

const (
	chatTag = "Chat"
	// maxMessageBodyBytes fits the largest message even if every byte is written as a six-byte escape.
	maxMessageBodyBytes = 7 * chat.MaxContentBytes
)

func (a *API) registerChatRoutes() {
	a.registerSessionRoutes()
	a.registerMessageRoutes()

	const summary = "Read what each model costs in points"
	prices := a.services.Prices
	a.registerWithoutInput(route{pattern: "GET /api/v1/model-prices", operationID: "getModelPrices", tag: chatTag, summary: summary}, prices.GetPrices)
	a.registerWithoutInput(route{pattern: "GET /internal/v1/model-prices", operationID: "getModelPricesForBackend", tag: chatTag, summary: summary}, prices.GetPrices)
	a.registerWithoutInput(route{pattern: "GET /v1/admin/model-prices", operationID: "getModelPricesForOperator", tag: chatTag, summary: summary}, prices.GetPrices)
	a.registerWithBody(route{pattern: "PUT /v1/admin/model-prices", operationID: "putModelPrices", tag: chatTag, summary: "Replace the price table",
		example: `{"models":[{"model_code":"large","points_per_message":1,"input_points_per_mtok":1000,"output_points_per_mtok":4000}]}`}, prices.PutPrices)
	a.registerRoute(route{pattern: "GET /v1/admin/costs", operationID: "getCosts", tag: chatTag, summary: "Sum what models cost, by day, provider and model",
		errors: listErrors(domain.ErrLimitExceeded)}, a.services.Metering.GetCostReport)
}

func (a *API) registerSessionRoutes() {
	s, sessionErrors := a.services.Sessions, listErrors(chat.ErrSessionNotFound, domain.ErrUserDeleted)
	a.registerWithPublicView(route{pattern: "POST {base}/sessions", operationID: "openSession", tag: chatTag, summary: "Start a session",
		example: `{"title":"Holiday plans"}`,
		errors:  listErrors(chat.ErrAutomationDisabled, chat.ErrSessionNotFound, domain.ErrUserDeleted)}, withOptionalBody(s.OpenSession), toPublicSession)
	a.registerListWithPublicView(route{pattern: "GET {base}/sessions", operationID: "listSessions", tag: chatTag, summary: "List sessions, by last activity"},
		adaptUnfilteredList(s.ListSessions), toPublicSession)
	a.registerWithPublicView(route{pattern: "GET {base}/sessions/{id}", operationID: "getSession", tag: chatTag, summary: "Read a session", errors: listErrors(chat.ErrSessionNotFound)},
		func(ctx context.Context, caller domain.RequestContext, input sessionPath) (conversation.SessionDetail, error) {
			return s.GetSession(ctx, caller, input.ID)
		}, toPublicSessionDetail)
	a.registerWithPublicView(route{pattern: "PATCH {base}/sessions/{id}", operationID: "patchSession", tag: chatTag, summary: "Change a session",
		example: `{"status":"archived"}`,
		errors:  sessionErrors},
		bindSessionID(s.EditSession), toPublicSessionDetail)
	a.registerWithPublicView(route{pattern: "DELETE {base}/sessions/{id}", operationID: "deleteSession", tag: chatTag, summary: "Hide a session", errors: sessionErrors},
		func(ctx context.Context, caller domain.RequestContext, input sessionPath) (chat.Session, error) {
			return s.DeleteSession(ctx, caller, input.ID)
		}, toPublicSession)
}

func (a *API) registerMessageRoutes() {
	s := a.services
	a.registerListWithPublicView(route{pattern: "GET {base}/sessions/{id}/messages", operationID: "listMessages", tag: chatTag, summary: "List a session's messages",
		errors: listErrors(chat.ErrSessionNotFound)},
		func(ctx context.Context, caller domain.RequestContext, input messageQuery, page paging.PageRequest) (paging.Page[chat.Message], error) {
			return s.Sessions.ListMessages(ctx, caller, input.MessageQuery, page)
		}, toPublicMessage)
	a.registerRoute(route{pattern: "POST /api/v1/sessions/{id}/messages", operationID: "postMessage", tag: chatTag, summary: "Store my message",
		example:      `{"event_id":"question-1","content":"Where should we go?"}`,
		maxBodyBytes: maxMessageBodyBytes,
		errors:       listErrors(chat.ErrSessionNotFound, chat.ErrSessionNotActive)}, mapReply(bindSessionID(s.Messages.PostMessage), toPublicMessagePosted))
	a.registerRoute(route{pattern: "POST /internal/v1/users/{user_id}/sessions/{id}/messages", operationID: "chargeMessage", tag: chatTag,
		summary:      "Store a message, and charge for it",
		example:      `{"event_id":"answer-1","role":"assistant","content":"Lisbon.","model_code":"large","input_tokens":800,"output_tokens":100}`,
		maxBodyBytes: maxMessageBodyBytes, sanitizesBody: true, errors: listErrors(
			chat.ErrSessionNotFound, chat.ErrSessionNotActive, chat.ErrModelPriceMissing, points.ErrHoldNotFound, points.ErrHoldClosed,
			ledger.ErrInsufficientBalance, domain.ErrLimitExceeded, domain.ErrUserDeleted,
		)}, bindSessionID(a.chargeMessage))
	a.registerRoute(route{pattern: "DELETE {base}/sessions/{id}/messages/{message_id}", operationID: "deleteMessage", tag: chatTag, summary: "Hide a message",
		errors: listErrors(chat.ErrSessionNotFound, chat.ErrMessageNotFound, domain.ErrUserDeleted)},
		func(ctx context.Context, caller domain.RequestContext, input messagePath) (conversation.MessageDeleted, error) {
			return s.Sessions.DeleteMessage(ctx, caller, input.SessionID, input.ID)
		})
}

type sessionPath struct {
	ID uuid.UUID `path:"id"`
}

type messageQuery struct {
	Paging
	conversation.MessageQuery
}

type messagePath struct {
	SessionID uuid.UUID `path:"id"`
	ID        uuid.UUID `path:"message_id"`
}

type sessionBody[B any] struct {
	ID   uuid.UUID `path:"id"`
	Body B
}

// bindSessionID adapts a use case that takes a session's id and the request's body.
func bindSessionID[B, O any](execute func(context.Context, domain.RequestContext, uuid.UUID, B) (O, error)) useCase[sessionBody[B], O] {
	return func(ctx context.Context, caller domain.RequestContext, input sessionBody[B]) (O, error) {
		return execute(ctx, caller, input.ID, input.Body)
	}
}
