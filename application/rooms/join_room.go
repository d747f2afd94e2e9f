package rooms

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/profile"
	"perkwallet/domain/room"
	"perkwallet/ports"
)

// RoomJoin is a room server's report that a user has entered a room.
type RoomJoin struct {
	CommandID domain.CommandID `json:"command_id"`
	UserID    domain.UserID    `json:"user_id"`
}

// RoomJoined is the outcome of a RoomJoin.
type RoomJoined struct {
	pipeline.Idempotent
	EventID         uuid.UUID    `json:"event_id"`
	RoomEntryNotice *room.Notice `json:"room_entry_notice" doc:"Null unless the user has the benefit and has left it on."`
}

// JoinRoom records a user's entry, with a notice for that room if their VIP gives one.
func (s *Service) JoinRoom(ctx context.Context, caller domain.RequestContext, id room.ID, request RoomJoin) (RoomJoined, error) {
	return s.pipeline.Run(ctx, joinRoom{s, caller.ForUser(request.UserID), id, request.CommandID})
}

type joinRoom struct {
	*Service
	caller    domain.RequestContext
	roomID    room.ID
	commandID domain.CommandID
}

func (c joinRoom) Scope() pipeline.Scope {
	key := pipeline.NewKey(ports.NamespaceBackend, c.commandID, "join_room", c.caller.User, c.roomID)
	return pipeline.Scope{RequestContext: c.caller, Key: key.WithTTL(room.IdempotencyTTL)}
}

func (c joinRoom) DeclareReads(p *pipeline.ReadPlan) {
	c.memberships.DeclareState(p, p.User)
	c.profiles.DeclareProfile(p)
	c.joinRecords.Prefetch(p, p.User, c.commandID)
}

func (c joinRoom) Decide(tx *pipeline.Tx) (RoomJoined, error) {
	joined := room.NewUserJoined(c.roomID, tx.User, c.memberships.ComputeState(tx))
	if joined.RoomEntryNotice != nil {
		c.joinRecords.Put(tx, room.NewJoinRecord(c.profiles.GetProfile(tx), c.commandID))
	}
	return RoomJoined{EventID: c.outbox.EmitEvent(tx, joined), RoomEntryNotice: joined.RoomEntryNotice}, nil
}

// Complete adds the user's name and avatar at the time of the join, unless they have been erased.
func (c joinRoom) Complete(tx *pipeline.Tx, reply *RoomJoined) {
	if reply.RoomEntryNotice == nil {
		return
	}
	record, found := c.joinRecords.Get(tx, tx.User, c.commandID)
	if !found {
		record.Username = profile.GetDefaultName(tx.User)
	}
	reply.RoomEntryNotice = new(reply.RoomEntryNotice.WithProfile(record.Username, record.AvatarURL))
}
