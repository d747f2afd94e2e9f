// Package audit is the record of what operators and managers did. A record is stored in the
// transaction of the change that it describes, and holds no secret and no user's erasable text.
package audit

import (
	"uuid"

	"perkwallet/domain"
)

// Change is what was done. Before is nil for a creation, and After for a removal.
type Change struct {
	Action string
	Target string
	Before any
	After  any
}

// Record is one entry of the audit log.
type Record struct {
	ID           uuid.UUID     `json:"id"`
	OperatorID   string        `json:"operator_id" doc:"The key that acted, root, or a manager's user id."`
	OperatorRole domain.Role   `json:"operator_role"`
	Action       string        `json:"action" example:"coins.adjust"`
	Target       string        `json:"target" doc:"The id of the user or object that changed."`
	Before       domain.JSON   `json:"before"`
	After        domain.JSON   `json:"after"`
	RequestID    string        `json:"request_id"`
	CreatedAtMs  domain.Millis `json:"created_at_ms"`
}

// NewRecord attributes a change to its caller.
func NewRecord(id uuid.UUID, caller domain.RequestContext, now domain.Millis, change Change) Record {
	return Record{
		ID: id, OperatorID: caller.OperatorID, OperatorRole: caller.Role, RequestID: caller.RequestID, CreatedAtMs: now,
		Action: change.Action, Target: change.Target, Before: domain.EncodeJSON(change.Before), After: domain.EncodeJSON(change.After),
	}
}
