package reporting

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/reconciliation"
	"perkwallet/ports"
)

// reconcilePageSize is how many users are checked in one snapshot.
const reconcilePageSize = 2000

// Reconciler checks stored balances against the ledgers.
type Reconciler struct {
	pipeline *pipeline.Pipeline
	store    ports.ReconciliationStore
	// semaphore limits checks to one page at a time, so that concurrent callers cannot exhaust the pool.
	semaphore chan struct{}
}

// NewReconciler returns the service.
func NewReconciler(p *pipeline.Pipeline, store ports.ReconciliationStore) *Reconciler {
	return &Reconciler{pipeline: p, store: store, semaphore: make(chan struct{}, 1)}
}

// ReconcileApp checks the ledgers of caller.App.
func (s *Reconciler) ReconcileApp(ctx context.Context, caller domain.RequestContext) (reconciliation.Report, error) {
	return s.ReconcileWithProgress(ctx, caller, func(int, int) {})
}

// ReconcileWithProgress is ReconcileApp, and passes the number of checked users to reportProgress.
//
// Most checks are about one user, and a user's rows change together. So a short snapshot for each
// page of users gives no false positive under live traffic, takes no lock, and does not delay vacuum.
// The tables with no index by user are then read once, in one more snapshot.
func (s *Reconciler) ReconcileWithProgress(ctx context.Context, caller domain.RequestContext, reportProgress func(done, total int)) (reconciliation.Report, error) {
	var report reconciliation.Report
	total, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, s.store.CountUsers)
	for after, done := domain.UserID(""), 0; err == nil && after != reconciliation.MaxUserID; {
		var users int
		after, users, err = s.checkPage(ctx, caller.App, after, &report)
		done += users
		report.AccountsChecked += 2 * users
		reportProgress(done, max(done, total))
	}
	if err == nil {
		err = s.runSerialized(ctx, caller.App, func(_ context.Context, tx ports.Tx) error {
			s.store.FindAppProblems(tx, report.Add)
			return nil
		})
	}
	report.OK = err == nil && report.ProblemCount == 0
	return report, err
}

func (s *Reconciler) checkPage(ctx context.Context, app domain.AppCode, after domain.UserID, report *reconciliation.Report) (last domain.UserID, count int, err error) {
	var users []domain.UserID
	err = s.runSerialized(ctx, app, func(ctx context.Context, tx ports.Tx) error {
		s.store.ScanUsers(tx, after, reconcilePageSize, &users)
		err := tx.Flush(ctx)
		if last = reconciliation.MaxUserID; len(users) == reconcilePageSize {
			last = users[len(users)-1]
		}
		s.store.FindProblems(tx, reconciliation.UserRange{After: after, Last: last}, report.Add)
		return err
	})
	return last, len(users), err
}

func (s *Reconciler) runSerialized(ctx context.Context, app domain.AppCode, read pipeline.TxFunc) error {
	s.semaphore <- struct{}{}
	defer func() { <-s.semaphore }()
	return s.pipeline.RunReport(ctx, app, read)
}
