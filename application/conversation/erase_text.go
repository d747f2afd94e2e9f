package conversation

import (
	"context"
	"errors"
	"time"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/application/scheduler"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
)

// Eraser removes the text of deleted users' sessions and messages. It works in bounded batches, so a
// history of any length can be erased and no batch blocks other writes for long. A batch updates rows
// in bulk, so its command must set Scope.ExclusiveTx.
type Eraser struct {
	pipeline        *pipeline.Pipeline
	store           ports.ErasureStore
	erasures        *pipeline.UserRowTable[chat.Erasure]
	pendingSessions *pipeline.RowTable[uuid.UUID, chat.Session]
	erasedRanges    *pipeline.WriteQueue[chat.MessageRange]
}

// NewEraser returns the service.
func NewEraser(p *pipeline.Pipeline, store ports.ErasureStore) *Eraser {
	return &Eraser{
		pipeline: p, store: store,
		erasures:        &pipeline.UserRowTable[chat.Erasure]{Load: store.LoadErasures, Save: store.SaveErasures},
		pendingSessions: &pipeline.RowTable[uuid.UUID, chat.Session]{LoadAll: store.LoadPendingSessions},
		erasedRanges:    &pipeline.WriteQueue[chat.MessageRange]{Write: store.EraseText},
	}
}

// NewJob returns the job that finishes the erasures whose requests were interrupted.
func (s *Eraser) NewJob() scheduler.Job {
	return scheduler.Job{Name: "erase-text", Interval: time.Minute, Run: s.finishAllErasures, IsBehind: s.hasPendingErasures}
}

func (s *Eraser) finishAllErasures(ctx context.Context, app domain.AppCode) error {
	caller := domain.NewSystemContext(app)
	pending, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, s.store.LoadAllErasures)
	for _, erasure := range pending {
		err = errors.Join(err, s.FinishErasure(ctx, caller.ForUser(erasure.UserID)))
	}
	return err
}

func (s *Eraser) hasPendingErasures(ctx context.Context, app domain.AppCode, _ domain.Millis) (bool, error) {
	pending, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: domain.NewSystemContext(app)}, s.store.LoadAllErasures)
	return len(pending) > 0, err
}

// FinishErasure returns once caller.User has no pending erasure.
func (s *Eraser) FinishErasure(ctx context.Context, caller domain.RequestContext) (err error) {
	for hasMore := true; hasMore && err == nil; {
		hasMore, err = s.pipeline.Run(ctx, continueErasure{s, domain.NewSystemContext(caller.App).ForUser(caller.User)})
	}
	return err
}

// DeclareErasure declares the reads of BeginErasure and IsErasing.
func (s *Eraser) DeclareErasure(p *pipeline.ReadPlan) {
	s.erasures.Prefetch(p, p.User)
	s.pendingSessions.PrefetchAll(p, p.User)
}

// BeginErasure erases the first batch, which for most users is the only one.
func (s *Eraser) BeginErasure(tx *pipeline.Tx) {
	s.eraseNextBatch(tx, chat.Erasure{UserID: tx.User})
}

func (s *Eraser) eraseNextBatch(tx *pipeline.Tx, erasure chat.Erasure) {
	erasure, ranges := erasure.Advance(s.pendingSessions.List(tx, tx.User))
	for _, messageRange := range ranges {
		s.erasedRanges.Enqueue(tx, messageRange)
	}
	s.erasures.Put(tx, erasure)
}

// IsErasing reports whether the command's user has text that is still to be erased.
func (s *Eraser) IsErasing(tx *pipeline.Tx) bool {
	erasure, found := s.erasures.Get(tx, tx.User)
	return found && !erasure.Finished
}

// continueErasure erases the next batch, if any, and reports whether more remain.
type continueErasure struct {
	*Eraser
	caller domain.RequestContext
}

func (c continueErasure) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: c.caller, AllowedUserStatuses: pipeline.DeletedUser, ExclusiveTx: true}
}

func (c continueErasure) DeclareReads(p *pipeline.ReadPlan) { c.DeclareErasure(p) }

func (c continueErasure) Decide(tx *pipeline.Tx) (bool, error) {
	if erasure, found := c.erasures.Get(tx, tx.User); found {
		c.eraseNextBatch(tx, erasure)
	}
	return c.IsErasing(tx), nil
}
