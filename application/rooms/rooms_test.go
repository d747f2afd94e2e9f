package rooms_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/membership"
	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/application/rooms"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/event"
	"perkwallet/domain/profile"
	"perkwallet/domain/room"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

var (
	errConnectionLost = errors.New("connection lost")
	backend           = applicationtest.Backend
)

// newFixture registers "member", who has every room benefit, and "guest", who has no VIP.
func newFixture(t *testing.T) *applicationtest.Fixture {
	f, config := applicationtest.New(t), applicationtest.NewVipConfig()
	for _, code := range []vip.BenefitCode{vip.AntiKick, vip.RoomEntryNotice, vip.OnlineGlobalNotice} {
		config.Levels[0].Benefits = append(config.Levels[0].Benefits, vip.NewBenefit(code))
	}
	f.Tables.VipConfigs.Put(config)

	histories := pipelinetest.NewUserTable[room.NoticeHistory](f.Harness)
	f.Stub(f.Mocks.NoticeHistoryStore.EXPECT().LoadNoticeHistories, histories.Load)
	f.Stub(f.Mocks.NoticeHistoryStore.EXPECT().SaveNoticeHistories, histories.Save)
	joins := pipelinetest.NewRowTable[domain.CommandID, room.JoinRecord](f.Harness)
	f.Stub(f.Mocks.JoinRecordStore.EXPECT().LoadJoinRecords, joins.Load)
	f.Stub(f.Mocks.JoinRecordStore.EXPECT().SaveJoinRecords, joins.Save)
	f.Stub(f.Mocks.JoinRecordStore.EXPECT().RemoveJoinRecords, func(b ports.Batch, users []domain.UserID) {
		joins.Delete(b, func(join room.JoinRecord) bool { return slices.Contains(users, join.UserID) })
	})

	f.AddUser("guest", 0, 0)
	_, err := f.Memberships.PurchaseVip(t.Context(), f.AddUser("member", 100, 0), membership.Purchase{CommandID: "purchase", Level: 1})
	require.NoError(t, err)
	return f
}

func TestAuthorizeAction(t *testing.T) {
	f := newFixture(t)
	for name, test := range map[string]struct {
		request     room.ActionRequest
		expected    room.Decision
		expectedErr error
	}{
		"protected target": {request: room.ActionRequest{Action: room.Kick, TargetID: "member"}, expected: room.Decision{Reason: "TARGET_PROTECTED"}},
		"another action":   {request: room.ActionRequest{Action: room.Mute, TargetID: "member"}, expected: room.Decision{Allowed: true}},
		"by the platform":  {request: room.ActionRequest{Action: room.Kick, TargetID: "member", Source: room.Platform}, expected: room.Decision{Allowed: true}},
		"unknown target":   {request: room.ActionRequest{Action: room.Kick, TargetID: "unknown"}, expected: room.Decision{Allowed: true}},
		"no target":        {request: room.ActionRequest{Action: room.Kick}, expectedErr: domain.ErrInvalid},
	} {
		test.request.ActorID = "guest"
		decision, err := f.Rooms.AuthorizeAction(t.Context(), backend, test.request)
		require.ErrorIs(t, err, test.expectedErr, name)
		require.Equal(t, test.expected, decision, name)
	}
}

func TestJoinRoom(t *testing.T) {
	for name, test := range map[string]struct {
		user                   domain.UserID
		commitErr, expectedErr error
		hasNotice              bool
	}{
		"with the benefit":    {user: "member", hasNotice: true},
		"without the benefit": {user: "guest"},
		"unknown user":        {user: "unknown", expectedErr: domain.ErrUserNotFound},
		"commit fails":        {user: "member", commitErr: errConnectionLost, expectedErr: domain.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.FailCommits(test.commitErr)
			for range 2 {
				reply, err := f.Rooms.JoinRoom(t.Context(), backend, "lobby", rooms.RoomJoin{CommandID: "join", UserID: test.user})
				require.ErrorIs(t, err, test.expectedErr)
				require.Equal(t, test.hasNotice, reply.RoomEntryNotice != nil)
				require.Equal(t, err == nil, len(f.ListEvents[room.UserJoined]()) == 1)
			}
		})
	}
}

func TestNoticeNamesAreRenderedAndErased(t *testing.T) {
	f, member := newFixture(t), backend.ForUser("member")
	renameMember := func(name string) {
		_, err := f.Users.RegisterUser(t.Context(), member, profile.Edit{Username: &name})
		require.NoError(t, err)
	}
	requireNames := func(expectedInReply, expectedInEvent string) {
		t.Helper()
		reply, err := f.Rooms.JoinRoom(t.Context(), backend, "lobby", rooms.RoomJoin{CommandID: "join", UserID: "member"})
		require.NoError(t, err)
		require.Equal(t, expectedInReply, reply.RoomEntryNotice.Username)
		require.Empty(t, f.ListEvents[room.UserJoined]()[0].RoomEntryNotice.Username)
		events := slices.DeleteFunc(f.Tables.Events.GetRows(), func(e event.Event) bool { return e.EventID != reply.EventID })
		require.NoError(t, f.Rooms.RenderNotices(t.Context(), applicationtest.App, events))
		announcement, _ := room.ParseAnnouncement(events[0])
		require.Equal(t, expectedInEvent, announcement.Username)
	}
	renameMember("First")
	requireNames("First", "First")
	renameMember("Second")
	requireNames("First", "Second")

	f.Stub(f.Mocks.ErasureStore.EXPECT().LoadErasures, func(ports.Batch, []domain.UserID, func(chat.Erasure)) {})
	f.Stub(f.Mocks.ErasureStore.EXPECT().LoadPendingSessions, func(ports.Batch, []domain.UserID, func(chat.Session)) {})
	f.Stub(f.Mocks.ErasureStore.EXPECT().SaveErasures, func(ports.Batch, []chat.Erasure) {})
	_, err := f.Users.DeleteUser(t.Context(), member)
	require.NoError(t, err)
	requireNames(profile.GetDefaultName("member"), profile.GetDefaultName("member"))
}

func TestAnnounceOnline(t *testing.T) {
	for name, test := range map[string]struct {
		user                        domain.UserID
		interval                    domain.Duration
		requestCount, expectedCount int
		expectedLastErr             error
	}{
		"without the benefit": {"guest", 0, 1, 0, vip.ErrBenefitRequired},
		"above the limit":     {"member", domain.Second, room.MaxOnlineNotices + 1, room.MaxOnlineNotices, domain.ErrRateLimited},
		"over a minute":       {"member", 6 * domain.Second, room.MaxOnlineNotices + 1, room.MaxOnlineNotices + 1, nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			var err error
			for range test.requestCount {
				_, err = f.Rooms.AnnounceOnline(t.Context(), applicationtest.NewUserContext(test.user), f.NewCommandID())
				f.AdvanceTime(test.interval)
			}
			require.ErrorIs(t, err, test.expectedLastErr)
			require.Len(t, f.ListEvents[room.OnlineNotice](), test.expectedCount)
		})
	}
}
