package simulation

import "slices"

// The model. This file and the other model_*_test.go import nothing of the service.
//
// Each command is a method of userModel, which updates the model and returns the expected response.
// The caller applies it to a clone, and keeps the clone only if the command succeeds.
//
// A command's time is the maximum of its instance's clock and the update time of each record that it
// reads. The fields that end in At hold those times.

const (
	second int64 = 1000
	minute       = 60 * second
	day          = 24 * 60 * minute

	welcomePoints = 50
	// noticeLevel is the lowest level that has the two notices.
	noticeLevel = 3
)

// expectation is an expected response: a code and, for OK, alternating JSON paths and values.
type expectation struct {
	code           string
	pathValuePairs []any
}

func expectOK(pairs ...any) expectation   { return expectation{"OK", pairs} }
func expectError(code string) expectation { return expectation{code: code} }

type levelConfig struct {
	onSale                  bool
	price, duration, rebate int64
}

// appConfig is the app's configuration.
type appConfig struct {
	isProgramActive, areCardsEnabled, grantsCards bool
	upgradePolicy                                 string
	levels                                        [5]levelConfig // by level; 0 is unused
	pointsPerMessage, pointsPerMillionTokens      int64
	// minChangeTime is 1 ms after the day start of the last rebate run. No membership change is dated earlier.
	minChangeTime int64
}

// commandContext is the configuration and the clock reading of a command.
type commandContext struct {
	*appConfig
	clock int64
}

type account struct {
	balance, entryCount, updatedAt int64
}

func (a *account) postEntry(amount, now int64) {
	if amount != 0 {
		a.balance, a.entryCount, a.updatedAt = a.balance+amount, a.entryCount+1, now
	}
}

// userModel is the expected state of one user. Its ids are captured from the service's responses.
type userModel struct {
	deleted          bool
	profileUpdatedAt int64
	coins, points    account

	history                []membershipChange
	lastOrder              order
	cards                  []card
	equippedCard           card
	latestRebate           rebate
	rebateCount            int64
	isEntryNoticeDisabled  bool
	isOnlineNoticeDisabled bool
	onlineNoticeTimes      []int64
	holds                  []hold
	messageCount           int64
	sessionUpdatedAt       int64
	lastChargedMessageID   string
	refundablePoints       int64
	sessionEnded           bool
}

func newUserModel(now int64) userModel {
	return userModel{coins: account{updatedAt: now}, points: account{balance: welcomePoints, entryCount: 1, updatedAt: now}, sessionUpdatedAt: now, profileUpdatedAt: now}
}

// clone shares history, which is append-only.
func (u userModel) clone() userModel {
	u.cards, u.holds, u.onlineNoticeTimes = slices.Clone(u.cards), slices.Clone(u.holds), slices.Clone(u.onlineNoticeTimes)
	return u
}

// moveCoins takes a negative amount for a debit.
func (u *userModel) moveCoins(m commandContext, amount int64, partial bool) expectation {
	shortfall := max(0, -amount-u.coins.balance)
	if shortfall > 0 && !partial {
		return expectError("INSUFFICIENT_BALANCE")
	}
	u.coins.postEntry(amount+shortfall, max(m.clock, u.coins.updatedAt))
	return expectOK("balance", u.coins.balance, "shortfall", shortfall)
}

type rebate struct {
	id               string
	dayStart, amount int64
	claimed          bool
}

// issueRebate applies the rebate run for dayStart to the user.
func (u *userModel) issueRebate(r *appConfig, dayStart int64) {
	var activeTerm term
	for _, c := range slices.Backward(u.history) {
		if c.changedAt <= dayStart {
			activeTerm = c.advanceTo(dayStart).term
			break
		}
	}
	if level := r.levels[activeTerm.level]; !u.deleted && activeTerm.isActiveAt(dayStart) && level.onSale && level.rebate > 0 {
		u.rebateCount++
		if dayStart > u.latestRebate.dayStart {
			u.latestRebate = rebate{dayStart: dayStart, amount: level.rebate}
		}
	}
}

func (u *userModel) claimRebate(m commandContext) expectation {
	now := max(m.clock, u.coins.updatedAt, u.latestRebate.dayStart)
	switch {
	case u.latestRebate.claimed:
		return expectError("REBATE_ALREADY_CLAIMED")
	case now >= u.latestRebate.dayStart+day:
		return expectError("REBATE_EXPIRED")
	}
	u.latestRebate.claimed = true
	u.coins.postEntry(u.latestRebate.amount, now)
	return expectOK("coin_balance", u.coins.balance, "rebate.claimed_at_ms", now)
}

// setDeleted deletes or restores the user. Neither changes a balance.
func (u *userModel) setDeleted(m commandContext, deleted bool) expectation {
	if u.deleted != deleted {
		u.deleted, u.profileUpdatedAt = deleted, max(m.clock, u.profileUpdatedAt)
	}
	return expectOK()
}

// captureIDs stores the ids of the records that a command created, from its response.
func (u *userModel) captureIDs(field func(path string) string) {
	setIfEmpty := func(id *string, path string) {
		if *id == "" {
			*id = field(path)
		}
	}
	setIfEmpty(&u.lastOrder.id, "order.order_id")
	setIfEmpty(&u.latestRebate.id, "items.0.rebate_id")
	if u.refundablePoints > 0 {
		setIfEmpty(&u.lastChargedMessageID, "message.id")
	}
	if n := len(u.cards); n > 0 {
		setIfEmpty(&u.cards[n-1].id, "trial_card.entitlement_id")
	}
	if n := len(u.holds); n > 0 {
		setIfEmpty(&u.holds[n-1].id, "hold.hold_id")
	}
}
