package chat

import (
	"cmp"
	"crypto/sha256"
	"uuid"

	"perkwallet/domain"
)

// The limits of a message, in bytes of UTF-8.
const (
	MaxContentBytes  = 1 << 20
	MaxMetadataBytes = 64 << 10
)

// The errors of messages.
var (
	ErrMessageNotFound     = domain.NewNotFoundError("message")
	ErrRefundExceedsCharge = domain.NewConflictError("REFUND_EXCEEDS_CHARGE", "the refund is more than is left of the message's charge")
)

// Role is who wrote a message.
type Role string

// The roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleSystem    Role = "system"
	RoleTool      Role = "tool"
	// roleDeveloper is OpenAI's name for RoleSystem. It is accepted, and never stored.
	roleDeveloper Role = "developer"
)

// VisibilityMask is a set of views, one bit each.
type VisibilityMask int64

// The views that the service knows. An app may give the other bits meanings of its own.
const (
	UserHistory VisibilityMask = 1 << iota
	ModelContext
)

// GetView returns the view that applies to caller: users always get UserHistory. Zero selects every message.
func GetView(caller domain.RequestContext, requested VisibilityMask) VisibilityMask {
	if caller.IsUser() {
		return UserHistory
	}
	return requested
}

// Draft is a message that has not been appended to a session yet.
type Draft struct {
	Role           Role            `json:"role" enum:"user,assistant,system,tool,developer" doc:"developer is stored as system."`
	Content        string          `json:"content"`
	ContentParts   *ContentParts   `json:"content_parts,omitzero"`
	ModelCode      string          `json:"model_code,omitzero" maxLength:"255"`
	ToolName       string          `json:"tool_name,omitzero" maxLength:"100"`
	InputTokens    int64           `json:"input_tokens,omitzero" minimum:"0" maximum:"2147483647"`
	OutputTokens   int64           `json:"output_tokens,omitzero" minimum:"0" maximum:"2147483647"`
	Cost           ExactCost       `json:"cost,omitzero" doc:"What the provider charged the app: a decimal below 1000000000, as a string or a number."`
	LatencyMs      *int64          `json:"latency_ms,omitzero" minimum:"0" maximum:"2147483647"`
	VisibilityMask *VisibilityMask `json:"visibility_mask,omitzero" minimum:"0" maximum:"9007199254740991" doc:"1 is the user's history and 2 the model's context. The default is 3, but 2 for system and tool."`
	Metadata       domain.Object   `json:"metadata,omitzero" doc:"Up to 64 KiB. The value of a key that names a secret is stored as [redacted]."`
}

// Validate checks the byte limits, which a JSON schema cannot express.
func (d Draft) Validate() error {
	if len(d.Content) > MaxContentBytes {
		return domain.ErrTooLarge.WithMessagef("content: must be at most %d bytes", MaxContentBytes)
	}
	if len(domain.ValueOrZero(d.ContentParts)) > MaxContentPartsBytes {
		return domain.ErrTooLarge.WithMessagef("content: the parts must be at most %d bytes of JSON", MaxContentPartsBytes)
	}
	return d.Metadata.ValidateSize("metadata", MaxMetadataBytes)
}

// Normalize returns the draft as it is stored: the role developer as system, and secrets in its metadata redacted.
func (d Draft) Normalize() (_ Draft, err error) {
	if d.Role == roleDeveloper {
		d.Role = RoleSystem
	}
	if d.Metadata != "" {
		d.Metadata, err = d.Metadata.RedactSecrets()
	}
	return d, err
}

// CountBytes returns the size of the draft's large fields.
func (d Draft) CountBytes() int {
	return len(d.Content) + len(domain.ValueOrZero(d.ContentParts)) + len(d.Metadata)
}

func (d Draft) getVisibility() VisibilityMask {
	switch {
	case d.VisibilityMask != nil:
		return *d.VisibilityMask
	case d.Role == RoleSystem || d.Role == RoleTool:
		return ModelContext
	}
	return UserHistory | ModelContext
}

// Message is one turn of a session.
type Message struct {
	UserID         domain.UserID  `json:"-"`
	SessionID      uuid.UUID      `json:"-"`
	ID             uuid.UUID      `json:"id"`
	Seq            int64          `json:"seq" doc:"Counts from 1 in each session, with no gaps."`
	Role           Role           `json:"role" enum:"user,assistant,system,tool"`
	Content        string         `json:"content"`
	ContentParts   *ContentParts  `json:"content_parts,omitzero" doc:"The array that was sent as content, if one was. content is then its text."`
	ModelCode      *string        `json:"model_code"`
	ToolName       *string        `json:"tool_name"`
	InputTokens    int64          `json:"input_tokens"`
	OutputTokens   int64          `json:"output_tokens"`
	Cost           Cost           `json:"cost"`
	LatencyMs      *int64         `json:"latency_ms"`
	VisibilityMask VisibilityMask `json:"visibility_mask"`
	Metadata       domain.Object  `json:"metadata"`
	CreatedAt      domain.Millis  `json:"created_at_ms"`

	// SessionTitle is the title that the first reply showed, which a replay must show again. It is
	// kept here because a message can be erased and an idempotency record cannot.
	SessionTitle   *string        `json:"-"`
	PointsCharged  domain.Amount  `json:"-"`
	PointsRefunded domain.Amount  `json:"-"`
	UpdatedAt      domain.Millis  `json:"-"`
	DeletedAt      *domain.Millis `json:"-"`
	// Stored is set by the store on a message that it has read.
	Stored bool `json:"-"`
}

// DeriveMessageID derives a message's id from the request that stores it, so a replay of that request
// knows which message to read. No part can hold a slash, so different requests get different ids.
func DeriveMessageID(app domain.AppCode, user domain.UserID, keyNamespace string, event domain.CommandID) uuid.UUID {
	namespace := uuid.Nil()
	sum := sha256.Sum256(append(namespace[:], string(app)+"/"+string(user)+"/"+keyNamespace+"/"+string(event)...))
	id := uuid.UUID(sum[:16])
	id[6], id[8] = id[6]&0x0f|0x80, id[8]&0x3f|0x80 // RFC 9562's version 8, and its variant.
	return id
}

// RowKey returns the message's key.
func (m Message) RowKey() domain.RowKey[uuid.UUID] {
	return domain.RowKey[uuid.UUID]{User: m.UserID, Key: m.ID}
}

// IsVisibleIn reports whether the message belongs to a view.
func (m Message) IsVisibleIn(view VisibilityMask) bool {
	return view == 0 || m.VisibilityMask&view != 0
}

// WithoutText returns the message with its erasable fields cleared.
func (m Message) WithoutText() Message {
	m.Content, m.ContentParts, m.Metadata, m.SessionTitle = "", nil, "", nil
	return m
}

// Delete returns the message, soft-deleted at now.
func (m Message) Delete(now domain.Millis) Message {
	if m.DeletedAt == nil {
		m.DeletedAt, m.UpdatedAt = &now, now
	}
	return m
}

// Refund refunds amount of the message's charge or, if amount is 0, the whole remainder.
func (m Message) Refund(amount domain.Amount, now domain.Millis) (Message, domain.Amount, error) {
	remaining := m.PointsCharged - m.PointsRefunded
	if remaining == 0 || amount > remaining {
		return Message{}, 0, ErrRefundExceedsCharge.WithMessagef("%d of the message's charge of %d is left to refund", remaining, m.PointsCharged)
	}
	amount = cmp.Or(amount, remaining)
	m.PointsRefunded += amount
	m.UpdatedAt = now
	return m, amount, nil
}

// Charge is what a ledger entry keeps of the message that it is about.
type Charge struct {
	MessageID    uuid.UUID `json:"message_id"`
	MessageSeq   int64     `json:"message_seq"`
	ModelCode    string    `json:"model_code"`
	InputTokens  int64     `json:"input_tokens"`
	OutputTokens int64     `json:"output_tokens"`
	Cost         Cost      `json:"cost"`
}

// ToCharge returns the message as a ledger entry keeps it.
func (m Message) ToCharge() Charge {
	return Charge{
		MessageID: m.ID, MessageSeq: m.Seq, ModelCode: domain.ValueOrZero(m.ModelCode),
		InputTokens: m.InputTokens, OutputTokens: m.OutputTokens, Cost: m.Cost,
	}
}
