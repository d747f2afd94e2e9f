package pipeline

import "perkwallet/ports"

// WriteQueue is the handle on an update or a deletion that needs no read. The group's later commands do not see it.
type WriteQueue[V any] struct {
	// Write applies the values that a group has queued, in order.
	Write func(b ports.Batch, values []V)
}

// Enqueue queues a value. It counts only if the command succeeds.
func (h *WriteQueue[V]) Enqueue(tx *Tx, value V) { enqueueWrite(tx, h, h.Write, value) }

func enqueueWrite[V any](tx *Tx, handle any, write func(ports.Batch, []V), value V) {
	queued := getOrCreateState(tx.unit, handle, func() *queuedWrites[V] { return &queuedWrites[V]{write: write} })
	tx.onRollback(queued.dropLast)
	queued.values = append(queued.values, value)
}

// queuedWrites is the state of a WriteQueue or an AppendOnlyTable in a unit of work.
type queuedWrites[V any] struct {
	write  func(ports.Batch, []V)
	values []V
}

func (q *queuedWrites[V]) dropLast() { q.values = q.values[:len(q.values)-1] }

func (q *queuedWrites[V]) loadDeclaredRows(ports.Batch) {}

func (q *queuedWrites[V]) saveChanges(b ports.Batch) {
	if len(q.values) > 0 {
		q.write(b, q.values)
	}
}
