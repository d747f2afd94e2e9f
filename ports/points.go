package ports

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/points"
	"perkwallet/ports/paging"
)

// PointStore persists point accounts and their ledger, which is append-only.
type PointStore interface {
	LoadAccounts(b Batch, users []domain.UserID, found func(points.Account))
	// SaveAccounts fails with ErrRejected if a stored version is not the account's BaseVersion.
	SaveAccounts(b Batch, accounts []points.Account)
	// AddEntries fails with ErrRejected if a user has used an event id before in its namespace, or if a
	// charge does not name a message of that session with that seq.
	AddEntries(b Batch, entries []points.Entry)
	ListEntries(b Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[points.Entry])
}

// HoldStore persists holds. No method's cost grows with the number that are closed.
type HoldStore interface {
	LoadHolds(b Batch, keys []domain.RowKey[uuid.UUID], found func(points.Hold))
	// LoadDueHolds reads the users' open holds that expire no later than deadline.
	LoadDueHolds(b Batch, users []domain.UserID, deadline domain.Millis, found func(points.Hold))
	// ScanDueHolds reads up to limit such holds, sorted by user, of the users who follow after.
	ScanDueHolds(b Batch, after domain.UserID, deadline domain.Millis, limit int, into *[]points.Hold)
	SaveHolds(b Batch, holds []points.Hold)
}
