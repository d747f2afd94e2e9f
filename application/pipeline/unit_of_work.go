package pipeline

import (
	"fmt"
	"slices"

	"perkwallet/domain"
	"perkwallet/ports"
)

// unitOfWork is a group's state: what was loaded, with the changes of the commands decided so far on top.
// Each handle keeps its own typed state in it, so there is no struct of all state.
type unitOfWork struct {
	app          domain.AppCode
	states       map[any]any // by handle
	tables       []tableState
	configs      []configState
	scans        []func(ports.Batch)
	userStatuses map[domain.UserID]domain.UserStatus
	revision     int64
}

// tableState is the state of a handle on users' rows.
type tableState interface {
	loadDeclaredRows(ports.Batch)
	saveChanges(ports.Batch)
}

// configState is the state of a ConfigCache.
type configState interface {
	useCached(revision int64) bool
	load(ports.Batch)
	updateCache(revision int64)
}

// getOrCreateState returns handle's state in the unit of work, which create makes on first use.
func getOrCreateState[P any](o *unitOfWork, handle any, create func() *P) *P {
	if found, ok := o.states[handle]; ok {
		return found.(*P)
	}
	state := create()
	o.states[handle] = state
	switch part := any(state).(type) {
	case tableState:
		o.tables = append(o.tables, part)
	case configState:
		o.configs = append(o.configs, part)
	}
	return state
}

// planReads collects each job's declared reads.
func planReads(app domain.AppCode, jobs []*job) *unitOfWork {
	o := &unitOfWork{app: app, states: map[any]any{}, userStatuses: make(map[domain.UserID]domain.UserStatus, len(jobs))}
	p := &ReadPlan{unit: o, groupSize: len(jobs)}
	for _, j := range jobs {
		p.Scope, p.job, j.declaredReads = &j.scope, j, make([]*declaredRead, 0, 8)
		j.err = runWithRecover(func() error {
			j.declareReads(p)
			return nil
		})
	}
	return o
}

func (o *unitOfWork) loadDeclaredRows(tx ports.Tx) {
	if len(o.configs) > 0 {
		tx.LoadRevision(&o.revision)
	}
	for _, t := range o.tables {
		t.loadDeclaredRows(tx)
	}
	for _, scan := range o.scans {
		scan(tx)
	}
}

func (o *unitOfWork) useCachedConfigs() bool {
	return !slices.ContainsFunc(o.configs, func(c configState) bool { return !c.useCached(o.revision) })
}

func (o *unitOfWork) loadConfigs(b ports.Batch) {
	for _, c := range o.configs {
		c.load(b)
	}
}

func (o *unitOfWork) cacheConfigs() {
	for _, c := range o.configs {
		c.updateCache(o.revision)
	}
}

// decideJob runs one job, and rolls back its changes unless it succeeds.
func (o *unitOfWork) decideJob(j *job, clock domain.Millis) {
	if j.err != nil {
		return
	}
	tx := &Tx{Scope: &j.scope, unit: o, declaredReads: j.declaredReads, Now: clock, clock: clock}
	for _, c := range j.declaredReads {
		c.declaredBy = tx
		if c.user == "" || c.user == tx.User {
			tx.Now = max(tx.Now, c.getMinimumTime(clock))
		}
	}
	if j.err = runWithRecover(func() error { return j.decide(tx) }); j.err != nil {
		for _, undo := range slices.Backward(tx.undo) {
			undo()
		}
	}
}

func (o *unitOfWork) saveChanges(b ports.Batch) {
	for _, t := range o.tables {
		t.saveChanges(b)
	}
}

// ReadPlan collects what a command or query needs.
type ReadPlan struct {
	*Scope
	unit      *unitOfWork
	job       *job
	groupSize int // of the group
}

func (p *ReadPlan) declareRead(c *declaredRead) { p.job.declaredReads = append(p.job.declaredReads, c) }

// Tx is one command's or query's view of its group's state.
type Tx struct {
	*Scope
	// Now is the clock, read after locking. It is moved up, by MaxClockSkew at most, to the last write of
	// any state that was declared, so no account or membership sees time decrease after a failover.
	Now domain.Millis

	clock         domain.Millis
	unit          *unitOfWork
	declaredReads []*declaredRead
	undo          []func()
}

// GetNowByUser is Now for each user of a query that is about several.
func (tx *Tx) GetNowByUser() map[domain.UserID]domain.Millis {
	times := map[domain.UserID]domain.Millis{}
	for _, c := range tx.declaredReads {
		times[c.user] = max(times[c.user], c.getMinimumTime(tx.clock))
	}
	return times
}

func (tx *Tx) onRollback(undo func()) { tx.undo = append(tx.undo, undo) }

// Timestamped is state that knows when it was last written. See Tx.Now.
type Timestamped interface {
	WrittenAt() domain.Millis
}

// declaredRead is a value of the unit of work that jobs have declared.
type declaredRead struct {
	user       domain.UserID
	writtenAt  domain.Millis
	declaredBy *Tx // the job now deciding, if it declared the read
}

// requireDeclared panics unless tx declared the read. Without it, a missing Prefetch would read as a missing
// row, or would work only when another job of the group declared it.
func (c *declaredRead) requireDeclared(tx *Tx, of any) {
	if c == nil || c.declaredBy != tx {
		panic(fmt.Sprintf("read of %T was not declared in DeclareReads", of))
	}
}

// MaxClockSkew is how far a stored time can move a command's time past the clock.
const MaxClockSkew = domain.Millis(30 * domain.Second)

// getMinimumTime ignores a last write that is more than MaxClockSkew ahead, because a wrong clock dated it.
func (c *declaredRead) getMinimumTime(clock domain.Millis) domain.Millis {
	if c.writtenAt > clock+MaxClockSkew {
		return clock
	}
	return max(clock, c.writtenAt)
}

func (c *declaredRead) recordWriteTime(value any) {
	if stamped, ok := value.(Timestamped); ok {
		c.writtenAt = max(c.writtenAt, stamped.WrittenAt())
	}
}
