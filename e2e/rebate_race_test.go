package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// One instance processes purchases at 23:59:59.999 while the other runs the next day's rebates. In either
// commit order, a purchase is dated before midnight and gets a rebate, or is dated after it.
func TestPurchaseConcurrentWithRebateRunIsEligibleIfDatedBeforeMidnight(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		const buyers, midnight = 24, epoch + day
		p := startInstancePair(t, store, tieredPreset)
		p[0].instance.setClock(midnight - 1)
		p[1].instance.setClock(midnight)
		users := make([]user, buyers+2)
		for i := range users {
			users[i] = p[0].newFundedUser(fmt.Sprint("u", i), 600)
		}
		users[buyers].purchaseVip(6).requireFields("state.paid_vip.started_at_ms", midnight-1)
		require.Equal(t, map[string]int{"OK": buyers + 1}, countByCode(runConcurrently(buyers+1, func(i int) apiResponse {
			if i == buyers {
				return p[1].admin.post("/v1/admin/jobs/daily-rebate/run", nil)
			}
			return users[i].purchaseVip(6)
		})))
		users[buyers+1].purchaseVip(6).requireFields("state.paid_vip.started_at_ms", midnight+1)

		for _, u := range users {
			p[1].newUser(u.id).get(currentRebatePath).requireFields("found", u.getVip().requireOK().getInt("state.paid_vip.started_at_ms") < midnight)
		}
	})
}
