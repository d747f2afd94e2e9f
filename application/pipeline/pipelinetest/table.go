package pipelinetest

import (
	"fmt"
	"slices"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// Table is an in-memory table, in insertion order. Its methods that take a ports.Batch queue a
// statement, and are meant for Harness.Stub.
type Table[V any] struct {
	harness *Harness
	data    tableData
	getKey  func(V) any
}

// NewTable returns an empty table whose primary key is getKey. An append-only table may pass nil.
func NewTable[V any](h *Harness, getKey func(V) any) *Table[V] {
	return &Table[V]{harness: h, data: tableData{rows: []V(nil)}, getKey: getKey}
}

// GetRows returns the committed rows.
func (t *Table[V]) GetRows() []V { return t.getVisibleRows(nil) }

// Get returns the committed row with the key, or the zero V.
func (t *Table[V]) Get(key any) (row V) {
	rows := t.GetRows()
	if index := t.findIndex(rows, key); index >= 0 {
		return rows[index]
	}
	return row
}

// Put commits rows without a transaction, as a test's initial state.
func (t *Table[V]) Put(rows ...V) {
	t.harness.mutex.Lock()
	defer t.harness.mutex.Unlock()
	t.data.rows = t.upsertRows(slices.Clone(t.data.rows.([]V)), rows)
}

// Read queues a read of all rows. read may modify the slice.
func (t *Table[V]) Read(b ports.Batch, read func(rows []V)) {
	tx := unwrapTransaction(b)
	tx.reads = append(tx.reads, func() { read(t.getVisibleRows(tx.writes[:tx.flushedCount])) })
}

// Find queues a read of the rows that match.
func (t *Table[V]) Find(b ports.Batch, matches func(V) bool, found func(V)) {
	t.Read(b, func(rows []V) {
		for _, row := range rows {
			if matches(row) {
				found(row)
			}
		}
	})
}

// List queues a read of the first page of rows, newest first. It supports no cursor.
func (t *Table[V]) List(b ports.Batch, page paging.PageRequest, into *paging.Page[V]) {
	t.ListMatching(b, func(V) bool { return true }, page, into)
}

// ListMatching is List for the rows that match.
func (t *Table[V]) ListMatching(b ports.Batch, matches func(V) bool, page paging.PageRequest, into *paging.Page[V]) {
	t.Read(b, func(rows []V) {
		rows = slices.DeleteFunc(rows, func(row V) bool { return !matches(row) })
		slices.Reverse(rows)
		into.Items = rows[:min(len(rows), page.Limit)]
	})
}

// Update queues a write that replaces all rows by update's result. update may run more than once.
func (t *Table[V]) Update(b ports.Batch, update func(rows []V) []V) {
	t.queueWrite(b, func(rows []V) ([]V, error) { return update(rows), nil })
}

// Save queues an upsert.
func (t *Table[V]) Save(b ports.Batch, saved []V) {
	t.Update(b, func(rows []V) []V { return t.upsertRows(rows, saved) })
}

// SaveRow is Save for one row.
func (t *Table[V]) SaveRow(b ports.Batch, row V) { t.Save(b, []V{row}) }

// Add queues an insert. The commit fails with ports.ErrRejected on a duplicate key.
func (t *Table[V]) Add(b ports.Batch, added []V) {
	t.queueWrite(b, func(rows []V) ([]V, error) {
		expectedCount := len(rows) + len(added)
		if rows = t.upsertRows(rows, added); len(rows) != expectedCount {
			return nil, fmt.Errorf("%w: duplicate key in %T", ports.ErrRejected, added)
		}
		return rows, nil
	})
}

// Delete queues the deletion of the rows that match.
func (t *Table[V]) Delete(b ports.Batch, matches func(V) bool) {
	t.Update(b, func(rows []V) []V { return slices.DeleteFunc(rows, matches) })
}

func (t *Table[V]) queueWrite(b ports.Batch, apply func([]V) ([]V, error)) {
	tx := unwrapTransaction(b)
	tx.writes = append(tx.writes, write{&t.data, func(rows any) (any, error) { return apply(slices.Clone(rows.([]V))) }})
}

// getVisibleRows ignores flushedWrites if one of them fails, because the commit reports that.
func (t *Table[V]) getVisibleRows(flushedWrites []write) []V {
	t.harness.mutex.Lock()
	defer t.harness.mutex.Unlock()
	if changed, _ := applyWrites(flushedWrites); changed[&t.data] != nil {
		return changed[&t.data].([]V)
	}
	return slices.Clone(t.data.rows.([]V))
}

func (t *Table[V]) findIndex(rows []V, key any) int {
	return slices.IndexFunc(rows, func(row V) bool { return t.getKey(row) == key })
}

func (t *Table[V]) upsertRows(rows, saved []V) []V {
	if t.getKey == nil {
		return append(rows, saved...)
	}
	for _, row := range saved {
		if index := t.findIndex(rows, t.getKey(row)); index >= 0 {
			rows[index] = row
		} else {
			rows = append(rows, row)
		}
	}
	return rows
}

// UserTable is the Table behind a pipeline.UserRowTable. Its key is a domain.UserID.
type UserTable[V pipeline.UserRow] struct{ *Table[V] }

// NewUserTable returns an empty table.
func NewUserTable[V pipeline.UserRow](h *Harness) UserTable[V] {
	return UserTable[V]{NewTable(h, func(row V) any { return row.Owner() })}
}

// Get returns the user's committed row, or the zero V.
func (t UserTable[V]) Get(user domain.UserID) V { return t.Table.Get(user) }

// Load queues a read of the users' rows.
func (t UserTable[V]) Load(b ports.Batch, users []domain.UserID, found func(V)) {
	t.Find(b, func(row V) bool { return slices.Contains(users, row.Owner()) }, found)
}

// RowTable is the Table behind a pipeline.RowTable. Its key is a domain.RowKey[K].
type RowTable[K comparable, V pipeline.Row[K]] struct{ *Table[V] }

// NewRowTable returns an empty table.
func NewRowTable[K comparable, V pipeline.Row[K]](h *Harness) RowTable[K, V] {
	return RowTable[K, V]{NewTable(h, func(row V) any { return row.RowKey() })}
}

// Get returns a committed row, or the zero V.
func (t RowTable[K, V]) Get(user domain.UserID, key K) V {
	return t.Table.Get(domain.RowKey[K]{User: user, Key: key})
}

// Load queues a read by key.
func (t RowTable[K, V]) Load(b ports.Batch, keys []domain.RowKey[K], found func(V)) {
	t.Find(b, func(row V) bool { return slices.Contains(keys, row.RowKey()) }, found)
}

// LoadAll queues a read of all the users' rows.
func (t RowTable[K, V]) LoadAll(b ports.Batch, users []domain.UserID, found func(V)) {
	t.Find(b, func(row V) bool { return slices.Contains(users, row.RowKey().User) }, found)
}

// ListForUser is List for one user's rows.
func (t RowTable[K, V]) ListForUser(b ports.Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[V]) {
	t.ListMatching(b, func(row V) bool { return row.RowKey().User == user }, page, into)
}
