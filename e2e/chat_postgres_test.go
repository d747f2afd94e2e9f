package e2e

import (
	"context"
	"crypto/rand"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// newRole creates a login role. Roles are server-wide, so its name is random.
func newRole(t *testing.T, store testenv.Store, grants ...string) string {
	t.Helper()
	db, role := store.OpenSQL(t), "role_"+strings.ToLower(rand.Text())
	for _, statement := range append([]string{"CREATE ROLE {role} LOGIN"}, grants...) {
		_, err := db.ExecContext(t.Context(), strings.ReplaceAll(statement, "{role}", role))
		require.NoError(t, err)
	}
	t.Cleanup(func() {
		_, err := db.ExecContext(context.Background(), "DROP OWNED BY "+role+"; DROP ROLE "+role)
		require.NoError(t, err)
	})
	return role
}

func TestRowLevelSecurityMatchesAPIVisibility(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	s := startInstance(t, store)
	app := s.newChatApp("eryao", 100)
	alice, deletedSession, carol := app.newChatUser("alice"), app.newChatUser("alice"), app.newChatUser("carol")
	for _, c := range []chatUser{alice, deletedSession, carol, app.newChatUser("bob"), s.newChatApp("other", 7).newChatUser("alice")} {
		c.postAssistantMessage(body{"content": c.app.code + " " + c.id}).requireOK()
	}
	alice.postAssistantMessage(body{"role": "system"}).requireOK()
	alice.delete(alice.clientPath + "/messages/" + alice.postUserMessage("deleted").requireOK().getString("message.id")).requireOK()
	deletedSession.delete(deletedSession.clientPath).requireOK()
	carol.delete(mePath).requireOK()
	alice.placeHold(1)

	db := store.OpenSQL(t)
	reader, overprivilegedRole := newRole(t, store, "CALL perkwallet_grant_reads('{role}')"), newRole(t, store, "GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}")
	queryAs := func(role, appCode, claims, query string) []string {
		tx, err := db.BeginTx(t.Context(), nil)
		require.NoError(t, err)
		defer func() { require.NoError(t, tx.Rollback()) }()
		_, err = tx.ExecContext(t.Context(),
			"SELECT set_config('role', $1, true), set_config('perkwallet.app_code', $2, true), set_config('request.jwt.claims', $3, true)", role, appCode, claims)
		require.NoError(t, err)
		return queryCells(t, tx, query)
	}
	const (
		aliceClaims    = `{"sub":"alice"}`
		selectAllQuery = `SELECT id FROM profiles UNION ALL SELECT balance::text FROM user_points UNION ALL SELECT change_type FROM points_ledger
			UNION ALL SELECT id::text FROM sessions UNION ALL SELECT content FROM messages`
	)
	for _, role := range []string{reader, overprivilegedRole} {
		assert.ElementsMatch(t, []string{"alice", "96", "register", "consume", "consume", alice.sessionID, "eryao alice"}, queryAs(role, "eryao", aliceClaims, selectAllQuery))
		for _, identity := range [][2]string{{"eryao", `{"sub":"carol"}`}, {"eryao", `{}`}, {"eryao", ""}, {"", aliceClaims}} {
			assert.Empty(t, queryAs(role, identity[0], identity[1], selectAllQuery), identity)
		}
	}
	for _, query := range []string{
		"SELECT 1 FROM user_cost_ledger", "SELECT 1 FROM point_holds", "SELECT 1 FROM apps",
		"UPDATE user_points SET balance = 1000 RETURNING 1", "DELETE FROM messages RETURNING 1",
	} {
		assert.Empty(t, queryAs(overprivilegedRole, "eryao", aliceClaims, query), query)
	}
	app.backend.patch(alice.backendPath, body{"state_snapshot": body{"prompt": "for the backend"}}).requireOK()
	assert.Equal(t, []string{alice.sessionID}, queryAs(reader, "eryao", aliceClaims, "SELECT id FROM sessions"))
	assert.Empty(t, queryAs(overprivilegedRole, "eryao", aliceClaims, "SELECT state_snapshot FROM sessions"))
	assert.ErrorContains(t, executeAndRollBack(t, db, "SET LOCAL ROLE "+reader+"; SELECT state_snapshot FROM sessions"), "permission denied")
	assert.ErrorContains(t, executeAndRollBack(t, db, "SET LOCAL ROLE "+newRole(t, store)+"; SELECT id FROM profiles"), "permission denied")
}

func TestServeRejectsRoleSubjectToRowLevelSecurity(t *testing.T) {
	t.Parallel()
	store := testenv.NewPostgresStore(t)
	startInstance(t, store).newChatApp("eryao", 100)
	newRoleStore := func(grants ...string) testenv.Store {
		location, err := url.Parse(store.URL)
		require.NoError(t, err)
		location.User = url.User(newRole(t, store, append(grants, "GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}")...))
		return testenv.Store{URL: location.String()}
	}
	output, err := newCommand(newRoleStore(), nil, "serve").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "row-level security would hide rows")

	startInstance(t, newRoleStore("ALTER ROLE {role} BYPASSRLS")).root.get("/v1/admin/apps").requireFields("items.#", 1)
}

// Query plans are cached while the tables are nearly empty. The test counts the index entries read per
// scan, which would grow with the user's row count if a plan used the wrong index.
func TestIndexScansReadBoundedRowCounts(t *testing.T) {
	t.Parallel()
	for name, setupStatement := range map[string]string{"never analyzed": "SELECT", "analyzed when small": "VACUUM ANALYZE"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := testenv.NewPostgresStore(t)
			store.ProxyAddress = "" // A pooler would keep the connections open, which delays their statistics.
			s, db := startInstance(t, store), store.OpenSQL(t)
			db.SetMaxOpenConns(1)
			app := s.newChatApp("eryao", 10_000)
			alice := app.newChatUser("alice")
			alice.postAssistantMessage(body{"hold_id": alice.placeHold(5)}).requireOK()
			_, err := db.ExecContext(t.Context(), setupStatement)
			require.NoError(t, err)
			for range 60 {
				alice.placeHold(1)
				message := alice.postAssistantMessage(body{"hold_id": alice.placeHold(5)}).requireOK().getString("message.id")
				alice.postPoints("refunds", body{"message_id": message}).requireOK()
				app.newChatUser("alice")
				app.newFundedUser("u"+newID(), 0)
				for _, list := range []string{alice.backendPath + "/messages?order=desc&", alice.path + "/sessions?", alice.path + "/points/ledger?", "/v1/admin/users?q=USER&"} {
					app.admin.get(list + "limit=1&cursor=" + app.admin.get(list+"limit=1").requireOK().getString("next_cursor")).requireOK()
				}
			}
			s.stop()
			// A backend reports its statistics when it exits.
			require.Eventually(t, func() bool {
				return len(queryCells(t, db, "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'")) == 1
			}, time.Minute, 5*time.Millisecond)
			assert.Empty(t, queryCells(t, db, `SELECT indexrelname, idx_tup_read / idx_scan FROM pg_stat_user_indexes
				WHERE idx_tup_read > 5 * idx_scan AND idx_scan >= 60`))
		})
	}
}
