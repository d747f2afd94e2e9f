package httpapi

import (
	"context"

	"perkwallet/application/rooms"
	"perkwallet/domain"
	"perkwallet/domain/room"
	"perkwallet/domain/vip"
)

func (a *API) registerRoomRoutes() {
	const tag = "Rooms"
	s := a.services.Rooms
	a.registerRoute(route{pattern: "POST /internal/v1/rooms/{room_id}/authorize", operationID: "authorizeRoomAction", tag: tag,
		summary: "Ask whether VIP allows a kick, a mute or a background",
		example: `{"action":"kick","actor_id":"bob","target_id":"alice"}`},
		func(ctx context.Context, caller domain.RequestContext, input roomInput[room.ActionRequest]) (room.Decision, error) {
			return s.AuthorizeAction(ctx, caller, input.Body)
		})
	a.registerRoute(route{pattern: "POST /internal/v1/rooms/{room_id}/joins", operationID: "joinRoom", tag: tag, summary: "Record that a user entered a room",
		example: `{"command_id":"join-1","user_id":"alice"}`,
		errors:  listErrors(domain.ErrUserNotFound, domain.ErrUserDeleted)},
		func(ctx context.Context, caller domain.RequestContext, input roomInput[rooms.RoomJoin]) (rooms.RoomJoined, error) {
			return s.JoinRoom(ctx, caller, input.ID, input.Body)
		})
	a.registerWithBody(route{pattern: "POST /api/v1/vip/online-notice", operationID: "sendOnlineNotice", tag: tag, summary: "Tell the whole app that I am online",
		example: `{"command_id":"online-1"}`,
		errors:  listErrors(vip.ErrBenefitRequired, vip.ErrNoticeDisabled)},
		func(ctx context.Context, caller domain.RequestContext, input Command) (rooms.Announced, error) {
			return s.AnnounceOnline(ctx, caller, input.CommandID)
		})
}

type roomInput[B any] struct {
	ID   room.ID `path:"room_id" example:"lobby"`
	Body B
}
