package users

import (
	"context"
	"errors"
	"slices"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
)

// Eraser removes the text that one subject stores about a deleted user.
type Eraser interface {
	// BeginErasure runs in the command that deletes the user, which has a transaction to itself.
	BeginErasure(*pipeline.Tx)
}

// IncrementalEraser is an Eraser that may need more than one transaction.
type IncrementalEraser interface {
	Eraser
	// DeclareErasure declares the reads of BeginErasure and IsErasing.
	DeclareErasure(*pipeline.ReadPlan)
	// IsErasing reports whether the command's user has text that is still to be erased.
	IsErasing(*pipeline.Tx) bool
	// FinishErasure returns once the caller's user has none.
	FinishErasure(context.Context, domain.RequestContext) error
}

// Erasers lists the subjects that store users' text.
type Erasers []Eraser

func (e Erasers) listIncremental() (incremental []IncrementalEraser) {
	for _, eraser := range e {
		if eraser, ok := eraser.(IncrementalEraser); ok {
			incremental = append(incremental, eraser)
		}
	}
	return incremental
}

func (e Erasers) declareReads(p *pipeline.ReadPlan) {
	for _, eraser := range e.listIncremental() {
		eraser.DeclareErasure(p)
	}
}

func (e Erasers) isErasing(tx *pipeline.Tx) bool {
	return slices.ContainsFunc(e.listIncremental(), func(eraser IncrementalEraser) bool { return eraser.IsErasing(tx) })
}

func (e Erasers) finishErasure(ctx context.Context, caller domain.RequestContext) (err error) {
	for _, eraser := range e.listIncremental() {
		err = errors.Join(err, eraser.FinishErasure(ctx, caller))
	}
	return err
}
