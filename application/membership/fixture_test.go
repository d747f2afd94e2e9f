package membership_test

import (
	"errors"
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/membership"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

var (
	admin             = applicationtest.Admin.ForUser("alice")
	alice             = applicationtest.NewUserContext("alice")
	errConnectionLost = errors.New("connection lost")
)

// fixture has the user alice, with 1000 coins, in a program that has trial cards enabled.
type fixture struct {
	*applicationtest.Fixture
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	f := fixture{applicationtest.New(t), t}
	f.EditProgram(func(rules *vip.Rules) { rules.TrialCardEnabled = true })
	f.AddUser("alice", 1000, 0)
	return f
}

func keepDefaults(fixture) {}

func disableProgram(f fixture) { f.EditProgram(func(rules *vip.Rules) { rules.Status = vip.Disabled }) }

func disableCards(f fixture) {
	f.EditProgram(func(rules *vip.Rules) { rules.TrialCardEnabled = false })
}

func selectCardMode(f fixture) {
	f.EditProgram(func(rules *vip.Rules) { rules.GrantMode = vip.TrialCard })
}

func (f fixture) getState() *vip.State {
	f.t.Helper()
	reply, err := f.Memberships.GetState(f.t.Context(), alice)
	require.NoError(f.t, err)
	return reply.State
}

func (f fixture) requireTerm(expectedLevel, expectedExpiryDay int) {
	f.t.Helper()
	paid := f.getState().PaidVip
	require.NotNil(f.t, paid)
	require.Equal(f.t, expectedLevel, paid.Level)
	require.Equal(f.t, applicationtest.AfterDays(expectedExpiryDay), paid.ExpiresAtMs)
}

func (f fixture) newGrant(level, dayCount int) membership.Grant {
	return membership.Grant{CommandID: f.NewCommandID(), UserID: "alice", Level: level, DurationMs: applicationtest.DaysToDuration(dayCount)}
}

func (f fixture) grantCard(level, dayCount int) uuid.UUID {
	f.t.Helper()
	reply, err := f.Grants.GrantCard(f.t.Context(), admin, f.newGrant(level, dayCount))
	require.NoError(f.t, err)
	return reply.TrialCard.EntitlementID
}

func (f fixture) equipEntitlement(id uuid.UUID) uuid.UUID {
	f.t.Helper()
	_, err := f.Memberships.EquipEntitlement(f.t.Context(), alice, id)
	require.NoError(f.t, err)
	return id
}

func (f fixture) refundOrder(orderID uuid.UUID) error {
	_, err := f.Corrections.RefundOrder(f.t.Context(), admin, orderID, membership.Correction{CommandID: f.NewCommandID(), TicketID: "T-1"})
	return err
}

// addFrame makes a level grant a new avatar frame for the duration of the membership.
func (f fixture) addFrame(level int) backpack.ResourceID {
	frame := f.AddResource("avatar_frame")
	f.SetLevelItems(level, backpack.Item{ResourceID: frame})
	return frame
}
