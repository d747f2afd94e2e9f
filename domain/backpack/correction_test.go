package backpack_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
)

func TestRevertKeepsLaterChanges(t *testing.T) {
	type step func(backpack.Entitlement) backpack.Entitlement
	extendBy := func(length domain.Duration, at domain.Millis) step {
		return func(e backpack.Entitlement) backpack.Entitlement {
			e, _ = e.Extend(length, at)
			return e
		}
	}
	setMemberUntil := func(until, at domain.Millis) step {
		return func(e backpack.Entitlement) backpack.Entitlement { return e.WithMemberUntil(until, at) }
	}
	end := func(at domain.Millis) step {
		return func(e backpack.Entitlement) backpack.Entitlement { return e.End(at) }
	}
	const refundedAt = 20
	for name, c := range map[string]struct {
		before, order     step
		since             []step
		expectedRemaining domain.Millis
	}{
		"a new timed item":                 {before: end(1), order: extendBy(30, 10), expectedRemaining: 0},
		"added time":                       {before: extendBy(24, 1), order: extendBy(30, 10), expectedRemaining: 5},
		"a renewal":                        {before: setMemberUntil(40, 1), order: setMemberUntil(70, 10), expectedRemaining: 20},
		"an item of the old level":         {before: setMemberUntil(40, 1), order: setMemberUntil(10, 10), expectedRemaining: 20},
		"the same, given since":            {before: setMemberUntil(40, 1), order: setMemberUntil(10, 10), since: []step{extendBy(3, 19)}, expectedRemaining: 20},
		"a gift on top of timed days":      {before: end(1), order: extendBy(30, 10), since: []step{extendBy(7, 11)}, expectedRemaining: 7},
		"a gift on top of the membership":  {before: setMemberUntil(40, 1), order: setMemberUntil(70, 10), since: []step{extendBy(7, 11)}, expectedRemaining: 27},
		"a gift that is partly used":       {before: end(1), order: extendBy(5, 10), since: []step{extendBy(7, 11)}, expectedRemaining: 2},
		"a gift after the order's ran out": {before: end(1), order: extendBy(2, 10), since: []step{extendBy(30, 15)}, expectedRemaining: 25},
		"ended by an operator":             {before: setMemberUntil(40, 1), order: setMemberUntil(70, 10), since: []step{end(12)}, expectedRemaining: 0},
		"ended and given again":            {before: end(1), order: extendBy(30, 10), since: []step{end(12), extendBy(50, 13)}, expectedRemaining: 43},
	} {
		entitlementChange := backpack.EntitlementChange{Before: c.before(backpack.Entitlement{})}
		entitlementChange.After = c.order(entitlementChange.Before)
		current := entitlementChange.After
		for _, apply := range c.since {
			current = apply(current)
		}
		reverted := entitlementChange.Revert(current, refundedAt)
		assert.Equal(t, c.expectedRemaining, max(0, reverted.ExpiresAtMs-refundedAt), name)
		assert.LessOrEqual(t, reverted.EffectiveAtMs, reverted.ExpiresAtMs, name)
	}
}
