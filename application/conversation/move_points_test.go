package conversation_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/conversation"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/ledger"
)

func TestGrantPoints(t *testing.T) {
	for name, test := range map[string]struct {
		request                conversation.PointGrant
		commitErr, expectedErr error
		expectedBalance        domain.Amount
	}{
		"granted":           {request: conversation.PointGrant{Amount: 5}, expectedBalance: 105},
		"unknown session":   {request: conversation.PointGrant{Amount: 5, SessionID: new(pipeline.NewID())}, expectedErr: chat.ErrSessionNotFound, expectedBalance: 100},
		"secret in ext":     {request: conversation.PointGrant{Amount: 5, Ext: `{"api_key":"x"}`}, expectedErr: domain.ErrInvalid, expectedBalance: 100},
		"time in seconds":   {request: conversation.PointGrant{Amount: 5, OccurredAtMs: new(domain.Millis(1_800_000_000))}, expectedErr: domain.ErrInvalid, expectedBalance: 100},
		"balance overflows": {request: conversation.PointGrant{Amount: domain.MaxSafeInteger}, expectedErr: domain.ErrLimitExceeded, expectedBalance: 100},
		"commit fails":      {request: conversation.PointGrant{Amount: 5}, commitErr: errConnectionLost, expectedErr: domain.ErrUnavailable, expectedBalance: 100},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.FailCommits(test.commitErr)
			test.request.EventID = "grant"
			for range 2 {
				_, err := f.PointMovements.GrantPoints(t.Context(), backend, test.request)
				require.ErrorIs(t, err, test.expectedErr)
				require.Equal(t, test.expectedBalance, f.GetPointBalance("alice"))
			}
		})
	}
}

func TestRefundPoints(t *testing.T) {
	for name, test := range map[string]struct {
		caller          domain.RequestContext
		amounts         []domain.Amount
		isUserDeleted   bool
		expectedLastErr error
		expectedBalance domain.Amount
		expectedActions []string
	}{
		"the whole charge":      {caller: backend, amounts: []domain.Amount{0}, expectedBalance: 100},
		"a part, then the rest": {caller: backend, amounts: []domain.Amount{10, 0}, expectedBalance: 100},
		"more than the rest":    {caller: backend, amounts: []domain.Amount{10, 21}, expectedLastErr: chat.ErrRefundExceedsCharge, expectedBalance: 80},
		"by an operator":        {caller: admin, amounts: []domain.Amount{10}, expectedBalance: 80, expectedActions: []string{"points.refund"}},
		"deleted user":          {caller: backend, amounts: []domain.Amount{0}, isUserDeleted: true, expectedBalance: 100},
		"another user":          {caller: backend.ForUser("bob"), amounts: []domain.Amount{0}, expectedLastErr: chat.ErrMessageNotFound, expectedBalance: 70},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.AddUser("bob", 0, 0)
			message := f.chargeMessage(newAssistantMessage("small"))
			if test.isUserDeleted {
				f.deleteUser()
			}
			var err error
			for _, amount := range test.amounts {
				_, err = f.PointMovements.RefundPoints(t.Context(), test.caller, conversation.PointRefund{EventID: f.NewCommandID(), MessageID: message.ID, Amount: amount})
			}
			require.ErrorIs(t, err, test.expectedLastErr)
			require.Equal(t, test.expectedBalance, f.GetPointBalance("alice"))
			require.Equal(t, test.expectedActions, f.ListAuditActions())
		})
	}
}

func TestAdjustPoints(t *testing.T) {
	for name, test := range map[string]struct {
		request         conversation.PointAdjustment
		expectedErr     error
		expectedBalance domain.Amount
	}{
		"credit":            {request: conversation.PointAdjustment{Direction: ledger.Credit, Amount: 5}, expectedBalance: 105},
		"debit":             {request: conversation.PointAdjustment{Direction: ledger.Debit, Amount: 100}},
		"above the balance": {request: conversation.PointAdjustment{Direction: ledger.Debit, Amount: 101}, expectedErr: ledger.ErrInsufficientBalance, expectedBalance: 100},
		"unknown message":   {request: conversation.PointAdjustment{Direction: ledger.Credit, Amount: 5, MessageID: new(pipeline.NewID())}, expectedErr: chat.ErrMessageNotFound, expectedBalance: 100},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			test.request.EventID, test.request.TicketID = "adjustment", "T-1"
			_, err := f.PointMovements.AdjustPoints(t.Context(), admin, test.request)
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedBalance, f.GetPointBalance("alice"))
			require.Equal(t, err == nil, len(f.ListAuditActions()) == 1)
		})
	}
}
