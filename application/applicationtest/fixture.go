// Package applicationtest wires every service on mocks, for the tests of the use cases.
//
// The ports of the lower subjects are stubbed with the in-memory Tables. Any other mock fails the test
// when it is called, until the test passes its method to Stub or FailStatement, or uses EXPECT.
package applicationtest

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application"
	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/event"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
	"perkwallet/domain/profile"
	"perkwallet/domain/vip"
	"perkwallet/ports/paging"
)

// App is the code of the fixture's app.
const App domain.AppCode = "test"

// The callers of App. ForUser makes one about a user.
var (
	Admin   = domain.RequestContext{App: App, Role: domain.RoleAdmin, OperatorID: "admin-key"}
	Backend = domain.RequestContext{App: App, Role: domain.RoleService, OperatorID: "service-key"}
)

// FirstPage requests the first page of a list.
var FirstPage = paging.PageRequest{Limit: paging.MaxPageSize}

// NewUserContext returns the caller of a user acting for themselves.
func NewUserContext(user domain.UserID) domain.RequestContext {
	return domain.RequestContext{App: App, Role: domain.RoleUser, User: user}
}

// Fixture is every service, with the mocks and tables behind them.
type Fixture struct {
	*pipelinetest.Harness
	application.Services
	InternalServices
	Mocks  Mocks
	Tables Tables

	t            testing.TB
	commandCount int
}

// New returns a fixture with App, the configuration of NewVipConfig, and no users.
func New(t testing.TB, options ...Option) *Fixture {
	f := &Fixture{Harness: pipelinetest.New(t), t: t}
	f.Mocks = newMocks(f.Controller)
	f.stubAppStores()
	f.stubCatalogStores()
	f.stubWalletStores()
	f.stubInventoryStore()
	f.stubMembershipStores()
	f.stubRebateStore()
	f.wireServices(options)
	f.Tables.Apps.Put(app.App{Code: App, Name: "Test", Preset: "none", Secret: "0123456789abcdef0123456789abcdef", ProfileWrites: app.UserWrites, CreatedAtMs: f.Now()})
	f.Tables.VipConfigs.Put(NewVipConfig())
	return f
}

// NewVipConfig returns an active legacy_timed program of three levels. Level n costs 100*n coins for 30 days.
func NewVipConfig() vip.Config {
	rules := vip.NewPreset(string(vip.LegacyTimed)).Program.Rules
	rules.LevelCount = 3
	config := vip.Config{}.WithRules(rules)
	for i := range config.Levels {
		level := &config.Levels[i]
		level.Status, level.PriceCoin, level.DurationMs = vip.Active, domain.Amount(100*level.Level), 30*domain.OneDay
	}
	return config
}

// NewCommandID returns an id that the fixture has not returned before.
func (f *Fixture) NewCommandID() domain.CommandID {
	f.commandCount++
	return domain.CommandID("command-" + strconv.Itoa(f.commandCount))
}

// AddUser registers a user, credits the amounts that are not 0, and returns the user's own caller.
func (f *Fixture) AddUser(user domain.UserID, coinAmount, pointAmount domain.Amount) domain.RequestContext {
	f.t.Helper()
	_, err := f.Users.RegisterUser(f.t.Context(), Backend.ForUser(user), profile.Edit{})
	require.NoError(f.t, err)
	if coinAmount > 0 {
		_, err = f.Coins.Credit(f.t.Context(), Backend.ForUser(user), wallet.CoinCredit{CommandID: f.NewCommandID(), Amount: coinAmount, Reason: "initial balance"})
		require.NoError(f.t, err)
	}
	if pointAmount > 0 {
		account := f.Tables.PointAccounts.Get(user)
		posting, err := account.Post(ledger.Point, ledger.Credit, pointAmount, f.Now())
		require.NoError(f.t, err)
		account.Account = posting.Account
		f.Tables.PointAccounts.Put(account)
		f.Tables.PointEntries.Put(points.Entry{Line: posting.Line, ChangeType: points.ChangeGrant})
	}
	return NewUserContext(user)
}

// GetCoinBalance returns the user's committed coin balance.
func (f *Fixture) GetCoinBalance(user domain.UserID) domain.Amount {
	return f.Tables.CoinAccounts.Get(user).Balance
}

// GetPointBalance returns the user's committed point balance, including the frozen part.
func (f *Fixture) GetPointBalance(user domain.UserID) domain.Amount {
	return f.Tables.PointAccounts.Get(user).Balance
}

// ListEvents returns the data of the committed events of type P, oldest first.
func (f *Fixture) ListEvents[P event.Payload]() (payloads []P) {
	f.t.Helper()
	for _, stored := range f.Tables.Events.GetRows() {
		if payload := new(P); stored.Type == (*payload).EventType() {
			require.NoError(f.t, stored.Data.Decode(payload))
			payloads = append(payloads, *payload)
		}
	}
	return payloads
}

// ListAuditActions returns the action of each committed audit record, oldest first.
func (f *Fixture) ListAuditActions() (actions []string) {
	for _, record := range f.Tables.AuditRecords.GetRows() {
		actions = append(actions, record.Action)
	}
	return actions
}

// RunJob runs a scheduled job for App, as an operator does.
func (f *Fixture) RunJob(name string) error {
	_, err := f.Scheduler.RunJob(f.t.Context(), Admin, name)
	return err
}
