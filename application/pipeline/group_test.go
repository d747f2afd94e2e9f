package pipeline

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"perkwallet/adapters/gormstore"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var testUsers = []domain.UserID{"a", "b", "c"}

var commandGenerator = rapid.Custom(func(t *rapid.T) testCommand {
	return testCommand{
		User:   rapid.SampledFrom(testUsers).Draw(t, "user"),
		ID:     domain.CommandID(fmt.Sprint(rapid.IntRange(0, 30).Draw(t, "id"))),
		Amount: domain.Amount(rapid.IntRange(-2, 3).Draw(t, "amount")),
		Fault:  rapid.SampledFrom([]fault{noFault, noFault, noFault, noFault, noFault, noFault, noFault, noFault, faultConflict, faultPanic, faultInvalidRow, faultUndeclaredRead}).Draw(t, "fault"),
	}
})

func TestGroupCommitEqualsSerialExecution(t *testing.T) {
	t.Parallel()
	b, apps := newFixture(t), 0
	for seed := range 25 {
		commands := rapid.SliceOfN(commandGenerator, 10, 30).Example(seed)
		apps += 2
		grouped, serial := domain.AppCode(fmt.Sprint("a", apps)), domain.AppCode(fmt.Sprint("a", apps+1))
		b.addApp(t, grouped)
		b.addApp(t, serial)

		var expected []outcome
		for _, a := range commands {
			expected = append(expected, b.commitGroup(t, serial, []testCommand{a})...)
		}
		require.Equal(t, expected, b.commitGroup(t, grouped, commands), "seed %d", seed)
		require.Equal(t, b.readLedgers(t, serial), b.readLedgers(t, grouped), "seed %d", seed)
	}
}

func (b *fixture) readLedgers(t *testing.T, code domain.AppCode) (all []any) {
	t.Helper()
	for _, user := range testUsers {
		caller := domain.NewSystemContext(code).ForUser(user)
		account, err := b.accounts.Query(t.Context(), b.Pipeline, caller)
		entries, _ := b.RunScan(t.Context(), Scope{RequestContext: caller}, func(batch ports.Batch, into *paging.Page[ledger.CoinEntry]) {
			gormstore.Coins{}.ListEntries(batch, user, paging.PageRequest{Limit: 100}, into)
		})
		all = append(all, account, err, entries)
	}
	return all
}

func TestFailedCommandIsIsolatedAndRolledBack(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.addApp(t, "app")
	ok := func(balance domain.Amount) outcome { return outcome{Balance: balance, At: 1000} }
	replayed := ok(5)
	replayed.IsReplay = true
	steps := []struct {
		act      testCommand
		expected outcome
	}{
		{testCommand{User: "a", ID: "1", Fault: faultConflict}, outcome{Failure: "REFUSED"}},
		{testCommand{User: "a", ID: "1", Amount: 5}, outcome{Failure: "USER_NOT_FOUND"}},
		{testCommand{User: "a", ID: "1"}, ok(0)},
		{testCommand{User: "a", ID: "2", Amount: 5, Fault: faultPanic}, outcome{Failure: "INTERNAL"}},
		{testCommand{User: "a", ID: "2", Amount: 5, Fault: faultUndeclaredRead}, outcome{Failure: "INTERNAL"}},
		{testCommand{User: "a", ID: "2", Amount: 5, Fault: faultInvalidRow}, outcome{Failure: "rejected"}},
		{testCommand{User: "a", ID: "2", Amount: 5}, ok(5)},
		{testCommand{User: "a", ID: "2", Amount: 5}, replayed},
		{testCommand{User: "a", ID: "2", Amount: 6}, outcome{Failure: "IDEMPOTENCY_CONFLICT"}},
		{testCommand{User: "a", ID: "3", Amount: -6}, outcome{Failure: "INSUFFICIENT_BALANCE"}},
		{testCommand{User: "a", ID: "3", Amount: -5}, ok(0)},
	}
	var commands []testCommand
	var expected []outcome
	for _, step := range steps {
		commands, expected = append(commands, step.act), append(expected, step.expected)
	}
	require.Equal(t, expected, b.commitGroup(t, "app", commands))
}

func TestTimeIsMonotonicPerUser(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.addApp(t, "app")
	b.commitGroup(t, "app", []testCommand{{User: "a", ID: "1"}})
	b.clock.StopAt(400)
	outcomes := b.commitGroup(t, "app", []testCommand{{User: "a", ID: "2", Amount: 1}, {User: "b", ID: "3"}})
	require.Equal(t, []domain.Millis{1000, 400}, []domain.Millis{outcomes[0].At, outcomes[1].At})
}

// Records are permanent, so a change to this value would turn every honest retry into a conflict.
func TestFingerprintIsStableAcrossReleases(t *testing.T) {
	type before struct {
		Level int    `json:"level"`
		ID    string `json:"command_id"`
	}
	type after struct {
		ID     string `json:"command_id"`
		Coupon string `json:"coupon"`
		Level  int    `json:"level"`
	}
	expected := sha256.Sum256([]byte(`{"command_id":"c","level":3} purchase alice`))
	for _, parameters := range []any{before{ID: "c", Level: 3}, after{ID: "c", Level: 3}} {
		require.Equal(t, expected[:16], NewKey(ports.NamespaceVip, "c", "purchase", "alice", parameters).fingerprint)
	}
}
