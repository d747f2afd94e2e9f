package importer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/domain/bulk"
	"perkwallet/ports"
)

// Batch identifies a run of a file, and selects its rows' operation.
type Batch struct {
	ID     domain.CommandID `json:"batch_id" path:"batch_id" example:"spring-2028" doc:"A batch does one thing to each user, once, however often it is sent. Up to 64 characters; letter case is ignored."`
	Kind   bulk.Kind        `json:"kind" query:"kind" required:"true" enum:"members,grants"`
	DryRun bool             `json:"dry_run,omitzero" query:"dry_run" doc:"Apply every rule, and store nothing."`
}

// ApplyBatch executes the rows of chunk. A store failure fails the whole call; a retry with the same rows completes it.
func (s *Service) ApplyBatch(ctx context.Context, caller domain.RequestContext, batch Batch, chunk bulk.Chunk) (report bulk.Report, err error) {
	if batch.ID, err = s.startBatch(ctx, caller, batch, chunk); err != nil {
		return report, err
	}
	report, err = s.applyRows(ctx, caller, batch, chunk.Rows)
	report.BatchID, report.IgnoredColumns = batch.ID, chunk.IgnoredColumns
	report.Failed = bulk.SortFailures(append(report.Failed, chunk.Failed...))
	if err != nil || batch.DryRun {
		return report, err
	}
	return report, s.pipeline.RunTx(ctx, caller.App, func(_ context.Context, tx ports.Tx) error {
		s.recordAudit(tx, caller, batch, ".done", batchResultAudit{report.Applied, report.Replayed, len(report.Failed), report.Totals})
		return nil
	})
}

// startBatch returns the stored spelling of batch.ID. Except in a dry run, it also registers the batch
// and writes the audit record, before any row, so that no crash can leave an applied row unaudited.
func (s *Service) startBatch(ctx context.Context, caller domain.RequestContext, batch Batch, chunk bulk.Chunk) (storedID domain.CommandID, err error) {
	if err := domain.ValidateName("batch_id", string(batch.ID)); err != nil {
		return "", err
	}
	record := bulk.BatchRecord{BatchID: batch.ID, FoldedID: bulk.FoldBatchID(batch.ID), Kind: batch.Kind, OperatorID: caller.OperatorID, CreatedAtMs: s.pipeline.Now()}
	resolveID := func(ctx context.Context, tx ports.Tx) (err error) {
		var records []bulk.BatchRecord
		s.batches.LoadBatches(tx, record.FoldedID, &records)
		if err = tx.Flush(ctx); err == nil {
			storedID, err = bulk.ResolveBatchID(batch.ID, records)
		}
		return err
	}
	if batch.DryRun {
		err = s.pipeline.RunReadOnlyTx(ctx, caller.App, resolveID)
		return storedID, err
	}
	err = s.pipeline.RunTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx) error {
		// The insert is flushed before the read, so that concurrent first runs agree on one spelling.
		s.batches.AddBatchIfAbsent(tx, record)
		if err := tx.Flush(ctx); err != nil {
			return err
		}
		if err := resolveID(ctx, tx); err != nil {
			return err
		}
		s.recordAudit(tx, caller, Batch{ID: storedID, Kind: batch.Kind}, "", batchRequestAudit{chunk.CountRows(), bulk.SumRows(chunk.Rows...)})
		return nil
	})
	return storedID, err
}

// batchRequestAudit is the upper bound of what a request grants. It is the only audit record of an interrupted request.
type batchRequestAudit struct {
	RowCount  int         `json:"rows_sent"`
	MaxTotals bulk.Totals `json:"at_most"`
}

// batchResultAudit is the audit record of a report. Each row is traceable through its ledger entries
// and history, which name the batch and the operator.
type batchResultAudit struct {
	Applied  int         `json:"applied"`
	Replayed int         `json:"replayed"`
	Failed   int         `json:"failed"`
	Totals   bulk.Totals `json:"given"`
}

func (s *Service) recordAudit(tx ports.Tx, caller domain.RequestContext, batch Batch, actionSuffix string, after any) {
	s.audit.RecordInBatch(tx, caller, audit.Change{Action: "bulk." + string(batch.Kind) + actionSuffix, Target: string(batch.ID), After: after})
}

func (s *Service) applyRows(ctx context.Context, caller domain.RequestContext, batch Batch, rows []bulk.Row) (report bulk.Report, err error) {
	// Sorted in index order, consecutive rows write to the same database pages.
	slices.SortFunc(rows, func(a, b bulk.Row) int { return cmp.Compare(a.UserID, b.UserID) })
	commands := make([]pipeline.Command[pipeline.Idempotent], len(rows))
	for i, row := range rows {
		commands[i] = applyRow{s, caller.ForUser(row.UserID), batch, row}
	}
	for i, outcome := range s.pipeline.RunAll(ctx, commands) {
		switch {
		case outcome.Reply.Replayed():
			report.Replayed++
		case outcome.Err == nil || errors.Is(outcome.Err, errDryRun):
			report.Applied++
			report.Totals.Add(bulk.SumRows(rows[i]))
		case errors.Is(outcome.Err, domain.ErrIdempotencyConflict):
			report.Failed = append(report.Failed, bulk.NewFailure(rows[i], domain.ErrIdempotencyConflict.WithMessagef("this batch has already applied a different row to the user")))
		case errors.Is(outcome.Err, domain.ErrUnavailable) || domain.AsError(outcome.Err).Kind == domain.KindInternal:
			return report, outcome.Err
		default:
			report.Failed = append(report.Failed, bulk.NewFailure(rows[i], outcome.Err))
		}
	}
	return report, nil
}
