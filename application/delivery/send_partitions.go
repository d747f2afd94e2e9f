package delivery

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"perkwallet/domain/event"
	"perkwallet/ports/sink"
)

const (
	// partitionWindowSize is the most events sent between two updates of a partitioned sink's cursor:
	// one second at Tencent IM's rate limit.
	partitionWindowSize = 160
	// maxConcurrentPartitions reaches that rate limit at round-trip times of up to 200 ms.
	maxConcurrentPartitions = 32
)

// deliverPartitions sends events concurrently across partitions, and in order within each. The cursor
// stops before the first event that must be sent again. Later events that were already delivered are
// then repeated, and the receiver deduplicates them.
func (w *deliveryWorker) deliverPartitions(ctx context.Context, stored, rendered []event.Event) error {
	results := &sendResults{errs: make([]error, len(stored)), firstFailureIndex: len(stored)}
	var senders errgroup.Group
	senders.SetLimit(maxConcurrentPartitions)
	for _, indexes := range partitionEvents(w.sink.Target, stored) {
		senders.Go(func() error {
			for _, index := range indexes {
				if results.hasFailureBefore(index) {
					break
				}
				err := w.shutdownCtx.Err()
				if err == nil {
					err = w.sendBatch(ctx, rendered[index:index+1])
				}
				results.recordResult(index, err)
			}
			return nil
		})
	}
	_ = senders.Wait() // Every error is in results.
	for index, sendErr := range results.errs {
		if err := w.recordOutcome(ctx, stored[index:index+1], 1, sendErr); err != nil {
			return err
		}
	}
	return nil
}

// partitionEvents returns the indexes of each partition's events, with partitions in order of first event.
func partitionEvents(target sink.Target, events []event.Event) (partitions [][]int) {
	partitionByKey := map[string]int{}
	for index, e := range events {
		key := target.GetPartitionKey(e)
		if _, exists := partitionByKey[key]; !exists {
			partitionByKey[key], partitions = len(partitions), append(partitions, nil)
		}
		partitions[partitionByKey[key]] = append(partitions[partitionByKey[key]], index)
	}
	return partitions
}

// sendResults collects the result of each event. Every event before firstFailureIndex gets one.
type sendResults struct {
	mu                sync.Mutex
	errs              []error
	firstFailureIndex int
}

func (r *sendResults) hasFailureBefore(index int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.firstFailureIndex < index
}

func (r *sendResults) recordResult(index int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.errs[index] = err
	if err != nil && !sink.IsPermanent(err) && !errors.Is(err, errEventExpired) {
		r.firstFailureIndex = min(r.firstFailureIndex, index)
	}
}
