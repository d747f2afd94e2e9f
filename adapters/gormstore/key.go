package gormstore

import (
	"context"
	"uuid"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"perkwallet/domain/app"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	apiKeys  = newTable(newAPIKeyModel, apiKeyModel.toDomain, apps)
	keyOrder = newDescendingOrder(func(k app.Key) paging.Position { return paging.Position{ID: k.KeyID} }, "key_id")
)

// Keys implements ports.KeyStore.
type Keys struct{}

func (Keys) LoadKey(b ports.Batch, id uuid.UUID, into *app.Key) {
	apiKeys.find(b, apiKeys.newQueryWhere(b, "key_id = ?", id.String()), func(key app.Key) { *into = key })
}

func (Keys) ListKeys(b ports.Batch, page paging.PageRequest, into *paging.Page[app.Key]) {
	apiKeys.loadPage(b, apiKeys.newQueryWhere(b, "revoked_at_ms IS NULL"), keyOrder, page, into)
}

func (Keys) SaveKey(b ports.Batch, key app.Key) { apiKeys.save(b, key) }

// FindKey implements ports.Credentials.
func (db *DB) FindKey(ctx context.Context, hash app.KeyHash) (app.Key, error) {
	var model appKeyModel
	result := db.gorm.WithContext(ctx).Table(apiKeys.name).Select("key_id, app_code, name, role, created_at_ms").
		Where("key_hash = ? AND revoked_at_ms IS NULL", hash[:]).Find(&model)
	if result.Error == nil && result.RowsAffected == 0 {
		return app.Key{}, app.ErrKeyNotFound
	}
	key := model.Key.toDomain()
	key.App = model.AppCode
	return key, result.Error
}

// ListKeyHashes implements ports.Credentials.
func (db *DB) ListKeyHashes(ctx context.Context) ([]app.KeyHash, error) {
	var hashes []app.KeyHash
	// Raw SQL needs a transaction, which sets the search path behind a pooler.
	snapshot, err := db.Snapshot(ctx, "")
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	const sql = "SELECT key_hash FROM api_keys WHERE revoked_at_ms IS NULL UNION ALL SELECT key_hash FROM root_keys" +
		" UNION ALL SELECT token_hash FROM console_sessions"
	readHash := func(row rowScanner) error {
		var stored []byte
		var hash app.KeyHash
		err := row.Scan(&stored)
		copy(hash[:], stored)
		hashes = append(hashes, hash)
		return err
	}
	unwrapTx(snapshot).queueGORM(0, func(db *gorm.DB) error { return readRows(db.Raw(sql), readHash) })
	err = snapshot.Commit(ctx)
	return hashes, err
}

// IsRootKey implements ports.Credentials.
func (db *DB) IsRootKey(ctx context.Context, hash app.KeyHash) (bool, error) {
	var matchCount int64
	err := db.gorm.WithContext(ctx).Model(&rootKeyModel{}).Where("key_hash = ?", hash[:]).Count(&matchCount).Error
	return matchCount > 0, err
}

// SaveRootKey implements ports.Credentials.
func (db *DB) SaveRootKey(ctx context.Context, hash app.KeyHash, replace bool) (bool, error) {
	saved := db.gorm.WithContext(ctx).Clauses(clause.OnConflict{DoNothing: !replace, UpdateAll: replace}).
		Create(&rootKeyModel{ID: 1, KeyHash: hash[:]})
	return saved.RowsAffected > 0, saved.Error
}
