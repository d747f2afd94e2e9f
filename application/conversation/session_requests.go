package conversation

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
)

// SessionRequest is the request that opens a session.
type SessionRequest struct {
	SessionID   *uuid.UUID `json:"session_id,omitzero" doc:"An id of the caller's choosing, which makes the request safe to repeat."`
	Title       string     `json:"title,omitzero" maxLength:"255"`
	SessionType *string    `json:"session_type,omitzero" maxLength:"255" doc:"Only chat is served."`
	JobID       *uuid.UUID `json:"job_id,omitzero" doc:"For automation, which is not served."`
}

func (r SessionRequest) validate() error {
	if r.JobID != nil || r.SessionType != nil && *r.SessionType != chat.TypeChat {
		return chat.ErrAutomationDisabled
	}
	return nil
}

// SessionPatch updates the fields that are not nil.
type SessionPatch struct {
	Title         *string        `json:"title,omitzero" maxLength:"255" doc:"An empty title removes it."`
	Status        *chat.Status   `json:"status,omitzero" enum:"active,archived,closed"`
	StateSnapshot *domain.Object `json:"state_snapshot,omitzero" doc:"For backends only. Up to 256 KiB, replaced whole."`
}

// applyTo sets the title and the status. StateSnapshot is stored in a row of its own.
func (p SessionPatch) applyTo(session chat.Session, now domain.Millis) chat.Session {
	if p.Title != nil {
		session.Title = domain.PointerOrNil(*p.Title)
	}
	if p.Status != nil {
		session.Status = *p.Status
	}
	session.UpdatedAt = now
	return session
}
