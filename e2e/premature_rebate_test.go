package e2e

import (
	"net/http"
	"testing"

	"perkwallet/e2e/testenv"
)

func TestPrematureRebateOfFormerMemberIsRevokedAndReconciles(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch + hour)
		app := s.newVipApp("app", tieredPreset)
		alice := app.newFundedUser("alice", 600)
		orderID := alice.purchaseVip(6).requireOK().getString("order.order_id")
		s.setClock(epoch + 5*day)
		app.runJob("daily-rebate")
		rebateID := alice.get(currentRebatePath).requireFields("found", true).getString("rebate.rebate_id")

		s.setClock(epoch + 2*hour)
		app.runJob("daily-rebate")
		alice.refundOrder(orderID, newID()).requireOK()
		app.admin.get(reconciliationPath).requireFields("problems", []any{})

		s.setClock(epoch + 5*day)
		alice.claimRebate(rebateID).requireStatus(http.StatusNotFound, "REBATE_NOT_FOUND")
		app.runJob("daily-rebate")
		alice.get(currentRebatePath).requireFields("found", false)
		app.admin.get(reconciliationPath).requireFields("problems", []any{})
	})
}
