package pipeline

import (
	"context"

	"perkwallet/domain"
	"perkwallet/ports"
)

// UserRow is a value that a user has at most one of. It is passed by value, like a Row.
type UserRow interface {
	Owner() domain.UserID
}

// UserRowTable is the handle on such values. Declare one for each table, once, and share it by pointer.
type UserRowTable[V UserRow] struct {
	Load func(b ports.Batch, users []domain.UserID, found func(V))
	// Save creates or replaces rows.
	Save func(b ports.Batch, rows []V)
}

// Prefetch declares a read of the user's value.
func (h *UserRowTable[V]) Prefetch(p *ReadPlan, user domain.UserID) {
	set := h.getState(p.unit, p.groupSize)
	c := set.cells.getOrCreate(user, user)
	if !c.prefetched {
		c.prefetched, set.users = true, append(set.users, user)
	}
	p.declareRead(&c.declaredRead)
}

// Get returns a value that Prefetch declared, or that this command has Put.
func (h *UserRowTable[V]) Get(tx *Tx, user domain.UserID) (value V, found bool) {
	c := h.getState(tx.unit, 0).cells.getOrCreate(user, user)
	c.requireDeclared(tx, (*V)(nil))
	return c.value, c.found
}

// Put creates or replaces the value of the command's user. It counts only if the command succeeds.
func (h *UserRowTable[V]) Put(tx *Tx, value V) {
	h.getState(tx.unit, 0).cells.getOrCreate(tx.User, tx.User).put(tx, value.Owner(), value)
}

func (h *UserRowTable[V]) getState(o *unitOfWork, size int) *userRowSet[V] {
	return getOrCreateState(o, h, func() *userRowSet[V] {
		return &userRowSet[V]{handle: h, cells: make(cells[domain.UserID, V], size), users: make([]domain.UserID, 0, size)}
	})
}

// userRowSet is the handle's state in a unit of work.
type userRowSet[V UserRow] struct {
	handle *UserRowTable[V]
	cells  cells[domain.UserID, V]
	users  []domain.UserID
}

func (s *userRowSet[V]) loadDeclaredRows(b ports.Batch) {
	s.handle.Load(b, s.users, func(value V) { s.cells[value.Owner()].set(value) })
}

func (s *userRowSet[V]) saveChanges(b ports.Batch) { s.cells.save(b, s.handle.Save) }

// Query returns the value of the caller's user as it is now, or its zero, as a query of its own.
func (h *UserRowTable[V]) Query(ctx context.Context, p *Pipeline, caller domain.RequestContext) (V, error) {
	declareReads := func(plan *ReadPlan) { h.Prefetch(plan, caller.User) }
	return runQuery(ctx, p.getQueues(caller.App).lookups, Scope{RequestContext: caller}, declareReads, func(tx *Tx) (V, error) {
		value, _ := h.Get(tx, caller.User)
		return value, nil
	})
}
