// Package sink is the destinations of an app's events.
//
// A sink gets the events written after it was made, at least once, and in order: within each group
// for IM, and except for the retries of parked events. Its cursor passes an event only when the
// receiver has accepted it, the event is parked, or the sink filters it out.
// Retries and leases use real time, and the age of an event uses business time.
package sink

import (
	"cmp"
	"strings"
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/domain/room"
)

// ErrNotFound means that the app has no such sink.
var ErrNotFound = domain.NewNotFoundError("sink")

const (
	// MaxPerApp bounds an app's sinks.
	MaxPerApp = 20
	// NoticeTTL is the age after which a notice expires and is not sent to IM.
	NoticeTTL = domain.Minute

	streamBatchSize = 1000
)

// Kind says what receives a sink's events.
type Kind string

// The kinds.
const (
	Webhook     Kind = "webhook"
	RedisStream Kind = "redis_stream"
	TencentIM   Kind = "tencent_im"
)

// Target is a sink's destination and event filter. Each kind has its own fields.
type Target struct {
	Kind       Kind         `json:"kind" enum:"webhook,redis_stream,tencent_im"`
	EventTypes []event.Type `json:"event_types,omitempty" maxItems:"32" doc:"webhook and redis_stream. The default is every type."`

	URL       string `json:"url,omitzero" maxLength:"2048" doc:"webhook. Its query is never shown again, and viewers see only its scheme and host."`
	BatchSize int    `json:"batch_size,omitzero" minimum:"1" maximum:"1000" doc:"webhook. The default is 1. Above 1, the body is {items}."`

	Stream string `json:"stream,omitzero" pattern:"^[!-~]{1,128}$" doc:"redis_stream. The key is perkwallet:{app_code}:{stream}."`
	MaxLen int64  `json:"max_len,omitzero" minimum:"1" maximum:"1000000000" doc:"redis_stream. About how many entries it keeps. The default is 1,000,000."`

	BaseURL       string `json:"base_url,omitzero" maxLength:"2048" doc:"tencent_im. The REST host of the IM app's region."`
	SdkAppID      int64  `json:"sdk_app_id,omitzero" minimum:"1" maximum:"9007199254740991" doc:"tencent_im."`
	Identifier    string `json:"identifier,omitzero" pattern:"^[!-~]{1,32}$" doc:"tencent_im. An administrator's account."`
	GlobalGroupID string `json:"global_group_id,omitzero" pattern:"^[!-~]{1,48}$" doc:"tencent_im. The group that gets online notices."`
}

// Request describes a sink to be made.
type Request struct {
	Target
	SecretKey string `json:"secret_key,omitzero" maxLength:"256" doc:"tencent_im. Never shown again."`
}

// Validate rejects a request that lacks a field of its kind, or has one of another.
func (r Request) Validate() error {
	webhook, stream, im := r.Kind == Webhook, r.Kind == RedisStream, r.Kind == TencentIM
	for _, field := range []struct {
		name                         string
		isSet, isAllowed, isRequired bool
	}{
		{"url", r.URL != "", webhook, webhook},
		{"batch_size", r.BatchSize != 0, webhook, false},
		{"event_types", len(r.EventTypes) > 0, !im, false},
		{"stream", r.Stream != "", stream, stream},
		{"max_len", r.MaxLen != 0, stream, false},
		{"base_url", r.BaseURL != "", im, im},
		{"sdk_app_id", r.SdkAppID != 0, im, im},
		{"identifier", r.Identifier != "", im, im},
		{"secret_key", r.SecretKey != "", im, im},
		{"global_group_id", r.GlobalGroupID != "", im, im},
	} {
		if field.isSet && !field.isAllowed {
			return domain.NewInvalidError(field.name, "is not a field of a %s sink", r.Kind)
		}
		if field.isRequired && !field.isSet {
			return domain.NewInvalidError(field.name, "is required for a %s sink", r.Kind)
		}
	}
	switch {
	case webhook:
		return domain.ValidateWebURL("url", r.URL)
	case strings.ContainsAny(r.BaseURL, "?#"):
		return domain.NewInvalidError("base_url", "must have no query or fragment")
	case im:
		return domain.ValidateWebURL("base_url", r.BaseURL)
	}
	return nil
}

// GetBatchSize returns the most events that one delivery holds.
func (t Target) GetBatchSize() int {
	if t.Kind == RedisStream {
		return streamBatchSize
	}
	return max(1, t.BatchSize)
}

// GetEventTypes returns the types of event that the sink reads, or none for all.
func (t Target) GetEventTypes() []event.Type {
	if t.Kind == TencentIM {
		return room.NoticeTypes
	}
	return t.EventTypes
}

// Accepts reports whether an event of one of GetEventTypes is for the sink. IM skips a join that has no notice.
func (t Target) Accepts(e event.Event) bool {
	if t.Kind != TencentIM {
		return true
	}
	_, hasNotice := room.ParseAnnouncement(e)
	return hasNotice
}

// HasExpiringEvents reports whether the sink's events expire after NoticeTTL.
func (t Target) HasExpiringEvents() bool { return t.Kind == TencentIM }

// IsPartitioned reports whether the sink keeps order only among events with the same GetPartitionKey.
func (t Target) IsPartitioned() bool { return t.Kind == TencentIM }

// GetPartitionKey returns the IM group that receives an event.
func (t Target) GetPartitionKey(e event.Event) string {
	announcement, _ := room.ParseAnnouncement(e)
	return cmp.Or(string(announcement.Room), t.GlobalGroupID)
}

// IsExpired reports whether an event is to be dropped for its age.
func (t Target) IsExpired(e event.Event, now domain.Millis) bool {
	return t.HasExpiringEvents() && now-e.OccurredAtMs > domain.Millis(NoticeTTL)
}

// Sink is a target with its delivery progress.
type Sink struct {
	SinkID uuid.UUID
	Target Target
	// Secret signs deliveries: a webhook's own, or the IM app's key.
	Secret      string
	CreatedAtMs domain.Millis
	// Paused stops deliveries and keeps the cursor.
	Paused bool
	Progress
	Lease
}

// Lease is one worker's right to serve a sink. It keeps deliveries in order across instances. One
// that is lost in mid-delivery causes a duplicate delivery, and never a lost event.
type Lease struct {
	LeaseID       uuid.UUID
	LeasedUntilMs domain.Millis
}
