package ports

import (
	"perkwallet/domain"
	"perkwallet/domain/inbox"
	"perkwallet/ports/paging"
)

// InboxStore persists users' system messages, and how far into its app's feed their projection is.
type InboxStore interface {
	// LoadInboxCursor leaves into unchanged if nothing has been projected.
	LoadInboxCursor(b Batch, into *int64)
	// MoveInboxCursor moves the cursor only if it is at from. If another transaction is moving it, it
	// first waits for that one to end.
	MoveInboxCursor(b Batch, from, to int64, moved *bool)
	// LoadAppsToProject reads every app whose feed is ahead of its cursor, in one statement.
	LoadAppsToProject(b Batch, into *[]domain.AppCode)
	AddInboxMessages(b Batch, messages []inbox.Message)
	ListInboxMessages(b Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[inbox.Message])
}
