package rooms

import (
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/ports"
)

// Eraser removes the names and avatars that a deleted user's joins recorded.
type Eraser struct {
	deletedUsers *pipeline.WriteQueue[domain.UserID]
}

// NewEraser returns the service.
func NewEraser(store ports.JoinRecordStore) *Eraser {
	return &Eraser{deletedUsers: &pipeline.WriteQueue[domain.UserID]{Write: store.RemoveJoinRecords}}
}

// BeginErasure removes all of them, in the command that deletes the user.
func (s *Eraser) BeginErasure(tx *pipeline.Tx) { s.deletedUsers.Enqueue(tx, tx.User) }
