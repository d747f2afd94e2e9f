package conversation_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/conversation"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
)

func TestOpenSession(t *testing.T) {
	for name, test := range map[string]struct {
		request             conversation.SessionRequest
		reusesID, isDeleted bool
		expectedErr         error
		expectedTitle       string
		expectedCount       int
	}{
		"new":         {request: conversation.SessionRequest{Title: "new"}, expectedTitle: "new", expectedCount: 2},
		"existing id": {request: conversation.SessionRequest{Title: "new"}, reusesID: true, expectedTitle: "title", expectedCount: 1},
		"deleted id":  {reusesID: true, isDeleted: true, expectedErr: chat.ErrSessionNotFound, expectedCount: 1},
		"automation":  {request: conversation.SessionRequest{SessionType: new("automation")}, expectedErr: chat.ErrAutomationDisabled, expectedCount: 1},
		"job_id":      {request: conversation.SessionRequest{JobID: new(pipeline.NewID())}, expectedErr: chat.ErrAutomationDisabled, expectedCount: 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if test.reusesID {
				test.request.SessionID = &f.sessionID
			}
			if test.isDeleted {
				f.deleteSession()
			}
			session, err := f.Sessions.OpenSession(t.Context(), alice, test.request)
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedTitle, domain.ValueOrZero(session.Title))
			require.Len(t, f.sessions.GetRows(), test.expectedCount)
		})
	}
}

func TestOnlyBackendsAccessTheStateSnapshot(t *testing.T) {
	f, patch := newFixture(t), conversation.SessionPatch{StateSnapshot: new(domain.Object(`{"step":1}`))}
	_, err := f.Sessions.EditSession(t.Context(), alice, f.sessionID, patch)
	require.ErrorIs(t, err, domain.ErrInvalid)
	_, err = f.Sessions.EditSession(t.Context(), backend, f.sessionID, patch)
	require.NoError(t, err)
	for caller, expected := range map[domain.RequestContext]*domain.Object{alice: nil, backend: patch.StateSnapshot} {
		detail, err := f.Sessions.GetSession(t.Context(), caller, f.sessionID)
		require.NoError(t, err)
		require.Equal(t, expected, detail.StateSnapshot)
	}
}

func TestSessionIsNotFound(t *testing.T) {
	for name, getCaller := range map[string]func(*fixture) domain.RequestContext{
		"by another user": func(f *fixture) domain.RequestContext { return f.AddUser("bob", 0, 0) },
		"after deletion":  func(f *fixture) domain.RequestContext { f.deleteSession(); f.deleteSession(); return alice },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			message, caller := f.chargeMessage(newAssistantMessage("small")), getCaller(f)
			_, getErr := f.Sessions.GetSession(t.Context(), caller, f.sessionID)
			_, editErr := f.Sessions.EditSession(t.Context(), caller, f.sessionID, conversation.SessionPatch{})
			_, listErr := f.Sessions.ListMessages(t.Context(), caller, conversation.MessageQuery{SessionID: f.sessionID}, applicationtest.FirstPage)
			_, deleteErr := f.Sessions.DeleteMessage(t.Context(), caller, f.sessionID, message.ID)
			for _, err := range []error{getErr, editErr, listErr, deleteErr} {
				require.ErrorIs(t, err, chat.ErrSessionNotFound)
			}
		})
	}
}

func TestMessageVisibility(t *testing.T) {
	for name, test := range map[string]struct {
		caller    domain.RequestContext
		role      chat.Role
		isVisible bool
	}{
		"user, assistant message": {alice, chat.RoleAssistant, true},
		"user, tool message":      {alice, chat.RoleTool, false},
		"backend, tool message":   {backend, chat.RoleTool, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			message := f.chargeMessage(conversation.BackendMessage{EventID: "message", Role: test.role})
			page, err := f.Sessions.ListMessages(t.Context(), test.caller, conversation.MessageQuery{SessionID: f.sessionID, View: chat.ModelContext}, applicationtest.FirstPage)
			require.NoError(t, err)
			require.Equal(t, test.isVisible, len(page.Items) == 1)
			_, err = f.Sessions.DeleteMessage(t.Context(), test.caller, f.sessionID, message.ID)
			require.Equal(t, test.isVisible, err == nil)
			require.Equal(t, test.isVisible, f.messages.Get("alice", message.ID).DeletedAt != nil)
		})
	}
}

func TestJobCompletesAnInterruptedErasure(t *testing.T) {
	f := newFixture(t)
	session := f.sessions.Get("alice", f.sessionID)
	messages := make([]chat.Message, chat.ErasureBatchSize+1)
	for i := range messages {
		var err error
		session, messages[i], err = session.Append(pipeline.NewID(), chat.Draft{Role: chat.RoleUser, Content: "secret text"}, f.Now())
		require.NoError(t, err)
	}
	f.sessions.Put(session)
	f.messages.Put(messages...)
	f.Stub(f.Mocks.ErasureStore.EXPECT().EraseText, func(b ports.Batch, ranges []chat.MessageRange) {
		f.eraseText(b, ranges)
		f.FailStatement(f.Mocks.ErasureStore.EXPECT().EraseText, errConnectionLost)
	})
	_, err := f.Users.DeleteUser(t.Context(), backend)
	require.ErrorIs(t, err, errConnectionLost)
	isBehind, err := f.ChatEraser.NewJob().IsBehind(t.Context(), applicationtest.App, f.Now())
	require.NoError(t, err)
	require.True(t, isBehind)

	f.Stub(f.Mocks.ErasureStore.EXPECT().EraseText, f.eraseText)
	require.NoError(t, f.RunJob("erase-text"))
	require.Empty(t, f.erasures.GetRows())
	for _, message := range f.messages.GetRows() {
		require.Empty(t, message.Content, "seq %d", message.Seq)
	}
}
