package chat_test

import (
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
)

// A stored message is found by this id when its request is repeated, so the id can never change.
func TestDerivedMessageIDIsStable(t *testing.T) {
	require.Equal(t, "04e9604b-1459-8a46-9e01-d50bb07c5b18", chat.DeriveMessageID("app", "alice", "backend", "e1").String())
}

func TestAppendRejectsTotalsAboveTheLimit(t *testing.T) {
	full := chat.Session{TotalTokens: domain.MaxSafeInteger, TotalCost: domain.MaxSafeInteger}
	for _, draft := range []chat.Draft{{InputTokens: 1}, {OutputTokens: 1}, {Cost: 1000}} {
		_, _, err := full.Append(uuid.Nil(), draft, 0)
		require.ErrorIs(t, err, domain.ErrLimitExceeded)
	}
	_, message, err := full.Append(uuid.Nil(), chat.Draft{}, 0)
	require.NoError(t, err)
	require.EqualValues(t, 1, message.Seq)
}

func TestRefundsAddUpToTheChargeAtMost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		remaining := domain.Amount(rapid.IntRange(0, 20).Draw(t, "charged"))
		message := chat.Message{PointsCharged: remaining}
		for _, requested := range rapid.SliceOf(rapid.Int64Range(0, 8)).Draw(t, "refunds") {
			refunded, refundedAmount, err := message.Refund(domain.Amount(requested), 0)
			if remaining == 0 || domain.Amount(requested) > remaining {
				require.ErrorIs(t, err, chat.ErrRefundExceedsCharge)
				continue
			}
			require.NoError(t, err)
			require.True(t, refundedAmount == domain.Amount(requested) && requested > 0 || refundedAmount == remaining && requested == 0, "%d for %d of %d", refundedAmount, requested, remaining)
			message, remaining = refunded, remaining-refundedAmount
		}
	})
}
