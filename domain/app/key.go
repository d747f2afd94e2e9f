package app

import (
	"crypto/sha256"
	"uuid"

	"perkwallet/domain"
)

// ErrKeyNotFound means that the app has no key with the id.
var ErrKeyNotFound = domain.NewNotFoundError("key")

// Key is a backend's or an operator's credential for one app. A revoked key is kept, because ledger
// entries and audit records name it.
type Key struct {
	KeyID       uuid.UUID      `json:"key_id"`
	App         domain.AppCode `json:"-"` // set by Credentials.FindKey
	Name        string         `json:"name"`
	Role        domain.Role    `json:"role" enum:"viewer,service,admin"`
	KeyHash     []byte         `json:"-"`
	CreatedAtMs domain.Millis  `json:"created_at_ms"`
	RevokedAtMs *domain.Millis `json:"revoked_at_ms"`
}

// KeyHash is all that is stored of a key. Keys are long and random, so a fast hash is enough.
type KeyHash [sha256.Size]byte

// HashKey returns the hash of a key's text.
func HashKey(text string) KeyHash { return sha256.Sum256([]byte(text)) }
