package pipeline

import "perkwallet/ports"

// AppendOnlyTable is the handle on a table that commands only add to, and so need not declare.
type AppendOnlyTable[V any] struct {
	// Add stores rows, in order.
	Add func(b ports.Batch, rows []V)
}

// Append adds a row. It counts only if the command succeeds.
func (h *AppendOnlyTable[V]) Append(tx *Tx, row V) { enqueueWrite(tx, h, h.Add, row) }
