package redis

import (
	"context"
	"fmt"
	"slices"

	goredis "github.com/redis/go-redis/v9"
)

// rangePageSize bounds the entries in one XRANGE reply.
const rangePageSize = 1000

// streamState is a stream's length and consumer groups before a batch is added.
type streamState struct {
	key    string
	length int64
	groups []goredis.XInfoGroup
}

// loadStreamState leaves length at 0 if the stream has no consumer groups.
func (s StreamSender) loadStreamState(ctx context.Context, key string) (stream streamState, err error) {
	stream.key = key
	stream.groups, err = s.Client.pool.XInfoGroups(ctx, key).Result()
	if goredis.HasErrorPrefix(err, "no such key") {
		return stream, nil
	}
	if err == nil && len(stream.groups) > 0 {
		stream.length, err = s.Client.pool.XLen(ctx, key).Result()
	}
	return stream, err
}

// checkBacklogs returns an error if a group has maxLen unread or pending entries, which applies
// backpressure to the sink.
func (s StreamSender) checkBacklogs(ctx context.Context, stream streamState, maxLen int64) error {
	for _, group := range stream.groups {
		unreadCount := group.Lag
		// Lag is -1 if Redis reports NULL, and Redis 6.2 reports neither field.
		if group.Lag < 0 || group.Lag == 0 && group.EntriesRead == 0 {
			// The delivered entries are counted, and only as far as decides the check, so the work
			// does not grow with the backlog.
			deliveredCount, err := s.countEntries(ctx, stream.key, group.LastDeliveredID, stream.length+group.Pending-maxLen+1)
			if err != nil {
				return err
			}
			unreadCount = stream.length - deliveredCount
		}
		if backlog := unreadCount + group.Pending; backlog >= maxLen {
			return fmt.Errorf("consumer group %q has %d unread or pending entries, and max_len is %d", group.Name, backlog, maxLen)
		}
	}
	return nil
}

// countEntries returns the number of entries whose id is at most lastID, or limit if there are more.
func (s StreamSender) countEntries(ctx context.Context, key, lastID string, limit int64) (count int64, err error) {
	for start := "-"; count < limit; {
		entries, err := s.Client.pool.XRangeN(ctx, key, start, lastID, min(limit-count, rangePageSize)).Result()
		if err != nil || len(entries) == 0 {
			return count, err
		}
		count, start = count+int64(len(entries)), "("+entries[len(entries)-1].ID
	}
	return count, nil
}

// getMinRetainedID returns the lowest of the groups' last delivered and oldest pending ids.
func (s StreamSender) getMinRetainedID(ctx context.Context, stream streamState) (string, error) {
	var ids []string
	for _, group := range stream.groups {
		ids = append(ids, group.LastDeliveredID)
		if group.Pending == 0 {
			continue
		}
		pending, err := s.Client.pool.XPending(ctx, stream.key, group.Name).Result()
		if err != nil {
			return "", err
		}
		if pending.Count > 0 {
			ids = append(ids, pending.Lower)
		}
	}
	return slices.MinFunc(ids, func(a, b string) int { return slices.Compare(parseEntryID(a), parseEntryID(b)) }), nil
}

// parseEntryID returns the milliseconds and the sequence number of an id that Redis has returned.
func parseEntryID(id string) []uint64 {
	parts := make([]uint64, 2)
	_, _ = fmt.Sscanf(id, "%d-%d", &parts[0], &parts[1])
	return parts
}
