package conversation_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/conversation"
	"perkwallet/application/metering"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
)

func TestPostMessage(t *testing.T) {
	for name, test := range map[string]struct {
		arrange     func(*fixture)
		byteCount   int
		expectedErr error
	}{
		"at the size limit":    {byteCount: chat.MaxContentBytes},
		"above the size limit": {byteCount: chat.MaxContentBytes + 1, expectedErr: domain.ErrTooLarge},
		"closed session":       {arrange: (*fixture).closeSession, expectedErr: chat.ErrSessionNotActive},
		"deleted session":      {arrange: (*fixture).deleteSession, expectedErr: chat.ErrSessionNotFound},
		"unknown session":      {arrange: func(f *fixture) { f.sessionID = pipeline.NewID() }, expectedErr: chat.ErrSessionNotFound},
		"deleted user":         {arrange: (*fixture).deleteUser, expectedErr: domain.ErrUserDeleted},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if test.arrange != nil {
				test.arrange(f)
			}
			reply, err := f.Messages.PostMessage(t.Context(), alice, f.sessionID, conversation.UserMessage{EventID: "message", Content: strings.Repeat("a", test.byteCount)})
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, err == nil, len(f.messages.GetRows()) == 1)
			require.Equal(t, err == nil, len(reply.Message.Content) == chat.MaxContentBytes)
			require.EqualValues(t, 100, f.GetPointBalance("alice"))
		})
	}
}

func TestChargeMessage(t *testing.T) {
	for name, test := range map[string]struct {
		arrange      func(*fixture)
		modelCode    string
		points       *domain.Amount
		holdAmount   domain.Amount
		keepHold     bool
		expectedErr  error
		expectedBill chat.Bill
		// expectedFrozen is what remains of the hold.
		expectedFrozen domain.Amount
	}{
		"table price":             {modelCode: "small", expectedBill: chat.Bill{Points: 30}},
		"explicit price":          {modelCode: "other", points: new(domain.Amount(7)), expectedBill: chat.Bill{Points: 7}},
		"price without a model":   {points: new(domain.Amount(7)), expectedErr: domain.ErrInvalid},
		"unpriced model":          {modelCode: "other", expectedErr: chat.ErrModelPriceMissing},
		"above the balance":       {modelCode: "small", points: new(domain.Amount(101)), expectedErr: ledger.ErrInsufficientBalance},
		"closed session":          {modelCode: "small", arrange: (*fixture).closeSession, expectedErr: chat.ErrSessionNotActive},
		"deleted user":            {modelCode: "small", arrange: (*fixture).deleteUser, expectedErr: domain.ErrUserDeleted},
		"keep_hold without hold":  {modelCode: "small", keepHold: true, expectedErr: domain.ErrInvalid},
		"held":                    {modelCode: "small", holdAmount: 50, expectedBill: chat.Bill{Points: 30}},
		"held, keep_hold":         {modelCode: "small", holdAmount: 50, keepHold: true, expectedBill: chat.Bill{Points: 30}, expectedFrozen: 20},
		"held, above the balance": {modelCode: "small", points: new(domain.Amount(130)), holdAmount: 50, expectedBill: chat.Bill{Points: 100, Shortfall: 30}},
		"held, unpriced model":    {modelCode: "other", holdAmount: 50, expectedBill: chat.Bill{Unpriced: true}},
		"held, closed session":    {modelCode: "small", holdAmount: 50, arrange: (*fixture).closeSession, expectedBill: chat.Bill{Points: 30}},
		"held, deleted user":      {modelCode: "small", holdAmount: 50, arrange: (*fixture).deleteUser, expectedBill: chat.Bill{Points: 30}},
		"cost ledger fails": {modelCode: "small", expectedErr: errConnectionLost, arrange: func(f *fixture) {
			f.FailStatement(f.Mocks.CostStore.EXPECT().AddCosts, errConnectionLost)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f, request := newFixture(t), newAssistantMessage(test.modelCode)
			request.Points, request.KeepHold = test.points, test.keepHold
			if test.holdAmount > 0 {
				placed, err := f.Metering.PlaceHold(t.Context(), backend, metering.HoldRequest{EventID: "hold", Amount: test.holdAmount})
				require.NoError(t, err)
				request.HoldID = &placed.Hold.HoldID
			}
			if test.arrange != nil {
				test.arrange(f)
			}

			reply, err := f.Messages.ChargeMessage(t.Context(), backend, f.sessionID, request)

			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedBill, reply.Charge)
			require.Equal(t, 100-test.expectedBill.Points, f.GetPointBalance("alice"))
			require.Equal(t, test.expectedFrozen, f.Tables.PointAccounts.Get("alice").FrozenBalance)
			require.Equal(t, err == nil, len(f.messages.GetRows()) == 1)
			require.Equal(t, err == nil, len(f.Tables.Costs.GetRows()) == 1)
			hasText := err == nil && f.Tables.Profiles.Get("alice").DeletedAt == nil
			require.Equal(t, hasText, f.messages.Get("alice", reply.Message.ID).Content == "secret text")
		})
	}
}

func TestReplayedMessageIsChargedOnceAndKeepsNoText(t *testing.T) {
	f, request := newFixture(t), newAssistantMessage("small")
	original := f.chargeMessage(request)
	replay := f.chargeMessage(request)
	require.Equal(t, original.ID, replay.ID)
	require.Equal(t, "secret text", replay.Content)

	f.deleteUser()
	require.Empty(t, f.chargeMessage(request).Content)
	require.EqualValues(t, 70, f.GetPointBalance("alice"))
	for _, record := range f.IdempotencyRecords.GetRows() {
		require.NotContains(t, string(record.Reply), "secret text")
	}
	request.Content = "other text"
	_, err := f.Messages.ChargeMessage(t.Context(), backend, f.sessionID, request)
	require.ErrorIs(t, err, domain.ErrIdempotencyConflict)
}

func TestReplayedHoldReflectsExpiryAndSettlement(t *testing.T) {
	f, request := newFixture(t), newAssistantMessage("small")
	placeHold := func(expectedStatus points.HoldStatus, expectedAvailable domain.Amount) metering.HoldPlaced {
		reply, err := f.Metering.PlaceHold(t.Context(), backend, metering.HoldRequest{EventID: "hold", Amount: 10})
		require.NoError(t, err)
		require.Equal(t, expectedStatus != points.Open, reply.Replayed())
		require.Equal(t, expectedStatus, reply.Hold.Status)
		require.Equal(t, expectedAvailable, reply.Account.Available)
		return reply
	}
	request.HoldID = new(placeHold(points.Open, 90).Hold.HoldID)
	f.AdvanceTime(points.DefaultHoldTTL)
	require.Equal(t, *request.HoldID, placeHold(points.Expired, 100).Hold.HoldID)
	f.chargeMessage(request)
	require.Equal(t, *request.HoldID, placeHold(points.Settled, 70).Hold.HoldID)
}

func TestOccurredAtBefore2001IsRejected(t *testing.T) {
	const year2001 domain.Millis = 978_307_200_000
	f, message := newFixture(t), newAssistantMessage("small")
	message.OccurredAtMs = new(f.Now() / 1000)
	_, chargeErr := f.Messages.ChargeMessage(t.Context(), backend, f.sessionID, message)
	_, grantErr := f.PointMovements.GrantPoints(t.Context(), backend, conversation.PointGrant{EventID: "grant", Amount: 1, OccurredAtMs: new(year2001 - 1)})
	for _, err := range []error{chargeErr, grantErr} {
		require.ErrorIs(t, err, domain.ErrInvalid)
		require.ErrorContains(t, err, "milliseconds")
	}
	reply, err := f.PointMovements.GrantPoints(t.Context(), backend, conversation.PointGrant{EventID: "grant", Amount: 1, OccurredAtMs: new(year2001)})
	require.NoError(t, err)
	require.EqualValues(t, 101, reply.Account.Balance)
}
