package httpapi

import (
	"context"
	"uuid"

	"perkwallet/application/delivery"
	"perkwallet/domain"
	"perkwallet/ports/paging"
	"perkwallet/ports/sink"
)

func (a *API) registerSinkRoutes() {
	const tag, parkedEventsPath = "Events", " /v1/admin/sinks/{sink_id}/parked-events"
	s, sinkErrors, parkedEventErrors := a.services.Sinks, listErrors(sink.ErrNotFound), listErrors(sink.ErrNotFound, sink.ErrParkedNotFound)
	a.registerWithBody(route{pattern: "POST /v1/admin/sinks", operationID: "createSink", tag: tag, summary: "Send events to a webhook, a Redis stream or Tencent IM",
		example: `{"kind":"webhook","url":"https://api.example.com/perkwallet","event_types":["VipMembershipChanged"]}`,
		errors:  listErrors(domain.ErrLimitExceeded)}, s.CreateSink)
	a.registerList(route{pattern: "GET /v1/admin/sinks", operationID: "listSinks", tag: tag, summary: "List sinks, each with its lag and last error"}, s.ListSinks)
	a.registerRoute(route{pattern: "DELETE /v1/admin/sinks/{sink_id}", operationID: "deleteSink", tag: tag, summary: "Delete a sink and its parked events", errors: sinkErrors},
		bindSinkID(s.DeleteSink))
	a.registerRoute(route{pattern: "POST /v1/admin/sinks/{sink_id}/pause", operationID: "pauseSink", tag: tag, summary: "Stop a sink's deliveries, and keep its cursor", errors: sinkErrors},
		bindSinkID(s.PauseSink))
	a.registerRoute(route{pattern: "POST /v1/admin/sinks/{sink_id}/resume", operationID: "resumeSink", tag: tag, summary: "Continue a sink's deliveries from its cursor", errors: sinkErrors},
		bindSinkID(s.ResumeSink))

	a.registerFilteredList(route{pattern: "GET" + parkedEventsPath, operationID: "listParkedEvents", tag: tag, summary: "List the events that a receiver rejected", errors: sinkErrors},
		func(ctx context.Context, caller domain.RequestContext, input parkedQuery, page paging.PageRequest) (paging.Page[sink.ParkedEvent], error) {
			return s.ListParkedEvents(ctx, caller, input.ID, page)
		})
	a.registerRoute(route{pattern: "POST" + parkedEventsPath + "/resend", operationID: "resendParkedEvents", tag: tag, summary: "Send all parked events again", errors: sinkErrors},
		parkedEventsUseCase(s.ResendParkedEvents).applyToAll)
	a.registerRoute(route{pattern: "POST" + parkedEventsPath + "/{seq}/resend", operationID: "resendParkedEvent", tag: tag, summary: "Send a parked event again", errors: parkedEventErrors},
		parkedEventsUseCase(s.ResendParkedEvents).applyToOne)
	a.registerRoute(route{pattern: "DELETE" + parkedEventsPath, operationID: "discardParkedEvents", tag: tag, summary: "Give up on all parked events", errors: sinkErrors},
		parkedEventsUseCase(s.DiscardParkedEvents).applyToAll)
	a.registerRoute(route{pattern: "DELETE" + parkedEventsPath + "/{seq}", operationID: "discardParkedEvent", tag: tag, summary: "Give up on a parked event", errors: parkedEventErrors},
		parkedEventsUseCase(s.DiscardParkedEvents).applyToOne)
}

type sinkPath struct {
	ID uuid.UUID `path:"sink_id"`
}

// bindSinkID adapts a use case that takes a sink's id to the route's path parameter.
func bindSinkID(execute func(context.Context, domain.RequestContext, uuid.UUID) (sink.Report, error)) useCase[sinkPath, sink.Report] {
	return func(ctx context.Context, caller domain.RequestContext, input sinkPath) (sink.Report, error) {
		return execute(ctx, caller, input.ID)
	}
}

type parkedQuery struct {
	Paging
	ID uuid.UUID `path:"sink_id"`
}

type parkedPath struct {
	ID  uuid.UUID `path:"sink_id"`
	Seq int64     `path:"seq" minimum:"1" maximum:"9007199254740991"`
}

// parkedEventsUseCase is a use case that applies to one of a sink's parked events, or to all.
type parkedEventsUseCase func(context.Context, domain.RequestContext, uuid.UUID, sink.SeqRange) (delivery.ParkedCount, error)

func (execute parkedEventsUseCase) applyToAll(ctx context.Context, caller domain.RequestContext, input sinkPath) (delivery.ParkedCount, error) {
	return execute(ctx, caller, input.ID, sink.AllSeqs)
}

func (execute parkedEventsUseCase) applyToOne(ctx context.Context, caller domain.RequestContext, input parkedPath) (delivery.ParkedCount, error) {
	return execute(ctx, caller, input.ID, sink.NewSingleSeq(input.Seq))
}
