package e2e

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"perkwallet/e2e/testenv"
)

// invariantQueries each count the rows that violate one invariant.
var invariantQueries = map[string]string{
	"coin balances that are not their ledger's sum": `SELECT count(*) FROM coin_accounts a
		WHERE frozen_balance NOT BETWEEN 0 AND balance OR balance <> lifetime_earned - lifetime_spent OR balance <>
			(SELECT coalesce(sum(direction * amount), 0) FROM coin_entries e WHERE e.app_code = a.app_code AND e.user_id = a.user_id)`,
	"point balances that are not their ledger's sum": `SELECT count(*) FROM user_points a
		WHERE frozen_balance NOT BETWEEN 0 AND balance OR balance <> lifetime_earned - lifetime_spent OR balance <>
			(SELECT coalesce(sum(direction * amount), 0) FROM points_ledger e WHERE e.app_code = a.app_code AND e.user_id = a.user_id)`,
	"frozen points that are not their open holds": `SELECT count(*) FROM user_points a WHERE (frozen_balance, open_holds) <>
		(SELECT coalesce(sum(amount), 0), count(*) FROM point_holds h WHERE h.app_code = a.app_code AND h.user_id = a.user_id AND status = 'open')`,
	"sessions that are not their messages' sum": `SELECT count(*) FROM sessions s WHERE (message_count, message_count, total_tokens, total_cost) <>
		(SELECT count(*), coalesce(max(seq), 0), coalesce(sum(input_tokens), 0) + coalesce(sum(output_tokens), 0), coalesce(sum(cost), 0)
			FROM messages m WHERE m.app_code = s.app_code AND m.user_id = s.user_id AND m.session_id = s.id)`,
	"charges and refunds that the messages and the ledger disagree on": `SELECT count(*) FROM (SELECT 1 FROM (
		SELECT id, points_charged AS charged, points_refunded AS refunded FROM messages
		UNION ALL SELECT charge_message_id, -amount, 0 FROM points_ledger WHERE change_type = 'consume'
		UNION ALL SELECT charge_message_id, 0, -amount FROM points_ledger WHERE change_type = 'grant' AND charge_message_id IS NOT NULL
		) sides GROUP BY id HAVING sum(charged) <> 0 OR sum(refunded) <> 0) wrong`,
	"charges that the messages and the cost ledger disagree on": `SELECT count(*) FROM (SELECT 1 FROM (
		SELECT id, points_charged AS points, cost FROM messages UNION ALL SELECT message_id, -points, -raw_cost FROM user_cost_ledger
		) sides GROUP BY id HAVING sum(points) <> 0 OR sum(cost) <> 0) wrong`,
	"feeds with gaps": `SELECT count(*) FROM event_counters c
		WHERE last_seq - pruned_seq <> (SELECT count(*) FROM events e WHERE e.app_code = c.app_code)`,
}

// checkInvariants runs after every test. It uses plain SQL, independently of the service's reconciliation.
func checkInvariants(t *testing.T, store testenv.Store) {
	t.Helper()
	db := store.OpenSQL(t)
	for description, query := range invariantQueries {
		var count int
		assert.NoError(t, db.QueryRowContext(context.Background(), query).Scan(&count))
		assert.Zero(t, count, description)
	}
}
