// Package chat is conversations with a model: sessions, their messages, what a message costs the user
// in points, and what it cost the app.
//
// A session's messages are numbered from 1 with no gaps, and its totals are their sums. Deleting a
// message or a session only hides it, so neither the totals nor the charges that name it ever change.
package chat

import (
	"uuid"

	"perkwallet/domain"
)

// The errors of sessions.
var (
	ErrSessionNotFound    = domain.NewNotFoundError("session")
	ErrSessionNotActive   = domain.NewConflictError("SESSION_NOT_ACTIVE", "the session is archived or closed")
	ErrAutomationDisabled = domain.NewConflictError("AUTOMATION_DISABLED", "a session must be of type chat, with no job_id")
)

// TypeChat is the one type of session that is served. The schema also knows automation.
const TypeChat = "chat"

// Status says whether a session takes new messages. Only an active one does.
type Status string

// The statuses of a session.
const (
	Active   Status = "active"
	Archived Status = "archived"
	Closed   Status = "closed"
)

// Session is one conversation.
type Session struct {
	UserID         domain.UserID  `json:"-"`
	ID             uuid.UUID      `json:"id"`
	SessionType    string         `json:"session_type" enum:"chat,automation"`
	Title          *string        `json:"title"`
	Status         Status         `json:"status" enum:"active,archived,closed"`
	MessageCount   int64          `json:"message_count" doc:"Includes hidden and deleted messages, as the totals do."`
	TotalTokens    int64          `json:"total_tokens"`
	TotalCost      Cost           `json:"total_cost"`
	LastActivityAt domain.Millis  `json:"last_activity_at_ms" doc:"When the last message was stored."`
	CreatedAt      domain.Millis  `json:"created_at_ms"`
	UpdatedAt      domain.Millis  `json:"-"`
	DeletedAt      *domain.Millis `json:"-"`
}

// NewSession returns an empty chat.
func NewSession(user domain.UserID, id uuid.UUID, title string, now domain.Millis) Session {
	return Session{
		UserID: user, ID: id, SessionType: TypeChat, Title: domain.PointerOrNil(title), Status: Active,
		LastActivityAt: now, CreatedAt: now, UpdatedAt: now,
	}
}

// RowKey returns the session's key.
func (s Session) RowKey() domain.RowKey[uuid.UUID] {
	return domain.RowKey[uuid.UUID]{User: s.UserID, Key: s.ID}
}

// WrittenAt returns the time of the last change.
func (s Session) WrittenAt() domain.Millis { return s.UpdatedAt }

// CheckNotDeleted returns ErrSessionNotFound for a deleted session.
func (s Session) CheckNotDeleted() error {
	if s.DeletedAt != nil {
		return ErrSessionNotFound
	}
	return nil
}

// CheckActive rejects a session that takes no new messages.
func (s Session) CheckActive() error {
	if err := s.CheckNotDeleted(); err != nil || s.Status == Active {
		return err
	}
	return ErrSessionNotActive
}

// Delete returns the session, soft-deleted at now.
func (s Session) Delete(now domain.Millis) Session {
	if s.DeletedAt == nil {
		s.DeletedAt, s.UpdatedAt = &now, now
	}
	return s
}

// Append gives a draft the session's next number, and adds it to the totals.
func (s Session) Append(id uuid.UUID, draft Draft, now domain.Millis) (_ Session, _ Message, err error) {
	if s.TotalTokens, err = domain.AddChecked("total_tokens", s.TotalTokens, draft.InputTokens+draft.OutputTokens); err != nil {
		return Session{}, Message{}, err
	}
	cost, _ := draft.Cost.Split()
	if s.TotalCost, err = domain.AddChecked("total_cost, in millionths,", s.TotalCost, cost); err != nil {
		return Session{}, Message{}, err
	}
	s.MessageCount++
	s.LastActivityAt, s.UpdatedAt = now, now
	return s, Message{
		UserID: s.UserID, SessionID: s.ID, SessionTitle: s.Title, ID: id, Seq: s.MessageCount,
		Role: draft.Role, Content: draft.Content, ContentParts: draft.ContentParts,
		ModelCode: domain.PointerOrNil(draft.ModelCode), ToolName: domain.PointerOrNil(draft.ToolName),
		InputTokens: draft.InputTokens, OutputTokens: draft.OutputTokens, Cost: cost, LatencyMs: draft.LatencyMs,
		VisibilityMask: draft.getVisibility(), Metadata: draft.Metadata, CreatedAt: now, UpdatedAt: now,
	}, nil
}

// Snapshot is a backend's own state for a session. It is apart from Session because it can be large,
// and storing a message has no need of it.
type Snapshot struct {
	UserID        domain.UserID
	ID            uuid.UUID // the session's
	StateSnapshot *domain.Object
}

// RowKey returns the session's key.
func (s Snapshot) RowKey() domain.RowKey[uuid.UUID] {
	return domain.RowKey[uuid.UUID]{User: s.UserID, Key: s.ID}
}
