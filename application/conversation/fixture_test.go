package conversation_test

import (
	"errors"
	"slices"
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/conversation"
	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	errConnectionLost = errors.New("connection lost")
	alice             = applicationtest.NewUserContext("alice")
	backend           = applicationtest.Backend.ForUser("alice")
	admin             = applicationtest.Admin.ForUser("alice")
)

// fixture has alice with 100 points and one session. A message of the model "small" costs 30 points.
type fixture struct {
	*applicationtest.Fixture
	t         *testing.T
	sessions  pipelinetest.RowTable[uuid.UUID, chat.Session]
	messages  pipelinetest.RowTable[uuid.UUID, chat.Message]
	erasures  pipelinetest.UserTable[chat.Erasure]
	sessionID uuid.UUID
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Fixture: applicationtest.New(t), t: t}
	f.stubSessionStores()
	f.stubErasureStore()
	f.Tables.PriceTables.Put(chat.PriceTable{Models: []chat.ModelPrice{{ModelCode: "small", PointsPerMessage: 30}}})
	f.AddUser("alice", 0, 100)
	session, err := f.Sessions.OpenSession(t.Context(), alice, conversation.SessionRequest{Title: "title"})
	require.NoError(t, err)
	f.sessionID = session.ID
	return f
}

func (f *fixture) stubSessionStores() {
	f.sessions, f.messages = pipelinetest.NewRowTable[uuid.UUID, chat.Session](f.Harness), pipelinetest.NewRowTable[uuid.UUID, chat.Message](f.Harness)
	snapshots := pipelinetest.NewRowTable[uuid.UUID, chat.Snapshot](f.Harness)
	sessionStore, messageStore := f.Mocks.SessionStore.EXPECT(), f.Mocks.MessageStore.EXPECT()
	f.Stub(sessionStore.LoadSessions, f.sessions.Load)
	f.Stub(sessionStore.SaveSessions, f.sessions.Save)
	f.Stub(sessionStore.LoadSnapshots, snapshots.Load)
	f.Stub(sessionStore.SaveSnapshots, snapshots.Save)
	f.Stub(messageStore.LoadMessages, f.messages.Load)
	f.Stub(messageStore.SaveMessages, f.messages.Save)
	f.Stub(messageStore.ListMessages, func(b ports.Batch, filter ports.MessageFilter, page paging.PageRequest, into *paging.Page[chat.Message]) {
		f.messages.ListMatching(b, func(m chat.Message) bool {
			return m.SessionID == filter.Session.Key && m.DeletedAt == nil && m.IsVisibleIn(filter.View)
		}, page, into)
	})
}

// stubErasureStore supports one session for each user.
func (f *fixture) stubErasureStore() {
	f.erasures = pipelinetest.NewUserTable[chat.Erasure](f.Harness)
	store := f.Mocks.ErasureStore.EXPECT()
	f.Stub(f.Mocks.JoinRecordStore.EXPECT().RemoveJoinRecords, func(ports.Batch, []domain.UserID) {})
	f.Stub(store.LoadErasures, f.erasures.Load)
	f.Stub(store.LoadPendingSessions, f.sessions.LoadAll)
	f.Stub(store.LoadAllErasures, func(b ports.Batch, into *[]chat.Erasure) {
		f.erasures.Read(b, func(rows []chat.Erasure) { *into = rows })
	})
	f.Stub(store.SaveErasures, func(b ports.Batch, saved []chat.Erasure) {
		f.erasures.Save(b, saved)
		f.erasures.Delete(b, func(e chat.Erasure) bool { return e.Finished })
	})
	f.Stub(store.EraseText, f.eraseText)
}

func (f *fixture) eraseText(b ports.Batch, ranges []chat.MessageRange) {
	f.messages.Update(b, func(rows []chat.Message) []chat.Message {
		for i, row := range rows {
			if slices.ContainsFunc(ranges, func(r chat.MessageRange) bool { return r.After < row.Seq && row.Seq <= r.Through }) {
				rows[i] = row.WithoutText()
			}
		}
		return rows
	})
}

func newAssistantMessage(modelCode string) conversation.BackendMessage {
	return conversation.BackendMessage{EventID: "message", Role: chat.RoleAssistant, Content: "secret text", ModelCode: modelCode}
}

func (f *fixture) chargeMessage(request conversation.BackendMessage) chat.Message {
	f.t.Helper()
	reply, err := f.Messages.ChargeMessage(f.t.Context(), backend, f.sessionID, request)
	require.NoError(f.t, err)
	return reply.Message
}

func (f *fixture) closeSession() {
	_, err := f.Sessions.EditSession(f.t.Context(), alice, f.sessionID, conversation.SessionPatch{Status: new(chat.Closed)})
	require.NoError(f.t, err)
}

func (f *fixture) deleteSession() {
	_, err := f.Sessions.DeleteSession(f.t.Context(), alice, f.sessionID)
	require.NoError(f.t, err)
}

func (f *fixture) deleteUser() {
	_, err := f.Users.DeleteUser(f.t.Context(), backend)
	require.NoError(f.t, err)
}
