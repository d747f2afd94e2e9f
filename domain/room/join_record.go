package room

import (
	"perkwallet/domain"
	"perkwallet/domain/profile"
)

// JoinRecord is the username and avatar in a join's reply, which a replay must return again. It is stored
// separately from the join's idempotency record, so that it can be erased.
type JoinRecord struct {
	UserID    domain.UserID
	CommandID domain.CommandID
	Username  string
	AvatarURL *string
}

// NewJoinRecord snapshots user's username and avatar for the join with commandID.
func NewJoinRecord(user profile.Profile, commandID domain.CommandID) JoinRecord {
	return JoinRecord{UserID: user.UserID, CommandID: commandID, Username: user.Username, AvatarURL: user.AvatarURL}
}

// RowKey returns the join's key.
func (r JoinRecord) RowKey() domain.RowKey[domain.CommandID] {
	return domain.RowKey[domain.CommandID]{User: r.UserID, Key: r.CommandID}
}
