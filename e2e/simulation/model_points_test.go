package simulation

import "slices"

type hold struct {
	id, status        string
	amount, expiresAt int64
	hasModel          bool
}

// expireHolds closes the expired holds, as every access to the account does first.
func (u *userModel) expireHolds(clock int64) (now int64) {
	now = max(clock, u.points.updatedAt)
	for i, h := range u.holds {
		if h.status == "open" && h.expiresAt <= now {
			u.holds[i].status, u.points.updatedAt = "expired", now
		}
	}
	return now
}

func (u *userModel) getAvailablePoints() int64 {
	available := u.points.balance
	for _, h := range u.holds {
		if h.status == "open" {
			available -= h.amount
		}
	}
	return available
}

// expectPointAccount expects success, with the point account and extraFields.
func (u *userModel) expectPointAccount(extraFields ...any) expectation {
	return expectOK(append(extraFields, "account.balance", u.points.balance, "account.available", u.getAvailablePoints())...)
}

func (u *userModel) movePoints(m commandContext, amount int64) expectation {
	now := u.expireHolds(m.clock)
	if -amount > u.getAvailablePoints() {
		return expectError("INSUFFICIENT_BALANCE")
	}
	u.points.postEntry(amount, now)
	return u.expectPointAccount("entry.balance_after", u.points.balance)
}

// placeHold stops tracking the oldest closed hold once there are more than two holds.
func (u *userModel) placeHold(m commandContext, amount, ttl int64, hasModel bool) expectation {
	now := u.expireHolds(m.clock)
	if amount > u.getAvailablePoints() {
		return expectError("INSUFFICIENT_BALANCE")
	}
	if i := slices.IndexFunc(u.holds, func(h hold) bool { return h.status != "open" }); i >= 0 && len(u.holds) > 2 {
		u.holds = slices.Delete(u.holds, i, i+1)
	}
	u.holds, u.points.updatedAt = append(u.holds, hold{status: "open", amount: amount, expiresAt: now + ttl, hasModel: hasModel}), now
	return u.expectPointAccount("hold.expires_at_ms", now+ttl)
}

// replayHold returns the expected response to a replayed hold request: the current account, and the
// current status if the model still tracks the hold.
func (u userModel) replayHold(clock int64, id string) expectation {
	current := u.clone()
	current.expireHolds(clock)
	expected := []any{"hold.hold_id", id}
	if i := slices.IndexFunc(current.holds, func(h hold) bool { return h.id == id }); i >= 0 {
		expected = append(expected, "hold.status", current.holds[i].status)
	}
	return current.expectPointAccount(expected...)
}

func (u *userModel) releaseHold(m commandContext, i int) expectation {
	if now := u.expireHolds(m.clock); u.holds[i].status == "open" {
		u.holds[i].status, u.points.updatedAt = "released", now
	}
	return u.expectPointAccount("hold.status", u.holds[i].status)
}

func (u *userModel) postUserMessage(m commandContext) expectation {
	if u.sessionEnded {
		return expectError("SESSION_NOT_ACTIVE")
	}
	u.messageCount, u.sessionUpdatedAt = u.messageCount+1, max(m.clock, u.sessionUpdatedAt)
	return expectOK("message.seq", u.messageCount)
}

func (u *userModel) setSessionEnded(m commandContext, ended bool) expectation {
	u.sessionEnded, u.sessionUpdatedAt = ended, max(m.clock, u.sessionUpdatedAt)
	return expectOK("message_count", u.messageCount)
}

func (r *appConfig) computePrice(tokens int64) int64 {
	return r.pointsPerMessage + (tokens*r.pointsPerMillionTokens+999_999)/1_000_000
}

func (u *userModel) chargeMessage(m commandContext, tokens int64) expectation {
	now, price := u.expireHolds(max(m.clock, u.sessionUpdatedAt)), m.computePrice(tokens)
	switch {
	case u.sessionEnded:
		return expectError("SESSION_NOT_ACTIVE")
	case price > u.getAvailablePoints():
		return expectError("INSUFFICIENT_BALANCE")
	}
	return u.applyCharge(price, now)
}

func (u *userModel) settleHold(m commandContext, tokens int64, i int, keepHold, hasPricedModel bool) expectation {
	now, price, h := u.expireHolds(max(m.clock, u.sessionUpdatedAt)), m.computePrice(tokens), &u.holds[i]
	if h.status == "settled" {
		return expectError("HOLD_CLOSED")
	}
	if !hasPricedModel && !h.hasModel {
		price = 0
	}
	if h.status == "open" {
		h.amount, u.points.updatedAt = max(0, h.amount-price), now
	}
	if !keepHold {
		h.status = "settled"
	}
	return u.applyCharge(price, now)
}

func (u *userModel) applyCharge(price, now int64) expectation {
	charged := min(price, u.getAvailablePoints())
	u.points.postEntry(-charged, now)
	u.messageCount, u.sessionUpdatedAt, u.refundablePoints, u.lastChargedMessageID = u.messageCount+1, now, charged, ""
	return u.expectPointAccount("message.seq", u.messageCount, "charge.points", charged, "charge.shortfall", price-charged)
}

func (u *userModel) refundPoints(m commandContext, amount int64) expectation {
	if amount > u.refundablePoints {
		return expectError("REFUND_EXCEEDS_CHARGE")
	}
	u.refundablePoints -= amount
	return u.movePoints(m, amount)
}
