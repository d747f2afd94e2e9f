package console

import (
	"context"
	"uuid"

	"perkwallet/application/delivery"
	"perkwallet/domain"
	"perkwallet/ports/paging"
	"perkwallet/ports/sink"
)

func newSinksPage() *page {
	types := field{Name: "event_types", Label: "Event types", Kind: kindStringList, Hint: "With spaces between. Left empty, every type."}
	return &page{
		name: "sinks", Title: "Event sinks", Description: "Where the app's events are sent, in order and at least once.",
		loadData: func(req *pageRequest) (any, error) {
			sinks, err := req.services.Sinks.ListSinks(req, req.Caller, paging.PageRequest{Limit: sink.MaxPerApp})
			return sinks.Items, err
		},
		actions: map[string]*action{
			"webhook": newCreateSinkAction("Add a webhook", sink.Webhook,
				field{Name: "url", Label: "URL", Required: true}, types,
				field{Name: "batch_size", Label: "Events in a request", Kind: kindInteger, Value: "1"}),
			"stream": newCreateSinkAction("Add a Redis stream", sink.RedisStream, field{Name: "stream", Label: "Name", Required: true}, types),
			"im": newCreateSinkAction("Add Tencent IM", sink.TencentIM,
				field{Name: "base_url", Label: "URL", Hint: "The REST host of the IM app's region.", Required: true},
				field{Name: "sdk_app_id", Label: "SDKAppID", Kind: kindInteger, Required: true, IsHalfWidth: true},
				field{Name: "identifier", Label: "Administrator's account", Required: true, IsHalfWidth: true},
				field{Name: "secret_key", Label: "Secret key", Kind: kindSecret, Required: true},
				field{Name: "global_group_id", Label: "Group for online notices", Required: true}),
			"resend": {
				Title: "Send the parked events again", shortTitle: "Resend", Description: "These are the events that the receiver rejected.",
				successMessage: "The events are queued.", run: applyToAllParkedEvents((*delivery.Sinks).ResendParkedEvents),
			},
			"discard": {
				Title: "Discard the parked events", shortTitle: "Discard", Description: "They will not be sent again.",
				successMessage: "The events have been discarded.", IsDestructive: true, run: applyToAllParkedEvents((*delivery.Sinks).DiscardParkedEvents),
			},
			"pause": {
				Title: "Pause the sink", shortTitle: "Pause", Description: "It keeps its position, and sends nothing until it is resumed.",
				successMessage: "The sink has been paused.", run: func(req *pageRequest) error { return req.executeWithItemID(req.Caller, req.services.Sinks.PauseSink) },
			},
			"resume": {
				Title: "Resume the sink", shortTitle: "Resume", Description: "It sends every event that is waiting.",
				successMessage: "The sink has been resumed.", run: func(req *pageRequest) error { return req.executeWithItemID(req.Caller, req.services.Sinks.ResumeSink) },
			},
			"delete": {
				Title: "Delete the sink", shortTitle: "Delete", Description: "What it has not sent yet, it never will.", successMessage: "The sink has been deleted.", IsDestructive: true,
				run: func(req *pageRequest) error { return req.executeWithItemID(req.Caller, req.services.Sinks.DeleteSink) },
			},
		},
	}
}

func newCreateSinkAction(title string, kind sink.Kind, fields ...field) *action {
	return &action{
		Title: title, Description: "It gets the events that are written from now on.", successMessage: "The sink has been added.", createsItem: true,
		loadFields: newStaticFieldLoader(append(fields, field{Name: "kind", Value: string(kind)})...),
		run: func(req *pageRequest) error {
			request, err := req.decodeForm[sink.Request]()
			if err != nil {
				return err
			}
			created, err := req.services.Sinks.CreateSink(req, req.Caller, request)
			if err == nil && created.Secret != "" {
				req.ActionResult = created.Secret
			}
			return err
		},
	}
}

// applyToAllParkedEvents returns an action's run function that applies useCase to all of a sink's parked events.
func applyToAllParkedEvents(useCase func(*delivery.Sinks, context.Context, domain.RequestContext, uuid.UUID, sink.SeqRange) (delivery.ParkedCount, error)) func(*pageRequest) error {
	return func(req *pageRequest) error {
		return req.executeWithItemID(req.Caller, func(ctx context.Context, caller domain.RequestContext, id uuid.UUID) (delivery.ParkedCount, error) {
			return useCase(req.services.Sinks, ctx, caller, id, sink.AllSeqs)
		})
	}
}
