package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// memberSeedSQL inserts the rows that the API would, with the events already pruned. The idempotency
// keys are distributed uniformly, so that new random keys hit every part of the index.
var memberSeedSQL = []string{
	`INSERT INTO profiles (app_code, id, username, settings) SELECT 'bench', {user id}, 'user_' || i, '{"version":1}' FROM {members} ORDER BY 2`,
	`INSERT INTO coin_accounts (app_code, user_id, balance, lifetime_earned, version)
		SELECT app_code, id, {entry count} * 1000000000, {entry count} * 1000000000, {entry count} FROM profiles`,
	`INSERT INTO user_points (app_code, user_id) SELECT app_code, id FROM profiles`,
	`INSERT INTO coin_entries (app_code, user_id, version, amount, balance_after, created_at_ms, transaction_id, direction, kind, reason, command_id, external_ref, ticket_id, operator_id)
		SELECT app_code, id, i + 1, 1000000000, (i + 1) * 1000000000, {yesterday}, {transaction id}, 1, 'credit', 'top-up', id, '', '', id FROM profiles CROSS JOIN {entries}`,
	`INSERT INTO command_receipts (app_code, space, owner_id, command_id, fingerprint, reply)
		SELECT 'bench', 'coins', '', {command id}, {bytes}, '{"transaction_id":"01a2d7a3-92c0-7689-ae13-28dc3e0fff58","balance":1000000000,"shortfall":0}' FROM {records}`,
	`INSERT INTO user_vip_history (app_code, user_id, version, level, started_at_ms, expires_at_ms, created_at_ms, program_type, config_version, forfeited_ms, cause, operator_id, reason)
		SELECT app_code, id, 1, 9, {yesterday}, {yesterday} + 2592000000, {yesterday}, 'tiered_privilege_v1', 2, 0, 'import', '', '' FROM profiles`,
	`INSERT INTO user_vip_memberships (app_code, user_id, version, level, started_at_ms, expires_at_ms, updated_at_ms, program_type, config_version)
		SELECT app_code, user_id, 1, level, started_at_ms, expires_at_ms, created_at_ms, program_type, config_version FROM user_vip_history`,
}

// seedMembers inserts the members with SQL. The load's users are sampled evenly from them.
func (f *fixture) seedMembers(ctx context.Context) error {
	for i := range userCount {
		f.users = append(f.users, newUser(formatUserID(i*f.memberCount/userCount)))
	}
	substitute := f.newSeedReplacer()
	for _, statement := range memberSeedSQL {
		if _, err := f.db.ExecContext(ctx, substitute.Replace(statement)); err != nil {
			return fmt.Errorf("seeding: %w", err)
		}
	}
	maintenance := []string{"VACUUM ANALYZE", "CHECKPOINT"}
	if f.isSQLite {
		maintenance = []string{"PRAGMA wal_checkpoint(TRUNCATE)"}
	}
	for _, statement := range maintenance {
		if _, err := f.db.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (f *fixture) newSeedReplacer() *strings.Replacer {
	series, id, bytes, cast := "generate_series(0::int8, %d - 1) AS i", "lpad(to_hex(%s), 8, '0') || '-0000-4000-8000-' || lpad(to_hex(i), 12, '0')", "'0123456789abcdef'", "::uuid"
	if f.isSQLite {
		series = "(WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %d) SELECT i FROM n)"
		id, bytes, cast = "printf('%%08x-0000-4000-8000-%%012x', %s, i)", "zeroblob(16)", ""
	}
	recordCount := f.memberCount * f.entriesPerMember
	return strings.NewReplacer(
		"{members}", fmt.Sprintf(series, f.memberCount), "{entries}", fmt.Sprintf(series, f.entriesPerMember), "{records}", fmt.Sprintf(series, recordCount),
		"{user id}", fmt.Sprintf(id, fmt.Sprint("i * ", hashMultiplier, " % 4294967296")), "{command id}", fmt.Sprintf(id, fmt.Sprint("i * ", 1<<32/recordCount)),
		"{transaction id}", "id"+cast, "{bytes}", bytes, "{entry count}", fmt.Sprintf("CAST(%d AS bigint)", f.entriesPerMember),
		"{yesterday}", fmt.Sprint(time.Now().Add(-25*time.Hour).UnixMilli()))
}
