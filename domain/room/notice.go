package room

import (
	"slices"
	"time"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/domain/profile"
	"perkwallet/domain/vip"
)

const (
	// IdempotencyTTL is how long a retry of a join or an online notice is recognized.
	IdempotencyTTL = 7 * domain.OneDay
	// MaxOnlineNotices is how many online notices one user may send in any minute.
	MaxOnlineNotices = 10
)

// Notice announces a user. It is stored without the username and avatar, which are read from the profile or a
// JoinRecord when it is rendered, so deleting the user erases them everywhere.
type Notice struct {
	UserID    domain.UserID `json:"user_id"`
	Username  string        `json:"username"`
	AvatarURL *string       `json:"avatar_url"`
	Level     int           `json:"level"`
}

// WithProfile returns the notice with its user's username and avatar.
func (n Notice) WithProfile(username string, avatarURL *string) Notice {
	n.Username, n.AvatarURL = username, avatarURL
	return n
}

// UserJoined is the event of a user entering a room.
type UserJoined struct {
	RoomID          ID      `json:"room_id"`
	RoomEntryNotice *Notice `json:"room_entry_notice" doc:"Null unless the user has the benefit and has left it on."`
}

// EventType implements event.Payload.
func (UserJoined) EventType() event.Type { return "RoomUserJoined" }

// NewUserJoined returns the event of a user entering a room.
func NewUserJoined(room ID, user domain.UserID, state vip.State) UserJoined {
	joined := UserJoined{RoomID: room}
	if state.RequireBenefit(vip.RoomEntryNotice) == nil {
		joined.RoomEntryNotice = &Notice{UserID: user, Level: state.GetEffectiveLevel()}
	}
	return joined
}

// OnlineNotice is the event of a user telling the whole app that they are online.
type OnlineNotice struct{ Notice }

// EventType implements event.Payload.
func (OnlineNotice) EventType() event.Type { return "VipOnlineNotice" }

// NoticeHistory is a user's record of their latest online notices. It is stored with them, so the limit
// holds over all instances, and neither a replay nor a rejected request counts against it.
type NoticeHistory struct {
	UserID   domain.UserID
	SentAtMs []domain.Millis // oldest first
}

// Owner returns UserID.
func (a NoticeHistory) Owner() domain.UserID { return a.UserID }

// RecordNotice returns the record with one more notice, and that notice.
func (a NoticeHistory) RecordNotice(state vip.State, now domain.Millis) (NoticeHistory, OnlineNotice, error) {
	if err := state.RequireBenefit(vip.OnlineGlobalNotice); err != nil {
		return a, OnlineNotice{}, err
	}
	windowStart := now - domain.Millis(domain.Minute)
	a.SentAtMs = slices.DeleteFunc(slices.Clone(a.SentAtMs), func(sent domain.Millis) bool { return sent <= windowStart })
	if len(a.SentAtMs) >= MaxOnlineNotices {
		rateLimitErr := domain.ErrRateLimited.WithMessagef("too many online notices: the limit is %d a minute", MaxOnlineNotices)
		rateLimitErr.RetryAfter = time.Duration(min(a.SentAtMs[0], now)-windowStart) * time.Millisecond
		return a, OnlineNotice{}, rateLimitErr
	}
	a.SentAtMs = append(a.SentAtMs, now)
	return a, OnlineNotice{Notice{UserID: a.UserID, Level: state.GetEffectiveLevel()}}, nil
}

// NoticeTypes are the types of event that can hold a Notice.
var NoticeTypes = []event.Type{UserJoined{}.EventType(), OnlineNotice{}.EventType()}

// Announcement is a notice with its audience.
type Announcement struct {
	Notice
	// Room is empty if the notice is for the whole app.
	Room ID
}

// ParseAnnouncement returns the notice that an event holds, if it holds one.
func ParseAnnouncement(e event.Event) (Announcement, bool) {
	switch e.Type {
	case UserJoined{}.EventType():
		var joined UserJoined
		if e.Data.Decode(&joined) == nil && joined.RoomEntryNotice != nil {
			return Announcement{Notice: *joined.RoomEntryNotice, Room: joined.RoomID}, true
		}
	case OnlineNotice{}.EventType():
		var online OnlineNotice
		if e.Data.Decode(&online) == nil {
			return Announcement{Notice: online.Notice}, true
		}
	}
	return Announcement{}, false
}

// ToPayload returns the data of the announcement's event, with its user's username and avatar.
func (a Announcement) ToPayload(user profile.Profile) event.Payload {
	notice := a.WithProfile(user.Username, user.AvatarURL)
	if a.Room == "" {
		return OnlineNotice{notice}
	}
	return UserJoined{RoomID: a.Room, RoomEntryNotice: &notice}
}
