package tencentim

import (
	"encoding/binary"
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/domain/room"
)

// maxBodyBytes is the lowest of the limits that Tencent's pages give for a message.
const maxBodyBytes = 8000

// groupMessage is the body of send_group_msg.
type groupMessage struct {
	GroupID         string `json:"GroupId"`
	Random          uint32
	MsgBody         []messageElement
	OfflinePushInfo struct{ PushFlag int }
}

type messageElement struct {
	MsgType    string
	MsgContent customContent
}

type customContent struct {
	Data, Desc, Ext string
}

// noticeData is what clients decode from a message's Data.
type noticeData struct {
	EventID       uuid.UUID `json:"event_id"`
	BroadcastType string    `json:"broadcast_type"`
	Scope         string    `json:"scope"`
	RoomID        room.ID   `json:"room_id,omitzero"`
	room.Notice
	OccurredAtMs domain.Millis `json:"occurred_at_ms"`
}

// buildMessage returns the group that an announcement is for, and the request's body.
func buildMessage(e event.Event, announcement room.Announcement, globalGroup string) (group string, body domain.JSON) {
	group, ext := globalGroup, "im_broadcast"
	payload := noticeData{EventID: e.EventID, BroadcastType: "vip_online_notice", Scope: "global", Notice: announcement.Notice, OccurredAtMs: e.OccurredAtMs}
	if announcement.Room != "" {
		group, ext = string(announcement.Room), "room_system_message"
		payload.BroadcastType, payload.Scope, payload.RoomID = "room_entry_notice", "room", announcement.Room
	}
	encode := func() domain.JSON {
		// Tencent drops a repeat of a Random, so it comes from the random end of the event's id.
		message := groupMessage{GroupID: group, Random: binary.BigEndian.Uint32(e.EventID[12:]), MsgBody: []messageElement{{
			MsgType: "TIMCustomElem", MsgContent: customContent{Data: string(domain.EncodeJSON(payload)), Desc: payload.BroadcastType, Ext: ext},
		}}}
		message.OfflinePushInfo.PushFlag = 1 // Off, or phones would show Desc as a push.
		return domain.EncodeJSON(message)
	}
	// Only avatar_url can be long enough to exceed maxBodyBytes, and it is optional.
	if body = encode(); len(body) > maxBodyBytes {
		payload.AvatarURL = nil
		body = encode()
	}
	return group, body
}
