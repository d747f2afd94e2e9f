package httpapi

import (
	"context"

	"perkwallet/application/conversation"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/points"
	"perkwallet/ports/paging"
)

// These types are the replies under /api/v1. They omit what the models cost the app, which would show
// its margin. A view is made after the use case returns, so it covers stored idempotency records too.

// omittedField shadows an embedded field of the same name. It is never set, so omitzero removes the field
// from the reply, and the hidden tag removes it from the OpenAPI document.
type omittedField bool

type publicSession struct {
	chat.Session
	TotalCost omittedField `json:"total_cost,omitzero" hidden:"true"`
}

type publicMessage struct {
	chat.Message
	Cost omittedField `json:"cost,omitzero" hidden:"true"`
}

type messagePosted struct {
	pipeline.Idempotent
	Message publicMessage `json:"message"`
	Session publicSession `json:"session"`
}

type publicPointsEntry struct {
	points.Entry
	Metadata publicPointsMetadata `json:"metadata"`
}

type publicPointsMetadata struct {
	points.Metadata
	Charge *publicCharge `json:"charge,omitzero"`
}

type publicCharge struct {
	chat.Charge
	Cost omittedField `json:"cost,omitzero" hidden:"true"`
}

func toPublicSession(session chat.Session) publicSession { return publicSession{Session: session} }

func toPublicSessionDetail(detail conversation.SessionDetail) publicSession {
	return toPublicSession(detail.Session)
}

func toPublicMessage(message chat.Message) publicMessage { return publicMessage{Message: message} }

func toPublicMessagePosted(posted conversation.MessagePosted) messagePosted {
	return messagePosted{Idempotent: posted.Idempotent, Message: toPublicMessage(posted.Message), Session: toPublicSession(posted.Session)}
}

func toPublicPointsEntry(entry points.Entry) publicPointsEntry {
	metadata := publicPointsMetadata{Metadata: entry.Metadata}
	if charge := entry.Metadata.Charge; charge != nil {
		metadata.Charge = &publicCharge{Charge: *charge}
	}
	return publicPointsEntry{Entry: entry, Metadata: metadata}
}

// mapReply returns use with its reply converted by toView.
func mapReply[I, O, V any](execute useCase[I, O], toView func(O) V) useCase[I, V] {
	return func(ctx context.Context, caller domain.RequestContext, input I) (V, error) {
		output, err := execute(ctx, caller, input)
		return toView(output), err
	}
}

// registerWithPublicView registers a {base} route whose reply to an app user is converted by toView.
func (a *API) registerWithPublicView[I, O, V any](r route, execute useCase[I, O], toView func(O) V) {
	userRoute, backendRoute := r.splitByCaller()
	a.registerRoute(userRoute, mapReply(execute, toView))
	a.registerRoute(backendRoute, execute)
}

// registerListWithPublicView is registerWithPublicView for a list, whose items toView converts.
func (a *API) registerListWithPublicView[I pagedInput, T, V any](r route, execute listUseCase[I, T], toView func(T) V) {
	a.registerWithPublicView(r, parsePaging(execute), func(page paging.Page[T]) paging.Page[V] { return page.Map(toView) })
}
