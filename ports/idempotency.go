package ports

import "perkwallet/domain"

// IdempotencyNamespace is a set of idempotency keys. The same id may be used once in each namespace.
type IdempotencyNamespace string

// The namespaces. The first two are shared by a whole app, and the rest are kept for each user. They
// are split by who picks the id, so that nobody can block another's command by taking its id.
const (
	NamespaceVip     IdempotencyNamespace = "vip"
	NamespaceCoins   IdempotencyNamespace = "coins"
	NamespaceUser    IdempotencyNamespace = "user"
	NamespaceBackend IdempotencyNamespace = "backend"
	NamespaceHolds   IdempotencyNamespace = "holds"
	NamespaceSystem  IdempotencyNamespace = "system"
)

// IdempotencyKey identifies an idempotency record within an app.
type IdempotencyKey struct {
	Space     IdempotencyNamespace
	OwnerID   domain.UserID // empty in a namespace that the whole app shares
	CommandID domain.CommandID
}

// NewKey returns the key of user's command in this namespace.
func (s IdempotencyNamespace) NewKey(user domain.UserID, id domain.CommandID) IdempotencyKey {
	if s == NamespaceVip || s == NamespaceCoins {
		user = ""
	}
	return IdempotencyKey{Space: s, OwnerID: user, CommandID: id}
}

// IdempotencyRecord proves that a command was executed, and holds its first reply.
type IdempotencyRecord struct {
	IdempotencyKey
	Fingerprint []byte
	Reply       domain.JSON
	ExpiresAtMs *domain.Millis // when it may be pruned; nil for never
}

// IdempotencyStore persists idempotency records.
type IdempotencyStore interface {
	LoadIdempotencyRecords(b Batch, keys []IdempotencyKey, found func(IdempotencyRecord))
	// AddIdempotencyRecords fails with ErrRejected if a key already exists. If an open transaction has added one of
	// the keys, it first waits for that transaction to end.
	AddIdempotencyRecords(b Batch, records []IdempotencyRecord)
	// PruneIdempotencyRecords removes the first limit records that expired by now, with any that tie with the
	// last of them, and counts them.
	PruneIdempotencyRecords(b Batch, now domain.Millis, limit int, pruned *int)
}
