package vip_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"perkwallet/domain"
	"perkwallet/domain/vip"
)

func newStoredState(paidLevel int, paidUntil domain.Millis, cardLevel int, cardUntil domain.Millis) vip.StoredState {
	f := vip.StoredState{Settings: vip.NewDefaultSettings("a")}
	if paidLevel > 0 {
		f.Membership = vip.Membership{Level: paidLevel, ExpiresAtMs: paidUntil, Version: 1}
	}
	if cardLevel > 0 {
		f.EquippedCard = &vip.Card{Level: cardLevel, ExpiresAtMs: cardUntil}
	}
	return f
}

func TestComputeState(t *testing.T) {
	unchanged := func(*vip.Config) {}
	disableCards := func(c *vip.Config) { c.Program.TrialCardEnabled = false }
	disableProgram := func(c *vip.Config) { c.Program.Status = vip.Disabled }
	disableTopLevel := func(c *vip.Config) { c.Levels[8].Status = vip.Disabled }
	const now = 50
	for _, row := range []struct {
		name            string
		edit            func(*vip.Config)
		facts           vip.StoredState
		source          vip.Source
		level, benefits int
		paid, card      bool
	}{
		{"nothing", unchanged, newStoredState(0, 0, 0, 0), vip.SourceNone, 0, 0, false, false},
		{"paid", unchanged, newStoredState(9, 51, 0, 0), vip.SourcePaid, 9, 34, true, false},
		{"paid, at its expiry", unchanged, newStoredState(9, 50, 0, 0), vip.SourceNone, 0, 0, true, false},
		{"a card has no rebate", unchanged, newStoredState(0, 0, 9, 51), vip.SourceTrial, 9, 33, false, true},
		{"a card overrides a higher level", unchanged, newStoredState(9, 99, 1, 51), vip.SourceTrial, 1, 4, true, true},
		{"a card, at its expiry", unchanged, newStoredState(2, 99, 9, 50), vip.SourcePaid, 2, 8, true, false},
		{"cards off", disableCards, newStoredState(2, 99, 9, 99), vip.SourcePaid, 2, 8, true, true},
		{"program off", disableProgram, newStoredState(2, 99, 9, 99), vip.SourceNone, 0, 0, true, true},
		{"a disabled level is kept, less the rebate", disableTopLevel, newStoredState(9, 99, 0, 0), vip.SourcePaid, 9, 33, true, false},
	} {
		state := newCatalog(vip.TieredPrivilegeV1, row.edit).ComputeState(row.facts, now)
		require.Equal(t, []any{row.source, row.level, row.benefits, row.paid, row.card},
			[]any{state.EffectiveSource, state.GetEffectiveLevel(), len(state.EffectiveBenefits), state.PaidVip != nil, state.EquippedTrialCard != nil}, row.name)
	}
}

// However a program is configured, a benefit is allowed only if the effective level lists it, a card
// never gives the rebate, and a setting can only disable a benefit.
func TestBenefitsComeOnlyFromTheEffectiveLevel(t *testing.T) {
	codes := []vip.BenefitCode{vip.DailyCoinRebate, vip.AntiKick, vip.RoomEntryNotice, vip.OnlineGlobalNotice}
	type fixture struct {
		catalog *vip.Catalog
		facts   vip.StoredState
	}
	fixtures := rapid.Custom(func(t *rapid.T) fixture {
		drawBool, drawInt := func() bool { return rapid.Bool().Draw(t, "") }, func(n int) int { return rapid.IntRange(0, n).Draw(t, "") }
		f := newStoredState(drawInt(3), domain.Millis(drawInt(3)), drawInt(3), domain.Millis(drawInt(3)))
		f.Settings.RoomEntryNoticeEnabled, f.Settings.OnlineGlobalNoticeEnabled = drawBool(), drawBool()
		return fixture{facts: f, catalog: newCatalog(vip.LegacyTimed, func(c *vip.Config) {
			c.Program.TrialCardEnabled = drawBool()
			for i := range 3 * len(codes) {
				if drawBool() {
					c.Levels[i%3].Benefits = append(c.Levels[i%3].Benefits, vip.Benefit{BenefitCode: codes[i/3], TrialEnabled: drawBool()})
				}
			}
		})}
	})
	for seed := range 500 {
		w := fixtures.Example(seed)
		state := w.catalog.ComputeState(w.facts, 0)
		for _, code := range codes {
			listed := state.GetEffectiveLevel() > 0 && slices.ContainsFunc(w.catalog.Levels[state.GetEffectiveLevel()-1].Benefits, func(b vip.Benefit) bool {
				return b.BenefitCode == code && (state.EffectiveSource == vip.SourcePaid || b.TrialEnabled && code != vip.DailyCoinRebate)
			})
			isDisabled := code == vip.RoomEntryNotice && !w.facts.Settings.RoomEntryNoticeEnabled || code == vip.OnlineGlobalNotice && !w.facts.Settings.OnlineGlobalNoticeEnabled
			require.Equal(t, listed && !isDisabled, state.CheckBenefit(code).Allowed, "seed %d, %s", seed, code)
			require.Equal(t, listed && !isDisabled, slices.Contains(state.ListBenefitCodes(), code), "seed %d, %s", seed, code)
			require.Equal(t, listed && isDisabled, state.CheckBenefit(code).Reason == "NOTICE_DISABLED", "seed %d, %s", seed, code)
		}
	}
}
