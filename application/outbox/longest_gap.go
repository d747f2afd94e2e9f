package outbox

import (
	"cmp"
	"context"
	"slices"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports"
)

const (
	// gapPrecision is the length up to which readLongestGap does not bisect an interval.
	gapPrecision = domain.Millis(domain.OneDay)
	// maxGapSamples bounds the events that readLongestGap reads.
	maxGapSamples = 500
)

// readLongestGap returns an upper bound on the longest interval without an event, between the oldest
// retained event and now. A forward jump of the clock lies within one such interval, so an age that
// excludes it does not depend on the jump. Events dated after now are ignored.
func (s *Outbox) readLongestGap(ctx context.Context, app domain.AppCode, retained event.SeqRange, now domain.Millis) (gap domain.Millis, err error) {
	samples := []event.Event{{Seq: retained.LastSeq + 1, OccurredAtMs: now}}
	err = s.pipeline.RunReadOnlyTx(ctx, app, func(ctx context.Context, tx ports.Tx) error {
		isRead := map[int64]bool{}
		for seqs := []int64{retained.PrunedSeq + 1, retained.LastSeq}; len(seqs) > 0 && len(isRead)+len(seqs) <= maxGapSamples; {
			found := make([][]event.Event, len(seqs))
			for i, seq := range seqs {
				isRead[seq] = true
				s.store.LoadEvents(tx, seq-1, 1, &found[i])
			}
			if err := tx.Flush(ctx); err != nil {
				return err
			}
			samples = slices.DeleteFunc(append(samples, slices.Concat(found...)...), func(e event.Event) bool { return e.OccurredAtMs > now })
			gap, seqs = measureGaps(samples)
			seqs = slices.DeleteFunc(seqs, func(seq int64) bool { return isRead[seq] })
		}
		return nil
	})
	return gap, err
}

// measureGaps sorts samples by time. It returns the longest interval between two consecutive ones, and
// the middle seq of each interval that is longer than gapPrecision and may contain other events.
func measureGaps(samples []event.Event) (longest domain.Millis, midpoints []int64) {
	slices.SortFunc(samples, func(a, b event.Event) int {
		return cmp.Or(cmp.Compare(a.OccurredAtMs, b.OccurredAtMs), cmp.Compare(a.Seq, b.Seq))
	})
	for i := 1; i < len(samples); i++ {
		before, after := samples[i-1], samples[i]
		gap := after.OccurredAtMs - before.OccurredAtMs
		if longest = max(longest, gap); gap > gapPrecision && after.Seq-before.Seq > 1 {
			midpoints = append(midpoints, (before.Seq+after.Seq)/2)
		}
	}
	return longest, midpoints
}
