package ports

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports/paging"
)

// SessionStore persists sessions. Loads find deleted ones too, and lists do not.
type SessionStore interface {
	LoadSessions(b Batch, keys []domain.RowKey[uuid.UUID], found func(chat.Session))
	// SaveSessions leaves each session's snapshot as it is.
	SaveSessions(b Batch, sessions []chat.Session)
	// ListSessions sorts by last activity, latest first.
	ListSessions(b Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[chat.Session])
	LoadSnapshots(b Batch, keys []domain.RowKey[uuid.UUID], found func(chat.Snapshot))
	SaveSnapshots(b Batch, snapshots []chat.Snapshot)
}

// ErasureStore erases users' chats, and keeps the erasures that are in progress.
type ErasureStore interface {
	LoadErasures(b Batch, users []domain.UserID, found func(chat.Erasure))
	LoadAllErasures(b Batch, into *[]chat.Erasure)
	// SaveErasures removes those that are Finished.
	SaveErasures(b Batch, erasures []chat.Erasure)
	// LoadPendingSessions reads what each user's next Step needs. With no erasure, that is the first step's.
	LoadPendingSessions(b Batch, users []domain.UserID, found func(chat.Session))
	// EraseText removes the sessions' titles and snapshots, and makes the messages WithoutText.
	EraseText(b Batch, ranges []chat.MessageRange)
}

// MessageStore persists messages. Loads find deleted ones too, and lists do not.
type MessageStore interface {
	LoadMessages(b Batch, keys []domain.RowKey[uuid.UUID], found func(chat.Message))
	// SaveMessages fails with ErrRejected if a new message's id or seq already exists. Of one that is Stored
	// already, it saves only the refund and the deletion.
	SaveMessages(b Batch, messages []chat.Message)
	// ListMessages may end a page early if its messages are large.
	ListMessages(b Batch, filter MessageFilter, page paging.PageRequest, into *paging.Page[chat.Message])
}

// MessageFilter picks one session's messages, and their order.
type MessageFilter struct {
	Session     domain.RowKey[uuid.UUID]
	View        chat.VisibilityMask // 0 for all
	NewestFirst bool
}

// PriceStore persists an app's model prices, in the order given.
type PriceStore interface {
	LoadPrices(b Batch, into *chat.PriceTable)
	ReplacePrices(b Batch, table chat.PriceTable)
}

// CostStore persists the cost ledger, which is append-only.
type CostStore interface {
	AddCosts(b Batch, entries []chat.CostEntry)
	// SumCosts reads up to limit lines for what occurred in [from, to), the latest day first.
	// It sums the costs and their remainders separately.
	SumCosts(b Batch, from, to domain.Millis, limit int, into *[]chat.CostLine)
}
