package simulation

import (
	"fmt"
	"slices"
)

type term struct{ level, expiresAt int64 }

func (t term) isActiveAt(now int64) bool { return t.level > 0 && now < t.expiresAt }

// schedule is the active term, and the queued milliseconds of each level.
type schedule struct {
	term
	queuedMsByLevel [5]int64
}

// advanceTo activates queued terms, highest level first, up to now.
func (s schedule) advanceTo(now int64) schedule {
	for level := len(s.queuedMsByLevel) - 1; level > 0 && s.expiresAt <= now; level-- {
		if s.queuedMsByLevel[level] > 0 {
			s.term, s.queuedMsByLevel[level] = term{int64(level), s.expiresAt + s.queuedMsByLevel[level]}, 0
		}
	}
	return s
}

// listQueuedFields returns the paths and values of paid_vip.queued.
func (s schedule) listQueuedFields() (pairs []any) {
	var count int64
	for next := s.advanceTo(s.expiresAt); next != s; s, next = next, next.advanceTo(next.expiresAt) {
		path := fmt.Sprint("state.paid_vip.queued.", count)
		pairs = append(pairs, path+".level", next.level, path+".starts_at_ms", s.expiresAt, path+".expires_at_ms", next.expiresAt)
		count++
	}
	return append(pairs, "state.paid_vip.queued.#", count)
}

type membershipChange struct {
	schedule
	changedAt int64
}

// order is the last purchase. version is the length of the history just after it.
type order struct {
	id               string
	price            int64
	version          int
	previousSchedule schedule
	unequippedCard   card
}

type card struct {
	id string
	term
	updatedAt int64
}

func (u *userModel) getMembership() membershipChange {
	if len(u.history) == 0 {
		return membershipChange{}
	}
	return u.history[len(u.history)-1]
}

func (u *userModel) getVipTime(m commandContext) int64 {
	return max(m.clock, u.getMembership().changedAt, u.equippedCard.updatedAt)
}

func (u *userModel) getChangeTime(m commandContext) int64 {
	return max(u.getVipTime(m), m.minChangeTime)
}

func (u *userModel) getEffectiveLevel(m commandContext, now int64) int64 {
	switch paid := u.getMembership().advanceTo(now); {
	case m.isProgramActive && m.areCardsEnabled && u.equippedCard.isActiveAt(now):
		return u.equippedCard.level
	case m.isProgramActive && paid.isActiveAt(now):
		return paid.level
	}
	return 0
}

// expectVipState expects success, with the VIP state at now and extraFields.
func (u *userModel) expectVipState(m commandContext, now int64, extraFields ...any) expectation {
	paid := u.getMembership().advanceTo(now)
	extraFields = append(extraFields, paid.listQueuedFields()...)
	return expectOK(append(extraFields, "state.paid_vip.level", paid.level, "state.paid_vip.expires_at_ms", paid.expiresAt,
		"state.effective_vip.level", u.getEffectiveLevel(m, now), "state.server_time_ms", now)...)
}

// extendMembership applies the purchase rules, and returns the error code of a violated one, or "".
func (u *userModel) extendMembership(m commandContext, policy string, level, now int64) string {
	current, from := u.getMembership().advanceTo(now), now
	switch {
	case !m.isProgramActive:
		return "PROGRAM_DISABLED"
	case !m.levels[level].onSale:
		return "LEVEL_UNAVAILABLE"
	case !current.isActiveAt(now):
	case level < current.level:
		return "DOWNGRADE_REJECTED"
	case level == current.level || policy == "keep_remaining":
		from = current.expiresAt
	case policy == "pause":
		current.queuedMsByLevel[current.level] += current.expiresAt - now
	}
	current.term = term{level, from + m.levels[level].duration}
	u.history = append(u.history, membershipChange{current, now})
	return ""
}

func (u *userModel) purchaseVip(m commandContext, level, expectedPrice int64) expectation {
	now, price, replaced := max(u.getChangeTime(m), u.coins.updatedAt), m.levels[level].price, u.getMembership().schedule
	switch code := u.extendMembership(m, m.upgradePolicy, level, now); {
	case code != "":
		return expectError(code)
	case expectedPrice != price:
		return expectError("PRICE_CHANGED")
	case price > u.coins.balance:
		return expectError("INSUFFICIENT_BALANCE")
	}
	u.coins.postEntry(-price, now)
	u.lastOrder = order{price: price, version: len(u.history), previousSchedule: replaced}
	if u.equippedCard.isActiveAt(now) && u.equippedCard.level < level {
		u.lastOrder.unequippedCard, u.equippedCard = u.equippedCard, card{}
	}
	return u.expectVipState(m, now, "coin_balance", u.coins.balance, "order.price_coin", price)
}

func (u *userModel) refundOrder(m commandContext) expectation {
	if u.lastOrder.version != len(u.history) {
		return expectError("ORDER_NOT_REFUNDABLE")
	}
	now := max(u.getChangeTime(m), u.coins.updatedAt, u.lastOrder.unequippedCard.updatedAt)
	u.coins.postEntry(u.lastOrder.price, now)
	if u.lastOrder.unequippedCard.isActiveAt(now) && !u.equippedCard.isActiveAt(now) {
		u.equippedCard = u.lastOrder.unequippedCard
	}
	u.history = append(u.history, membershipChange{u.lastOrder.previousSchedule, now})
	return u.expectVipState(m, now, "coin_balance", u.coins.balance)
}

func (u *userModel) grantMembership(m commandContext, level int64) expectation {
	if m.grantsCards {
		return expectError("GRANT_MODE_MISMATCH")
	}
	now := u.getChangeTime(m)
	if code := u.extendMembership(m, selectString(m.upgradePolicy == "replace", "pause", m.upgradePolicy), level, now); code != "" {
		return expectError(code)
	}
	return u.expectVipState(m, now)
}

func (u *userModel) grantAsManager(m commandContext, level int64) expectation {
	if !m.grantsCards {
		return u.grantMembership(m, level)
	}
	return u.grantCard(commandContext{m.appConfig, u.getChangeTime(m)}, level, 30*day)
}

func (u *userModel) adjustVip(m commandContext, to term) expectation {
	now := u.getChangeTime(m)
	current := u.getMembership().advanceTo(now)
	if to.level == 0 {
		to.expiresAt, current = min(now, current.expiresAt), schedule{}
	} else if to.expiresAt <= now {
		return expectError("INVALID_ARGUMENT")
	}
	u.history = append(u.history, membershipChange{schedule{to, current.queuedMsByLevel}, now})
	return u.expectVipState(m, now)
}

func (r *appConfig) getCardErrorCode() string {
	switch {
	case !r.isProgramActive:
		return "PROGRAM_DISABLED"
	case !r.areCardsEnabled:
		return "TRIAL_CARDS_DISABLED"
	}
	return ""
}

// grantCard tracks only the last three cards.
func (u *userModel) grantCard(m commandContext, level, duration int64) expectation {
	switch code := m.getCardErrorCode(); {
	case code != "":
		return expectError(code)
	case !m.levels[level].onSale:
		return expectError("LEVEL_UNAVAILABLE")
	}
	u.cards = append(u.cards[max(0, len(u.cards)-2):], card{term: term{level, m.clock + duration}, updatedAt: m.clock})
	return expectOK("trial_card.level", level, "trial_card.expires_at_ms", m.clock+duration)
}

func (u *userModel) equipCard(m commandContext, i int) expectation {
	now := max(u.getVipTime(m), u.cards[i].updatedAt)
	switch code := m.getCardErrorCode(); {
	case code != "":
		return expectError(code)
	case !u.cards[i].isActiveAt(now):
		return expectError("ENTITLEMENT_EXPIRED")
	}
	u.equippedCard = u.cards[i]
	return expectOK("state.equipped_trial_card.entitlement_id", u.equippedCard.id, "state.effective_vip.level", u.equippedCard.level)
}

func (u *userModel) unequipCard() expectation {
	u.equippedCard = card{}
	return expectOK("state.equipped_trial_card.level", int64(0))
}

func (u *userModel) endCard(m commandContext, i int) expectation {
	if c, now := &u.cards[i], max(u.getVipTime(m), u.cards[i].updatedAt); c.isActiveAt(now) {
		c.expiresAt, c.updatedAt = now, now
		if u.lastOrder.unequippedCard.id == c.id {
			u.lastOrder.unequippedCard = *c
		}
		if u.equippedCard.id == c.id {
			u.equippedCard = card{}
		}
	}
	return expectOK()
}

func (u *userModel) setNoticeSettings(entry, online bool) expectation {
	u.isEntryNoticeDisabled, u.isOnlineNoticeDisabled = !entry, !online
	return expectOK("room_entry_notice_enabled", entry, "online_global_notice_enabled", online)
}

func (u *userModel) announceOnline(m commandContext) expectation {
	now := u.getVipTime(m)
	u.onlineNoticeTimes = slices.DeleteFunc(u.onlineNoticeTimes, func(sentAt int64) bool { return sentAt <= now-minute })
	switch {
	case u.getEffectiveLevel(m, now) < noticeLevel:
		return expectError("BENEFIT_REQUIRED")
	case u.isOnlineNoticeDisabled:
		return expectError("NOTICE_DISABLED")
	case len(u.onlineNoticeTimes) >= 10:
		return expectError("RATE_LIMITED")
	}
	u.onlineNoticeTimes = append(u.onlineNoticeTimes, now)
	return expectOK()
}

func (u *userModel) joinRoom(m commandContext) expectation {
	level := u.getEffectiveLevel(m, max(u.getVipTime(m), u.profileUpdatedAt))
	if level < noticeLevel || u.isEntryNoticeDisabled {
		level = 0
	}
	return expectOK("room_entry_notice.level", level)
}
