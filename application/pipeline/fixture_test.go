package pipeline

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/adapters/clock"
	"perkwallet/adapters/gormstore"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/ledger"
	"perkwallet/domain/profile"
	"perkwallet/e2e/testenv"
	"perkwallet/ports"
)

// fixture is the smallest subject that uses each kind of handle, on embedded SQLite.
type fixture struct {
	*Pipeline
	clock    *clock.Clock
	profiles *UserRowTable[profile.Profile]
	accounts *UserRowTable[ledger.Account]
	entries  *AppendOnlyTable[ledger.CoinEntry]
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	db, err := gormstore.Open(t.Context(), gormstore.Options{URL: testenv.NewSQLiteStore(t).URL, PoolSize: 4})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	require.NoError(t, db.Migrate(t.Context()))
	b, coins := &fixture{clock: &clock.Clock{}}, gormstore.Coins{}
	b.clock.StopAt(1000)
	b.Pipeline = New(db, gormstore.IdempotencyRecords{}, b.clock)
	b.profiles = &UserRowTable[profile.Profile]{Load: gormstore.Profiles{}.LoadProfiles, Save: gormstore.Profiles{}.SaveProfiles}
	b.accounts = &UserRowTable[ledger.Account]{Load: coins.LoadAccounts, Save: coins.SaveAccounts}
	b.entries = &AppendOnlyTable[ledger.CoinEntry]{Add: coins.AddEntries}
	return b
}

func (b *fixture) addApp(t require.TestingT, code domain.AppCode) {
	require.NoError(t, b.RunTx(context.Background(), code, func(_ context.Context, tx ports.Tx) error {
		gormstore.Apps{}.SaveApp(tx, app.App{Secret: string(code), ProfileWrites: app.UserWrites})
		return nil
	}))
}

// fault is what goes wrong with a command, after it has made its changes.
type fault int

const (
	noFault fault = iota
	faultConflict
	faultPanic
	faultInvalidRow
	faultUndeclaredRead
)

var errConflict = domain.NewConflictError("REFUSED", "refused")

// testCommand registers its user if Amount is zero, and otherwise moves Amount.
type testCommand struct {
	fixture *fixture
	app     domain.AppCode
	User    domain.UserID
	ID      domain.CommandID
	Amount  domain.Amount
	Fault   fault
}

type testReply struct {
	Idempotent
	Balance domain.Amount
	At      domain.Millis
}

func (a testCommand) Scope() Scope {
	scope := Scope{RequestContext: domain.NewSystemContext(a.app).ForUser(a.User), Key: NewKey(ports.NamespaceCoins, a.ID, "act", a.User, a.Amount)}
	if a.Amount == 0 {
		scope.AllowedUserStatuses = NewUser
	}
	return scope
}

func (a testCommand) DeclareReads(p *ReadPlan) {
	if a.Fault != faultUndeclaredRead {
		a.fixture.accounts.Prefetch(p, p.User)
	}
}

func (a testCommand) Decide(tx *Tx) (testReply, error) {
	account, _ := a.fixture.accounts.Get(tx, tx.User)
	if tx.GetUserStatus() == domain.UserUnknown {
		account = ledger.NewAccount(tx.User, tx.Now)
		tx.SetUserStatus(domain.UserRegistered)
		a.fixture.profiles.Put(tx, profile.New(tx.User, tx.Now))
		a.fixture.accounts.Put(tx, account)
	}
	if a.Amount != 0 {
		direction, amount := ledger.Credit, a.Amount
		if amount < 0 {
			direction, amount = ledger.Debit, -amount
		}
		posting, err := account.Post(ledger.Coin, direction, amount, tx.Now)
		if err != nil {
			return testReply{}, err
		}
		account = posting.Account
		a.fixture.accounts.Put(tx, account)
		a.fixture.entries.Append(tx, ledger.CoinEntry{Kind: ledger.KindAdjustment, Line: posting.Line})
	}
	switch a.Fault {
	case faultConflict:
		return testReply{}, errConflict
	case faultPanic:
		panic("on purpose")
	case faultInvalidRow:
		a.fixture.entries.Append(tx, ledger.CoinEntry{})
	}
	return testReply{Balance: account.Balance, At: tx.Now}, nil
}

// outcome is what a caller would see.
type outcome struct {
	testReply
	Failure string
}

func newOutcome(reply testReply, err error) outcome {
	switch {
	case errors.Is(err, ports.ErrRejected):
		return outcome{Failure: "rejected"}
	case err != nil:
		return outcome{Failure: domain.AsError(err).Code}
	}
	return outcome{testReply: reply}
}

// commitGroup commits commands as one group, past the batcher.
func (b *fixture) commitGroup(t require.TestingT, code domain.AppCode, commands []testCommand) []outcome {
	runs, jobs := make([]*pendingJob[testReply], len(commands)), make([]*job, len(commands))
	for i, a := range commands {
		a.fixture, a.app = b, code
		runs[i] = b.prepareJob[testReply](context.Background(), a)
		jobs[i] = &runs[i].job
	}
	require.Empty(t, b.Pipeline.commitGroup(code, jobs, false))
	outcomes := make([]outcome, len(commands))
	for i, run := range runs {
		outcomes[i] = newOutcome(run.waitForReply())
	}
	return outcomes
}
