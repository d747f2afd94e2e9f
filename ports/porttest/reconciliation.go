package porttest

import (
	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/reconciliation"
	"perkwallet/ports"
)

// CheckReconciliationStore checks that a ports.ReconciliationStore reports only the users in the range. A Fixture's users
// have no accounts, which is one problem each.
func CheckReconciliationStore(f Fixture, store ports.ReconciliationStore) {
	require.Equal(f, 2, readSnapshot(f, store.CountUsers))
	require.Equal(f, []domain.UserID{bob}, readSnapshot(f, func(b ports.Batch, into *[]domain.UserID) { store.ScanUsers(b, alice, 9, into) }))
	problems := readSnapshot(f, func(b ports.Batch, into *[]reconciliation.Problem) {
		store.FindProblems(b, reconciliation.UserRange{After: alice, Last: bob}, func(found reconciliation.Problem) { *into = append(*into, found) })
	})
	require.Len(f, problems, 1)
	require.Equal(f, bob, problems[0].UserID)
	require.Equal(f, reconciliation.UserAccounts, problems[0].Check)
}
