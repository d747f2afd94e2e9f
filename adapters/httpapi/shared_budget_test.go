package httpapi

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSharedBudgetLeavesCapacityForOtherUsersAndApps(t *testing.T) {
	budget := newSharedBudget(2048)
	owners := []budgetOwner{{"a", "alice"}, {"a", "bob"}, {"a", ""}, {"b", "alice"}, {"b", ""}, {"c", ""}}
	acquired := make([]int64, len(owners))
	for i, owner := range owners {
		for budget.tryAcquire(owner, 1) {
			acquired[i]++
		}
	}
	require.Equal(t, []int64{1024, 341, 171, 256, 128, 96}, acquired)

	for i, owner := range owners {
		budget.release(owner, acquired[i])
	}
	require.Equal(t, newSharedBudget(2048), budget)
}
