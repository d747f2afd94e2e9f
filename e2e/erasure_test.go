package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// A crash leaves a deleted profile and a row of user_erasures, so the test inserts that state directly.
func TestInterruptedErasureResumes(t *testing.T) {
	runChatTest(t, func(t *testing.T, app tenant, _ chatUser) {
		const privateText, messageCount = "hush-hush", 1100
		store := app.instance.store
		db := store.OpenSQL(t)
		executeSQL := func(statement string, args ...any) {
			_, err := db.ExecContext(t.Context(), fmt.Sprintf(statement, args...))
			require.NoError(t, err)
		}
		messageID := "'%s' || substr(CAST(10000 + n AS text), 2)"
		if store.IsPostgres() {
			messageID = "CAST(" + messageID + " AS uuid)"
		}
		for _, row := range []struct {
			user          string
			isInterrupted bool
			finish        func(user)
		}{
			{"uninterrupted", false, func(u user) { u.delete(mePath).requireOK() }},
			{"repeated", true, func(u user) { app.backend.delete(u.path).requireOK() }},
			{"restored", true, func(u user) { app.backend.put(u.path, body{"restore": true}).requireOK() }},
			{"forgotten", true, func(user) { app.runJob("erase-text") }},
		} {
			longSession, shortSession := app.newChatUser(row.user), app.newChatUser(row.user)
			shortSession.postUserMessage(privateText).requireOK()
			app.backend.patch(shortSession.backendPath, body{"title": privateText, "state_snapshot": body{"note": privateText}}).requireOK()
			executeSQL("UPDATE sessions SET message_count = %d WHERE id = '%s'", messageCount, longSession.sessionID)
			executeSQL(`WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < %d)
				INSERT INTO messages (app_code, user_id, session_id, seq, id, role, content)
				SELECT 'eryao', '%s', '%s', n, `+messageID+`, 'user', '%s' FROM counted`, messageCount, row.user, longSession.sessionID, newID()[:32], privateText)
			if row.isInterrupted {
				executeSQL("UPDATE profiles SET deleted_at = created_at WHERE id = '%s'", row.user)
				executeSQL("INSERT INTO user_erasures (app_code, user_id, session_id, seq) VALUES ('eryao', '%s', '%s', 0)", row.user, longSession.sessionID)
			}
			row.finish(longSession.user)
			require.Empty(t, findTablesContaining(t, store, privateText), row.user)
			require.Empty(t, queryCells(t, db, "SELECT user_id FROM user_erasures"))
		}
	})
}
