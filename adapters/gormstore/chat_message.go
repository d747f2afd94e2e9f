package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/reconciliation"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// byMessageID leaves the planner one good index, that of ids: no index can serve the owner in this
// form, and only that one gives the order. Other plans cost the same on an empty table, and would
// come to read all the messages of a user or of the app.
const byMessageID = "WHERE app_code || '' = $1 AND user_id || '' = $2 AND id BETWEEN $3 AND $3 ORDER BY id"

var (
	messages    = newTable(newMessageModel, messageModel.toDomain, sessions)
	messageByID = newLookup[domain.RowKey[uuid.UUID]](messages, byMessageID)
)

// Messages implements ports.MessageStore.
type Messages struct{}

func (Messages) LoadMessages(b ports.Batch, keys []domain.RowKey[uuid.UUID], found func(chat.Message)) {
	messageByID.load(b, keys, func(m chat.Message) {
		m.Stored = true
		found(m)
	})
}

// SaveMessages does not upsert, so that a new message can never replace an old one.
func (Messages) SaveMessages(b ports.Batch, saved []chat.Message) {
	transaction, added := unwrapTx(b), make([]chat.Message, 0, len(saved))
	buildTimestamp := func(parameter string) string {
		return transaction.db.dialect.buildWriteExpression(typeTimestamp, parameter)
	}
	for _, m := range saved {
		if !m.Stored {
			added = append(added, m)
			continue
		}
		transaction.queueExec(messages.rank, "UPDATE messages SET points_refunded = $5, updated_at = "+buildTimestamp("$6")+", deleted_at = "+buildTimestamp("$7")+
			" WHERE app_code = $1 AND user_id = $2 AND session_id = $3 AND seq = $4",
			string(m.UserID), m.SessionID.String(), m.Seq, int64(m.PointsRefunded), int64(m.UpdatedAt), (*int64)(m.DeletedAt))
	}
	messages.insert(b, added...)
}

func (Messages) ListMessages(b ports.Batch, filter ports.MessageFilter, page paging.PageRequest, into *paging.Page[chat.Message]) {
	query := messages.newQueryWhere(b, "user_id = ? AND session_id = ? AND deleted_at IS NULL", string(filter.Session.User), filter.Session.Key.String())
	if filter.View != 0 {
		query = query.Where("visibility_mask & ? <> 0", int64(filter.View))
	}
	messages.loadPage(b, query, sortOrder[chat.Message]{
		columns: []string{"seq"}, ascending: !filter.NewestFirst,
		getPosition: func(m chat.Message) paging.Position { return paging.Position{Number: m.Seq} },
		getSize: func(m chat.Message) int {
			return len(m.Content) + len(domain.ValueOrZero(m.ContentParts)) + len(m.Metadata)
		},
		sizeSQL: "octet_length(content) + coalesce(octet_length(content_parts), 0)",
	}, page, into)
}

func (Messages) listChecks(*tx) []check {
	return []check{
		pointLedgerScope.compareSums(reconciliation.MessagePoints, []string{"the points charged", "the points refunded"},
			"SELECT user_id, id, points_charged, points_refunded FROM messages WHERE points_charged > 0 AND "+inUserRange,
			`SELECT user_id, charge_message_id, CASE change_type WHEN 'consume' THEN amount ELSE 0 END, CASE change_type WHEN 'grant' THEN amount ELSE 0 END
				FROM entries WHERE charge_message_id IS NOT NULL`),
		userRangeScope.compareSums(reconciliation.SessionTotals, []string{"message_count", "the last seq", "total_tokens", "total_cost"},
			"SELECT user_id, id, message_count, message_count, total_tokens, total_cost FROM sessions WHERE "+inUserRange,
			`SELECT user_id, session_id, count(*), max(seq), sum(input_tokens) + sum(output_tokens), sum(cost) FROM messages
				WHERE `+inUserRange+" GROUP BY user_id, session_id"),
	}
}
