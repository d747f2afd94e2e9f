package redis

import (
	"cmp"
	"context"

	goredis "github.com/redis/go-redis/v9"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports/sink"
)

// defaultMaxLen is the approximate length of a stream whose sink has no max_len.
const defaultMaxLen = 1_000_000

// StreamSender implements ports.Sender.
type StreamSender struct {
	Client *Client
}

// Send adds an entry for each event, with the event's fields. A batch is one transaction, so a
// failure leaves no gap in the stream. Trimming keeps every entry that a consumer group has not read or acknowledged.
func (s StreamSender) Send(ctx context.Context, app domain.AppCode, destination sink.Sink, events []event.Event) error {
	key := keyPrefix + string(app) + ":" + destination.Target.Stream
	maxLen := cmp.Or(destination.Target.MaxLen, defaultMaxLen)
	stream, err := s.loadStreamState(ctx, key)
	if err == nil {
		err = s.checkBacklogs(ctx, stream, maxLen)
	}
	var minID string
	excessCount := stream.length + int64(len(events)) - maxLen
	if err == nil && len(stream.groups) > 0 && excessCount > 0 {
		minID, err = s.getMinRetainedID(ctx, stream)
	}
	if err != nil {
		return err
	}
	_, err = s.Client.pool.TxPipelined(ctx, func(batch goredis.Pipeliner) error {
		for _, e := range events {
			batch.XAdd(ctx, &goredis.XAddArgs{Stream: key, Values: []any{
				"seq", e.Seq, "event_id", e.EventID.String(), "type", string(e.Type), "user_id", string(e.UserID),
				"occurred_at_ms", int64(e.OccurredAtMs), "data", string(e.Data),
			}})
		}
		if len(stream.groups) == 0 {
			batch.XTrimMaxLenApprox(ctx, key, maxLen, 0)
		} else if excessCount > 0 {
			batch.XTrimMinIDApprox(ctx, key, minID, excessCount)
		}
		return nil
	})
	return err
}
