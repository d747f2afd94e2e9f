package membership_test

import (
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/domain"
	"perkwallet/domain/vip"
)

func TestRefundReequipsTheCardThatThePurchaseUnequipped(t *testing.T) {
	for name, test := range map[string]struct {
		afterPurchase     func(f fixture, card uuid.UUID)
		expectedCardLevel int
	}{
		"active card":  {func(fixture, uuid.UUID) {}, 1},
		"expired card": {func(f fixture, _ uuid.UUID) { f.SetTime(applicationtest.AfterDays(5)) }, 0},
		"ended card": {func(f fixture, card uuid.UUID) {
			_, err := f.Corrections.EndEntitlement(f.t.Context(), admin, card)
			require.NoError(f.t, err)
		}, 0},
		"another card is equipped": {func(f fixture, _ uuid.UUID) { f.equipEntitlement(f.grantCard(3, 1)) }, 3},
		"another card was equipped and has expired": {func(f fixture, _ uuid.UUID) {
			f.equipEntitlement(f.grantCard(3, 1))
			f.AdvanceTime(domain.OneDay)
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.addFrame(2)
			card := f.equipEntitlement(f.grantCard(1, 5))
			orderID := f.MustPurchase("alice", 2)
			test.afterPurchase(f, card)
			eventCount := len(f.ListEvents[vip.TrialCardChanged]())

			require.NoError(t, f.refundOrder(orderID))

			require.Equal(t, test.expectedCardLevel, domain.ValueOrZero(f.getState().EquippedTrialCard).Level)
			require.Equal(t, test.expectedCardLevel == 1, len(f.ListEvents[vip.TrialCardChanged]()) == eventCount+1)
			require.Len(t, f.Tables.Decorations.GetRows(), 1, "the card is not saved as a decoration")
		})
	}
}
