package gormstore

import (
	"strconv"

	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
)

const byErasureUser = "WHERE app_code = $1 AND user_id = $2"

var (
	erasures              = newTable(newErasureModel, erasureModel.toDomain, profiles)
	erasureByUser         = newLookup[domain.UserID](erasures, byErasureUser)
	pendingSessionsByUser = newLookup[domain.UserID](sessions, byErasureUser+" AND id >= coalesce((SELECT session_id FROM user_erasures "+byErasureUser+
		"), '00000000-0000-0000-0000-000000000000') ORDER BY id LIMIT "+strconv.Itoa(chat.ErasureBatchSize+1))
)

// Erasures implements ports.ErasureStore.
type Erasures struct{}

func (Erasures) LoadErasures(b ports.Batch, users []domain.UserID, found func(chat.Erasure)) {
	erasureByUser.load(b, users, found)
}

func (Erasures) LoadAllErasures(b ports.Batch, into *[]chat.Erasure) {
	erasures.findAll(b, erasures.newQuery(b), into)
}

func (Erasures) SaveErasures(b ports.Batch, saved []chat.Erasure) {
	for _, e := range saved {
		if e.Finished {
			unwrapTx(b).queueExec(erasures.rank, "DELETE FROM user_erasures "+byErasureUser, string(e.UserID))
		} else {
			erasures.upsert(b, e)
		}
	}
}

func (Erasures) LoadPendingSessions(b ports.Batch, users []domain.UserID, found func(chat.Session)) {
	pendingSessionsByUser.load(b, users, found)
}

func (Erasures) EraseText(b ports.Batch, ranges []chat.MessageRange) {
	for _, s := range ranges {
		user, session := string(s.Session.User), s.Session.Key.String()
		unwrapTx(b).queueExec(rankAfterRows, "UPDATE sessions SET title = NULL, state_snapshot = NULL "+bySessionID, user, session)
		unwrapTx(b).queueExec(rankAfterRows, `UPDATE messages SET content = '', content_parts = NULL, metadata = '{}', session_title = NULL
			WHERE app_code = $1 AND user_id = $2 AND session_id = $3 AND seq > $4 AND seq <= $5`, user, session, s.After, s.Through)
	}
}
