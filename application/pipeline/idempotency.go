package pipeline

import (
	"bytes"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"

	"perkwallet/domain"
	"perkwallet/ports"
)

// Key binds an id to one request.
type Key struct {
	ports.IdempotencyKey
	fingerprint []byte
	ttl         domain.Duration
}

// fingerprintBytes of SHA-256 are kept: enough that no two requests collide, by chance or design.
const fingerprintBytes = 16

// NewKey binds id, in namespace, to an operation by or for user with the given parameters.
//
// Records are permanent, so the fingerprint must outlive releases. It covers the parameters' JSON
// with keys sorted and zero fields left out: adding or moving a field changes no old fingerprint,
// but renaming one, or the operation, does.
func NewKey(namespace ports.IdempotencyNamespace, id domain.CommandID, operation string, user domain.UserID, parameters any) Key {
	var text jsontext.Value
	text, err := json.Marshal(parameters, json.OmitZeroStructFields(true))
	if err == nil {
		err = text.Format(jsontext.ReorderRawObjects(true))
	}
	if err != nil {
		panic(fmt.Errorf("fingerprinting %s: %w", operation, err))
	}
	sum := sha256.Sum256(append(text, " "+operation+" "+string(user)...))
	return Key{IdempotencyKey: namespace.NewKey(user, id), fingerprint: sum[:fingerprintBytes]}
}

// WithTTL lets the idempotency record be pruned after ttl.
func (k Key) WithTTL(ttl domain.Duration) Key {
	k.ttl = ttl
	return k
}

func (k Key) isZero() bool { return k.fingerprint == nil }

// Idempotent is embedded in the reply of a command that has a Key.
type Idempotent struct {
	IsReplay bool `json:"-"`
}

// Replayed reports whether the reply is that of an earlier request.
func (r Idempotent) Replayed() bool { return r.IsReplay }

func (r *Idempotent) markReplayed() { r.IsReplay = true }

// idempotencyTable is the pipeline's own handle.
//
// A repeat by the same user waits for the first on that user's lock, and then finds its idempotency record. Two
// users who race for one app-wide id meet in the store's unique key, and the loser's next attempt
// finds the winner's idempotency record. So ids need no locks of their own.
type idempotencyTable struct {
	store ports.IdempotencyStore
}

// idempotencyState is that handle's state in the unit of work.
type idempotencyState struct {
	store ports.IdempotencyStore
	keys  []ports.IdempotencyKey
	known map[ports.IdempotencyKey]ports.IdempotencyRecord
	added []ports.IdempotencyRecord
}

func (r *idempotencyTable) getState(o *unitOfWork) *idempotencyState {
	return getOrCreateState(o, r, func() *idempotencyState {
		return &idempotencyState{store: r.store, known: map[ports.IdempotencyKey]ports.IdempotencyRecord{}}
	})
}

func (r *idempotencyTable) prefetch(p *ReadPlan) {
	if !p.Key.isZero() {
		set := r.getState(p.unit)
		set.keys = append(set.keys, p.Key.IdempotencyKey)
	}
}

// replay fills reply from the command's idempotency record, if it has one.
func (r *idempotencyTable) replay(tx *Tx, reply any) (replayed bool, err error) {
	if tx.Key.isZero() {
		return false, nil
	}
	record, found := r.getState(tx.unit).known[tx.Key.IdempotencyKey]
	if !found {
		return false, nil
	}
	if !bytes.Equal(record.Fingerprint, tx.Key.fingerprint) {
		return false, domain.ErrIdempotencyConflict
	}
	err = record.Reply.Decode(reply)
	reply.(interface{ markReplayed() }).markReplayed()
	return true, err
}

func (r *idempotencyTable) record(tx *Tx, reply any) {
	if tx.Key.isZero() {
		return
	}
	record := ports.IdempotencyRecord{IdempotencyKey: tx.Key.IdempotencyKey, Fingerprint: tx.Key.fingerprint, Reply: domain.EncodeJSON(reply)}
	if tx.Key.ttl > 0 {
		record.ExpiresAtMs = new(tx.Now + domain.Millis(tx.Key.ttl))
	}
	set := r.getState(tx.unit)
	set.known[record.IdempotencyKey], set.added = record, append(set.added, record)
	tx.onRollback(func() {
		delete(set.known, tx.Key.IdempotencyKey)
		set.added = set.added[:len(set.added)-1]
	})
}

func (s *idempotencyState) loadDeclaredRows(b ports.Batch) {
	s.store.LoadIdempotencyRecords(b, s.keys, func(record ports.IdempotencyRecord) { s.known[record.IdempotencyKey] = record })
}

func (s *idempotencyState) saveChanges(b ports.Batch) { s.store.AddIdempotencyRecords(b, s.added) }
