package ports

import (
	"perkwallet/domain"
	"perkwallet/domain/reconciliation"
)

// ReconciliationStore compares an app's redundant data for consistency.
type ReconciliationStore interface {
	CountUsers(b Batch, into *int)
	// ScanUsers reads the ids of up to limit users who come after a user, in order.
	ScanUsers(b Batch, after domain.UserID, limit int, into *[]domain.UserID)
	// FindProblems runs the per-user checks on the rows of users. It must not share code with the writes that
	// stored them, and its memory must not grow with them.
	FindProblems(b Batch, users reconciliation.UserRange, found func(reconciliation.Problem))
	// FindAppProblems runs the checks whose tables have no index by user, on the whole app.
	FindAppProblems(b Batch, found func(reconciliation.Problem))
}
