package reporting_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/domain"
	"perkwallet/domain/reconciliation"
	"perkwallet/ports"
)

func TestReconcile(t *testing.T) {
	users := make([]domain.UserID, 4500)
	for i := range users {
		users[i] = domain.UserID(fmt.Sprintf("user-%04d", i))
	}
	for name, test := range map[string]struct {
		inconsistentUsers    []domain.UserID
		hasAppProblem        bool
		flushErr             error
		expectedProblemCount int
	}{
		"consistent":                 {},
		"users at page boundaries":   {inconsistentUsers: []domain.UserID{"user-0000", "user-1999", "user-2000", "user-4499"}, expectedProblemCount: 4},
		"rows that have no user":     {inconsistentUsers: []domain.UserID{"zzz"}, expectedProblemCount: 1},
		"a problem of the whole app": {hasAppProblem: true, expectedProblemCount: 1},
		"the store fails":            {flushErr: errConnectionLost},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			store := f.Mocks.ReconciliationStore.EXPECT()
			f.Stub(store.CountUsers, func(_ ports.Batch, into *int) { *into = len(users) })
			f.Stub(store.ScanUsers, func(_ ports.Batch, after domain.UserID, limit int, into *[]domain.UserID) {
				remaining := users[slices.Index(users, after)+1:]
				*into = remaining[:min(limit, len(remaining))]
			})
			f.Stub(store.FindProblems, func(_ ports.Batch, checked reconciliation.UserRange, found func(reconciliation.Problem)) {
				for _, user := range test.inconsistentUsers {
					if checked.After < user && user <= checked.Last {
						found(reconciliation.Problem{Check: reconciliation.CoinBalance, UserID: user})
					}
				}
			})
			f.Stub(store.FindAppProblems, func(_ ports.Batch, found func(reconciliation.Problem)) {
				if test.hasAppProblem {
					found(reconciliation.Problem{Check: reconciliation.EventFeed})
				}
			})
			f.FailFlushes(test.flushErr)

			report, err := f.Reconciler.ReconcileApp(t.Context(), applicationtest.Admin)

			require.ErrorIs(t, err, test.flushErr)
			require.Equal(t, test.expectedProblemCount, report.ProblemCount)
			require.Equal(t, err == nil && test.expectedProblemCount == 0, report.OK)
			require.Equal(t, err == nil, report.AccountsChecked == 2*len(users))
		})
	}
}
