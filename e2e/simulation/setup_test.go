package simulation

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet"
	"perkwallet/adapters/clock"
	"perkwallet/application"
	"perkwallet/application/catalog"
	"perkwallet/application/conversation"
	"perkwallet/application/tenant"
	"perkwallet/application/users"
	"perkwallet/bootstrap"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/e2e/testenv"
)

const (
	appCode   = "app"
	managerID = "manager"
	// epoch is 2030-01-01 00:00:00 UTC.
	epoch int64 = 1_893_456_000_000
	// maxClockSkewSeconds is the maximum offset of an instance's clock ahead of simulated time.
	maxClockSkewSeconds = 20
)

var rootContext = domain.RequestContext{App: appCode, Role: domain.RoleRoot, OperatorID: "root"}

type object = map[string]any

type instance struct {
	application.Services
	clock clock.Clock
}

// simulation is the state shared by all users. It changes only between rounds.
type simulation struct {
	t                 *testing.T
	random            *rand.Rand
	db                *faultyDB
	instances         []*instance
	users             []*user
	weightedKinds     []*commandKind // each kind, repeated weight times
	now               int64
	config            appConfig
	rebatedDays       map[int64]bool // keyed by the day's start
	configChangeCount int
}

func newSimulation(t *testing.T, store testenv.Store, seed uint64, users int) *simulation {
	db, closeDB, err := bootstrap.StoreConfig{DatabaseURL: store.URL, DatabasePoolSize: 16}.WithMigrations().Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(closeDB)
	sim := &simulation{t: t, random: rand.New(rand.NewPCG(seed, 0)), now: epoch, rebatedDays: map[int64]bool{}}
	sim.db = &faultyDB{Database: db, random: rand.New(rand.NewPCG(seed, 1))}
	for range 2 {
		target := &instance{}
		target.clock.StopAt(domain.Millis(epoch))
		instanceServices, cleanup, err := perkwallet.NewServicesOn(bootstrap.Config{LogLevel: "error"}, sim.db, db, &target.clock)
		require.NoError(t, err)
		t.Cleanup(cleanup)
		target.Services = instanceServices
		sim.instances = append(sim.instances, target)
	}
	for i := range commandKinds {
		sim.weightedKinds = append(sim.weightedKinds, slices.Repeat([]*commandKind{&commandKinds[i]}, commandKinds[i].weight)...)
	}
	sim.createApp()
	for i := range users {
		sim.registerUser(domain.UserID(fmt.Sprint("u", i)), rand.New(rand.NewPCG(seed, uint64(2+i))))
	}
	return sim
}

// mustSend retries an operator's request while it is UNAVAILABLE, and requires it to succeed.
func mustSend[R any](sim *simulation, send func() (R, error)) R {
	sim.t.Helper()
	response, err := retryWhileUnavailable(send)
	require.NoError(sim.t, err)
	return response
}

// decodeRequest decodes fields into a use case's request type.
func decodeRequest[R any](sim *simulation, fields object) (r R) {
	text, err := json.Marshal(fields)
	require.NoError(sim.t, cmp.Or(err, domain.JSON(text).Decode(&r)))
	return r
}

func (sim *simulation) createApp() {
	ctx, s := sim.t.Context(), sim.instances[0]
	settings := tenant.AppSettings{
		Name: appCode, Preset: "tiered_privilege_v1", WelcomePoints: new(domain.Amount(welcomePoints)),
		Auth: &tenant.AuthSettings{Hs256Secret: new("a-secret-that-signs-nothing-0123456789")},
	}
	mustSend(sim, func() (any, error) { return s.Apps.PutApp(ctx, rootContext, settings) })
	mustSend(sim, func() (any, error) { return s.Users.PutUser(ctx, rootContext.ForUser(managerID), users.Registration{}) })
	mustSend(sim, func() (any, error) { return s.Grants.AddManager(ctx, rootContext.ForUser(managerID)) })
	sim.changeProgram(s)
	sim.changeLevels(s)
	sim.changePrices(s)
}

func (sim *simulation) registerUser(id domain.UserID, random *rand.Rand) {
	ctx, s := sim.t.Context(), sim.instances[0]
	u := &user{userModel: newUserModel(epoch), simulation: sim, id: id, sessionID: uuid.New(), random: random, outcomeCounts: map[outcome]int{}}
	sessionRequest := decodeRequest[conversation.SessionRequest](sim, object{"session_id": u.sessionID})
	mustSend(sim, func() (any, error) { return s.Users.PutUser(ctx, rootContext.ForUser(id), users.Registration{}) })
	mustSend(sim, func() (any, error) { return s.Sessions.OpenSession(ctx, rootContext.ForUser(id), sessionRequest) })
	sim.users = append(sim.users, u)
}

// advanceRound advances the clocks, and may change the configuration or run a job, on either instance.
func (sim *simulation) advanceRound() {
	msUntilMidnight := day - sim.now%day
	sim.now += pickRandom(sim.random, 0, second, second, 5*second, 10*second, minute, day/2, max(0, msUntilMidnight-10*second), msUntilMidnight)
	for _, target := range sim.instances {
		target.clock.StopAt(domain.Millis(sim.now + pickRandom[int64](sim.random, 0, 0, 1, 5, 10, maxClockSkewSeconds)*second))
	}
	for _, action := range []func(*instance){sim.changeProgram, sim.changeLevels, sim.changePrices, sim.expireHolds, sim.issueRebates, sim.issueRebates} {
		if sim.random.IntN(3) == 0 {
			action(pickRandom(sim.random, sim.instances...))
		}
	}
}

func (sim *simulation) drawLikelyTrue() bool { return sim.random.IntN(8) > 0 }

func selectString(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}

func (sim *simulation) changeProgram(target *instance) {
	r := &sim.config
	r.isProgramActive, r.areCardsEnabled, r.upgradePolicy = sim.drawLikelyTrue(), sim.drawLikelyTrue(), pickRandom(sim.random, "keep_remaining", "replace", "pause")
	r.grantsCards = r.areCardsEnabled && sim.random.IntN(2) == 0
	program := decodeRequest[catalog.ProgramChange](sim, object{
		"program_type": "tiered_privilege_v1", "level_count": 9, "same_level_expiry_policy": "extend",
		"downgrade_purchase_policy": "reject", "benefit_inheritance_policy": "target_only", "trial_card_enabled": r.areCardsEnabled,
		"upgrade_expiry_policy": r.upgradePolicy,
		"grant_mode":            selectString(r.grantsCards, "trial_card", "direct_membership"), "status": selectString(r.isProgramActive, "active", "disabled"),
	})
	mustSend(sim, func() (any, error) { return target.Catalog.PutProgram(sim.t.Context(), rootContext, program) })
	sim.configChangeCount++
}

func (sim *simulation) changeLevels(target *instance) {
	var levels []object
	for n := 1; n < len(sim.config.levels); n++ {
		o := levelConfig{onSale: sim.drawLikelyTrue(), price: 1 + sim.random.Int64N(150), duration: pickDuration(sim.random), rebate: sim.random.Int64N(8)}
		benefits := []object{}
		if o.rebate > 0 {
			benefits = append(benefits, object{"benefit_code": "daily_coin_rebate", "metadata_json": object{"coin_amount": o.rebate}})
		}
		if n >= noticeLevel {
			benefits = append(benefits, object{"benefit_code": "room_entry_notice", "trial_enabled": true}, object{"benefit_code": "online_global_notice", "trial_enabled": true})
		}
		sim.config.levels[n] = o
		levels = append(levels, object{
			"level": n, "name": "VIP", "status": selectString(o.onSale, "active", "disabled"), "price_coin": o.price, "duration_ms": o.duration, "benefits": benefits,
		})
	}
	table := decodeRequest[catalog.LevelsChange](sim, object{"levels": levels})
	mustSend(sim, func() (any, error) { return target.Catalog.PutLevels(sim.t.Context(), rootContext, table) })
	sim.configChangeCount++
}

func (sim *simulation) changePrices(target *instance) {
	sim.config.pointsPerMessage, sim.config.pointsPerMillionTokens = sim.random.Int64N(4), sim.random.Int64N(5000)
	table := chat.PriceTable{Models: []chat.ModelPrice{
		{ModelCode: "m", PointsPerMessage: domain.Amount(sim.config.pointsPerMessage), OutputPointsPerMtok: domain.Amount(sim.config.pointsPerMillionTokens)},
	}}
	mustSend(sim, func() (any, error) { return target.Prices.PutPrices(sim.t.Context(), rootContext, table) })
	sim.configChangeCount++
}

func (sim *simulation) runJob(target *instance, name string) (clock int64) {
	mustSend(sim, func() (any, error) { return target.Scheduler.RunJob(sim.t.Context(), rootContext, name) })
	return int64(target.clock.Now())
}

func (sim *simulation) expireHolds(target *instance) {
	clock := sim.runJob(target, "expire-holds")
	for _, u := range sim.users {
		u.expireHolds(clock)
	}
}

func (sim *simulation) issueRebates(target *instance) {
	dayStart := sim.runJob(target, "daily-rebate") / day * day
	if !sim.config.isProgramActive || sim.rebatedDays[dayStart] {
		return
	}
	sim.rebatedDays[dayStart], sim.config.minChangeTime = true, max(sim.config.minChangeTime, dayStart+1)
	for _, u := range sim.users {
		u.issueRebate(&sim.config, dayStart)
	}
}
