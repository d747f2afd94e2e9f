package delivery

import (
	"cmp"
	"context"

	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/application/rooms"
	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports"
)

// Feed serves the events to readers who poll for them.
type Feed struct {
	pipeline *pipeline.Pipeline
	outbox   *outbox.Outbox
	rooms    *rooms.Service
}

// NewFeed returns the service.
func NewFeed(p *pipeline.Pipeline, events *outbox.Outbox, roomService *rooms.Service) *Feed {
	return &Feed{pipeline: p, outbox: events, rooms: roomService}
}

// FeedRequest asks for the events after a position.
type FeedRequest struct {
	After int64 `query:"after" minimum:"0" maximum:"9007199254740991" doc:"The last seq already read."`
	Limit int   `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// FeedPage is a page of the feed.
type FeedPage struct {
	Items     []event.Event `json:"items"`
	NextAfter int64         `json:"next_after" doc:"Pass it as after to go on."`
}

// ReadEvents returns the events after a position. A reader who follows NextAfter misses none.
func (s *Feed) ReadEvents(ctx context.Context, caller domain.RequestContext, request FeedRequest) (FeedPage, error) {
	found, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, func(b ports.Batch, into *event.ScanResult) {
		s.outbox.LoadSeqRange(b, &into.Retained)
		s.outbox.LoadEvents(b, request.After, request.Limit, &into.Events)
	})
	if err = cmp.Or(err, found.Retained.CheckCursor(request.After)); err != nil {
		return FeedPage{}, err
	}
	page := FeedPage{Items: found.Events, NextAfter: request.After}
	if n := len(page.Items); n > 0 {
		page.NextAfter = page.Items[n-1].Seq
	}
	return page, s.rooms.RenderNotices(ctx, caller.App, page.Items)
}
