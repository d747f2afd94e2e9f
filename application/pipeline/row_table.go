package pipeline

import (
	"fmt"

	"perkwallet/domain"
	"perkwallet/ports"
)

// Row is a value that a user has several of, told apart by a K. It is passed by value, and whatever
// it points to must never be changed in place.
type Row[K comparable] interface {
	RowKey() domain.RowKey[K]
}

// RowTable is the handle on such values. Declare one for each table, once, and share it by pointer.
type RowTable[K comparable, V Row[K]] struct {
	// Load reads rows by key. Only Prefetch needs it.
	Load func(b ports.Batch, refs []domain.RowKey[K], found func(V))
	// LoadAll reads the bounded set of each user's rows that still matter. Only PrefetchAll needs it.
	LoadAll func(b ports.Batch, users []domain.UserID, found func(V))
	// Save creates or replaces rows.
	Save func(b ports.Batch, rows []V)
}

// Prefetch declares a read of one row.
func (h *RowTable[K, V]) Prefetch(p *ReadPlan, user domain.UserID, key K) {
	set, ref := h.getState(p.unit), domain.RowKey[K]{User: user, Key: key}
	c := set.getCell(ref)
	if !c.prefetched {
		c.prefetched, set.refs = true, append(set.refs, ref)
	}
	p.declareRead(&c.declaredRead)
}

// PrefetchAll declares a read of the user's rows that LoadAll returns.
func (h *RowTable[K, V]) PrefetchAll(p *ReadPlan, user domain.UserID) {
	set := h.getState(p.unit)
	if set.userIndexes[user] == nil {
		set.userIndexes[user], set.users = &userRowIndex[V]{user: user}, append(set.users, user)
	}
	p.declareRead(&set.userIndexes[user].declaredRead)
}

// Get returns a row that Prefetch declared, or that this command has Put.
func (h *RowTable[K, V]) Get(tx *Tx, user domain.UserID, key K) (row V, found bool) {
	c := h.getState(tx.unit).getCell(domain.RowKey[K]{User: user, Key: key})
	c.requireDeclared(tx, row)
	return c.value, c.found
}

// List returns the rows that PrefetchAll declared, as they are now. Others of the user's rows that the
// group has loaded or added may be among them, so the caller picks out the ones that it means.
func (h *RowTable[K, V]) List(tx *Tx, user domain.UserID) []V {
	var rows []V
	index := h.getState(tx.unit).userIndexes[user]
	if index == nil {
		index = &userRowIndex[V]{}
	}
	index.requireDeclared(tx, rows)
	for _, c := range index.cells {
		if c.found {
			rows = append(rows, c.value)
		}
	}
	return rows
}

// Put creates or replaces a row of the command's user. It counts only if the command succeeds.
func (h *RowTable[K, V]) Put(tx *Tx, row V) {
	set, ref := h.getState(tx.unit), row.RowKey()
	c := set.getCell(ref)
	c.put(tx, ref.User, row)
	set.addToUserIndex(c)
}

func (h *RowTable[K, V]) getState(o *unitOfWork) *rowSet[K, V] {
	return getOrCreateState(o, h, func() *rowSet[K, V] {
		return &rowSet[K, V]{handle: h, cells: cells[domain.RowKey[K], V]{}, userIndexes: map[domain.UserID]*userRowIndex[V]{}}
	})
}

// rowSet is the handle's state in a unit of work.
type rowSet[K comparable, V Row[K]] struct {
	handle      *RowTable[K, V]
	cells       cells[domain.RowKey[K], V]
	userIndexes map[domain.UserID]*userRowIndex[V]
	refs        []domain.RowKey[K]
	users       []domain.UserID
}

// userRowIndex lists one user's cells.
type userRowIndex[V any] struct {
	declaredRead
	cells []*cell[V]
}

func (s *rowSet[K, V]) getCell(ref domain.RowKey[K]) *cell[V] {
	return s.cells.getOrCreate(ref, ref.User)
}

func (s *rowSet[K, V]) addToUserIndex(c *cell[V]) {
	if index := s.userIndexes[c.user]; index != nil {
		index.writtenAt = max(index.writtenAt, c.writtenAt)
		if !c.indexed {
			c.indexed, index.cells = true, append(index.cells, c)
		}
	}
}

func (s *rowSet[K, V]) loadDeclaredRows(b ports.Batch) {
	found := func(row V) {
		c := s.getCell(row.RowKey())
		c.set(row)
		s.addToUserIndex(c)
	}
	if len(s.users) > 0 {
		s.handle.LoadAll(b, s.users, found)
	}
	if len(s.refs) > 0 {
		s.handle.Load(b, s.refs, found)
	}
}

func (s *rowSet[K, V]) saveChanges(b ports.Batch) { s.cells.save(b, s.handle.Save) }

// cell is one row of a unit of work, which may be absent.
type cell[V any] struct {
	declaredRead
	value                             V
	found, dirty, prefetched, indexed bool
}

func (c *cell[V]) set(value V) {
	c.value, c.found = value, true
	c.recordWriteTime(&c.value)
}

func (c *cell[V]) put(tx *Tx, owner domain.UserID, value V) {
	if owner != tx.User {
		panic(fmt.Sprintf("Put %T: owner %q is not a locked user", value, owner))
	}
	before := *c
	tx.onRollback(func() {
		c.value, c.found, c.dirty, c.writtenAt = before.value, before.found, before.dirty, before.writtenAt
	})
	c.set(value)
	c.dirty, c.declaredBy = true, tx
}

type cells[K comparable, V any] map[K]*cell[V]

func (m cells[K, V]) getOrCreate(key K, user domain.UserID) *cell[V] {
	c := m[key]
	if c == nil {
		c = &cell[V]{user: user}
		m[key] = c
	}
	return c
}

// save writes each changed row once, however many commands changed it.
func (m cells[K, V]) save(b ports.Batch, save func(ports.Batch, []V)) {
	var changed []V
	for _, c := range m {
		if c.dirty {
			if changed == nil {
				changed = make([]V, 0, len(m))
			}
			changed = append(changed, c.value)
		}
	}
	if len(changed) > 0 {
		save(b, changed)
	}
}
