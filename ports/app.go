package ports

import (
	"context"
	"uuid"

	"perkwallet/domain/app"
	"perkwallet/ports/paging"
)

// AppStore persists apps.
type AppStore interface {
	// LoadApp leaves into unchanged if the batch's app does not exist.
	LoadApp(b Batch, into *app.App)
	// LockAllApps queues the lock that serializes saves of different apps, so that the rules which span
	// apps hold. It follows the app's own lock, and blocks no command.
	LockAllApps(b Batch)
	// LoadApps reads every app, in order of code.
	LoadApps(b Batch, into *[]app.App)
	ListApps(b Batch, page paging.PageRequest, into *paging.Page[app.App])
	// SaveApp creates or replaces the batch's app, and starts its event feed.
	SaveApp(b Batch, saved app.App)
}

// KeyStore persists an app's keys.
type KeyStore interface {
	LoadKey(b Batch, id uuid.UUID, into *app.Key)
	// ListKeys reads the keys that are not revoked.
	ListKeys(b Batch, page paging.PageRequest, into *paging.Page[app.Key])
	SaveKey(b Batch, key app.Key)
}

// Credentials finds keys before their app is known.
type Credentials interface {
	// FindKey returns the unrevoked key with the hash, or app.ErrKeyNotFound.
	FindKey(ctx context.Context, hash app.KeyHash) (app.Key, error)
	// ListKeyHashes returns the hashes of every app's unrevoked keys, of the stored root key and of the
	// console sessions' tokens.
	ListKeyHashes(ctx context.Context) ([]app.KeyHash, error)
	// IsRootKey reports whether hash is the stored root key's.
	IsRootKey(ctx context.Context, hash app.KeyHash) (bool, error)
	// SaveRootKey stores hash, unless there is a root key and replace is false.
	SaveRootKey(ctx context.Context, hash app.KeyHash, replace bool) (saved bool, err error)
}
