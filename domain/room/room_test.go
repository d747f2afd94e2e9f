package room_test

import (
	"slices"
	"testing"
	"time"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/event"
	"perkwallet/domain/profile"
	"perkwallet/domain/room"
	"perkwallet/domain/vip"
)

// newState returns the state of a member of level, or of a non-member for 0. In the tiered preset
// custom_room_background starts at level 3, room_entry_notice at 8, and the other room benefits at 9.
func newState(preset vip.ProgramType, level int, settings vip.Settings) vip.State {
	stored := vip.StoredState{Membership: vip.Membership{Level: level, ExpiresAtMs: 1}, Settings: settings}
	return vip.NewCatalog(vip.NewPreset(string(preset)), backpack.Library{}).ComputeState(stored, 0)
}

func newTieredState(level int) vip.State {
	return newState(vip.TieredPrivilegeV1, level, vip.NewDefaultSettings("alice"))
}

func TestGetSubject(t *testing.T) {
	for _, row := range []struct {
		action           room.Action
		target, expected domain.UserID
		expectedErr      error
	}{
		{room.Kick, "target", "target", nil},
		{room.Mute, "target", "target", nil},
		{room.Kick, "", "", domain.ErrInvalid},
		{room.Mute, "", "", domain.ErrInvalid},
		{room.Unmute, "target", "actor", nil},
		{room.SetCustomBackground, "", "actor", nil},
	} {
		subject, err := room.ActionRequest{Action: row.action, ActorID: "actor", TargetID: row.target}.GetSubject()
		require.ErrorIs(t, err, row.expectedErr, row)
		require.Equal(t, row.expected, subject, row)
	}
}

func TestAuthorizeAction(t *testing.T) {
	for name, row := range map[string]struct {
		action         room.Action
		source         room.Source
		subject        vip.State
		expectedReason string
	}{
		"kick without anti_kick":          {room.Kick, "", newTieredState(8), ""},
		"kick with anti_kick":             {room.Kick, "", newTieredState(9), "TARGET_PROTECTED"},
		"mute without anti_mute":          {room.Mute, "room", newTieredState(0), ""},
		"mute with anti_mute":             {room.Mute, "room", newTieredState(9), "TARGET_PROTECTED"},
		"unmute with anti_mute":           {room.Unmute, "", newTieredState(9), ""},
		"platform kick with anti_kick":    {room.Kick, room.Platform, newTieredState(9), ""},
		"background without the benefit":  {room.SetCustomBackground, "", newTieredState(2), "BENEFIT_REQUIRED"},
		"background with the benefit":     {room.SetCustomBackground, "", newTieredState(3), ""},
		"platform background":             {room.SetCustomBackground, room.Platform, newTieredState(0), ""},
		"background in a legacy program":  {room.SetCustomBackground, "", newState(vip.LegacyTimed, 0, vip.Settings{}), ""},
		"top level that lists no benefit": {room.Kick, "", newState(vip.LegacyTimed, 10, vip.Settings{}), ""},
	} {
		decision := room.ActionRequest{Action: row.action, Source: row.source}.AuthorizeAction(row.subject)
		require.Equal(t, room.Decision{Allowed: row.expectedReason == "", Reason: row.expectedReason}, decision, name)
	}
}

func TestJoinHasANoticeOnlyWithTheBenefitEnabled(t *testing.T) {
	for name, row := range map[string]struct {
		state    vip.State
		expected *room.Notice
	}{
		"benefit enabled":  {newTieredState(8), &room.Notice{UserID: "alice", Level: 8}},
		"benefit disabled": {newState(vip.TieredPrivilegeV1, 8, vip.Settings{OnlineGlobalNoticeEnabled: true}), nil},
		"no benefit":       {newTieredState(7), nil},
	} {
		require.Equal(t, room.UserJoined{RoomID: "lobby", RoomEntryNotice: row.expected}, room.NewUserJoined("lobby", "alice", row.state), name)
	}
}

func TestAnnounce(t *testing.T) {
	fullWindow := []domain.Millis{1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10_000}
	for name, row := range map[string]struct {
		state              vip.State
		sentAt             []domain.Millis
		now                domain.Millis
		expectedSentAt     []domain.Millis
		expectedErr        error
		expectedRetryAfter time.Duration
	}{
		"first notice":          {state: newTieredState(9), now: 5, expectedSentAt: []domain.Millis{5}},
		"tenth notice":          {state: newTieredState(9), sentAt: fullWindow[:9], now: 10_000, expectedSentAt: fullWindow},
		"eleventh notice":       {state: newTieredState(9), sentAt: fullWindow, now: 60_999, expectedErr: domain.ErrRateLimited, expectedRetryAfter: time.Millisecond},
		"clock behind history":  {state: newTieredState(9), sentAt: fullWindow, now: 0, expectedErr: domain.ErrRateLimited, expectedRetryAfter: time.Minute},
		"oldest notice expired": {state: newTieredState(9), sentAt: fullWindow, now: 61_000, expectedSentAt: slices.Concat(fullWindow[1:], []domain.Millis{61_000})},
		"no benefit":            {state: newTieredState(8), expectedErr: vip.ErrBenefitRequired},
		"benefit disabled":      {state: newState(vip.TieredPrivilegeV1, 9, vip.Settings{RoomEntryNoticeEnabled: true}), expectedErr: vip.ErrNoticeDisabled},
	} {
		t.Run(name, func(t *testing.T) {
			before := room.NoticeHistory{UserID: "alice", SentAtMs: slices.Clone(row.sentAt)}
			after, notice, err := before.RecordNotice(row.state, row.now)
			require.ErrorIs(t, err, row.expectedErr)
			require.Equal(t, row.sentAt, before.SentAtMs, "the receiver must not be modified")
			if err != nil {
				require.Equal(t, row.expectedRetryAfter, domain.AsError(err).RetryAfter)
				return
			}
			require.Equal(t, row.expectedSentAt, after.SentAtMs)
			require.Equal(t, room.Notice{UserID: "alice", Level: 9}, notice.Notice)
		})
	}
}

func TestAnnouncementIsRenderedWithTheProfile(t *testing.T) {
	user := profile.Profile{Username: "Alice", AvatarURL: new("/alice.png")}
	stored := room.Notice{UserID: "alice", Level: 9}
	rendered := room.Notice{UserID: "alice", Level: 9, Username: user.Username, AvatarURL: user.AvatarURL}
	for name, row := range map[string]struct{ stored, expected event.Payload }{
		"join with a notice":    {room.UserJoined{RoomID: "lobby", RoomEntryNotice: &stored}, room.UserJoined{RoomID: "lobby", RoomEntryNotice: &rendered}},
		"online notice":         {room.OnlineNotice{Notice: stored}, room.OnlineNotice{Notice: rendered}},
		"join without a notice": {room.UserJoined{RoomID: "lobby"}, nil},
		"another event type":    {profile.UserRegistered{}, nil},
	} {
		announcement, found := room.ParseAnnouncement(event.New(uuid.Nil(), "alice", 0, row.stored))
		require.Equal(t, row.expected != nil, found, name)
		if found {
			require.Equal(t, row.expected, announcement.ToPayload(user), name)
		}
	}
}
