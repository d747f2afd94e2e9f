package chat

import (
	"uuid"

	"perkwallet/domain"
)

// ErasureBatchSize bounds the messages, and the sessions, whose text one transaction erases.
const ErasureBatchSize = 500

// Erasure is the cursor of the erasure of a deleted user's text. Sessions are processed in order of id: those
// before SessionID are erased, and so are that session's messages up to Seq.
type Erasure struct {
	UserID    domain.UserID
	SessionID uuid.UUID
	Seq       int64
	Finished  bool
}

// MessageRange is a session's own text, and that of its messages with After < seq <= Through.
type MessageRange struct {
	Session        domain.RowKey[uuid.UUID]
	After, Through int64
}

// Owner returns UserID.
func (e Erasure) Owner() domain.UserID { return e.UserID }

// Advance returns the cursor after one batch, and the ranges that the batch erases. remainingSessions is the
// user's sessions from SessionID on, in order of id: all of them, or more than ErasureBatchSize.
func (e Erasure) Advance(remainingSessions []Session) (_ Erasure, ranges []MessageRange) {
	remaining := int64(ErasureBatchSize)
	for _, session := range remainingSessions {
		if session.ID != e.SessionID {
			e.SessionID, e.Seq = session.ID, 0
		}
		if remaining == 0 {
			return e, ranges
		}
		through := min(session.MessageCount, e.Seq+remaining)
		ranges = append(ranges, MessageRange{Session: session.RowKey(), After: e.Seq, Through: through})
		remaining, e.Seq = remaining-max(1, through-e.Seq), through
		if through < session.MessageCount {
			return e, ranges
		}
	}
	e.Finished = true
	return e, ranges
}
