package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func (a tenant) sendBulk(batch, query, file string) apiResponse {
	return a.admin.post("/v1/admin/bulk/"+batch+"?"+query, file)
}

// newBulkCommand prepares `perkwallet bulk` on a file.
func (a tenant) newBulkCommand(path string, flags ...string) *exec.Cmd {
	env := []string{"PERKWALLET_KEY=" + a.admin.credential, "no_proxy=127.0.0.1"}
	return newCommand(a.instance.store, env, append([]string{"bulk", "--server", a.instance.url, "--batch", "move", "--kind", "members", path}, flags...)...)
}

func writeTempCSV(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "members.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestImportIsIdempotentAndDryRunWritesNothing(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		app := s.newVipApp("fami", tieredPreset)
		s.root.put("/v1/admin/apps/fami", body{"name": "fami", "welcome_points": 1000}).requireOK()
		app.addLevelResourceGroups()
		old := app.newFundedUser("old", 100)
		app.backend.put(old.path, body{"username": "Chosen"}).requireOK()
		app.newFundedUser("member", 100).purchaseVip(1).requireOK()
		const file = "Members;;\r\nUser ID;Username;Coins;Points;VIP Level;VIP Expires At;Email\r\n" +
			"007;李;500;20;2;2030-01-11;a@example.com\r\nold;Old;5;;;;\r\nlapsed;;;;1;2029-01-01;\r\n" +
			"member;;5;;3;2030-02-01;\r\n007;;1;;;;\r\nhigh;;5;;10;2030-02-01;\r\nhalf;;1,5;;;;\r\n"
		outcome := []any{
			"applied", 3, "replayed", 0, "totals", body{"coins": 505, "points": 20, "vip": 2}, "ignored_columns", []string{"Email"},
			"failed.#.line", []int{6, 7, 8, 9}, "failed.#.user_id", []string{"member", "007", "high", "half"},
			"failed.#.code", []string{"MEMBERSHIP_CHANGED", "DUPLICATE_USER", "LEVEL_UNAVAILABLE", "INVALID_ARGUMENT"},
		}

		before := len(app.listEvents(""))
		app.sendBulk("move", "kind=members&dry_run=true", file).requireFields(outcome...)
		require.Len(t, app.listEvents(""), before)
		app.backend.get("/internal/v1/users/007").requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
		app.admin.get("/v1/admin/audit-log").requireFields("items.0.action", "vip_levels.put")

		app.sendBulk("move", "kind=members", file).requireFields(outcome...)
		app.admin.get("/v1/admin/audit-log").requireFields("items.1.action", "bulk.members", "items.1.target", "move", "items.1.after.rows_sent", 7, "items.1.after.at_most.coins", 515,
			"items.0.action", "bulk.members.done", "items.0.after", body{"applied": 3, "replayed": 0, "failed": 4, "given": body{"coins": 505, "points": 20, "vip": 2}})
		app.sendBulk("move", "kind=members", file).requireFields("applied", 0, "replayed", 3, "failed.#", 4)
		app.sendBulk("move", "kind=members", "user_id,coins\nold,6\nhalf,2").requireFields("applied", 1, "failed.#.code", []string{"IDEMPOTENCY_CONFLICT"})

		imported := app.newUser("007")
		imported.get("/api/v1/users/me").requireFields("username", "李")
		imported.getPoints().requireFields("balance", 20)
		imported.getVip().requireFields("state.effective_vip.level", 2, "state.paid_vip.expires_at_ms", epoch+10*day)
		require.Equal(t, map[string]int64{"frame2": 10}, imported.getExpiryDaysByName())
		app.backend.get(imported.path+"/coins/entries").requireFields("items.#.kind", []string{"import"}, "items.0.amount", 500, "items.0.command_id", "bulk:move")
		old.get("/api/v1/users/me").requireFields("username", "Chosen")
		require.EqualValues(t, 105, old.getCoinBalance())
		app.newUser("lapsed").getVip().requireFields("state.paid_vip.level", 1, "state.effective_vip", nil)
		require.Zero(t, app.newUser("member").getCoinBalance(), "a failed row credits nothing")
		app.backend.get("/internal/v1/users/high").requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
		app.admin.get("/v1/admin/reconciliation").requireFields("ok", true)
	})
}

func TestBulkGrantUsesGrantMode(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		s.setClock(epoch)
		const file = "user_id,coins,points,vip_level,vip_days\nalice,50,5,2,7\nstranger,50,,,\n"
		longest := strings.Repeat("b", 64)
		for _, app := range []tenant{s.newVipApp("lalu", legacyPreset), s.newVipApp("fami", tieredPreset)} {
			alice := app.newFundedUser("alice", 0)
			responses := runConcurrently(4, func(int) apiResponse { return app.sendBulk(longest, "kind=grants", file) })
			for _, r := range responses {
				r.requireFields("failed.#.code", []string{"USER_NOT_FOUND"})
			}
			require.EqualValues(t, 50, alice.getCoinBalance())
			alice.getPoints().requireFields("balance", 5)
			if app.code == "lalu" {
				alice.getVip().requireFields("state.paid_vip.expires_at_ms", epoch+7*day)
			} else {
				require.Equal(t, map[string]int64{"VIP2 trial card": 7}, alice.getExpiryDaysByName())
			}
			app.sendBulk("next", "kind=grants", file).requireFields("applied", 1)
			app.admin.get("/v1/admin/reconciliation").requireFields("ok", true)
		}
	})
}

func TestInvalidBulkRequestAppliesNoRows(t *testing.T) {
	t.Parallel()
	app := startInstance(t, testenv.NewSQLiteStore(t)).newVipApp("fami", tieredPreset)
	app.sendBulk("b", "kind=other", "user_id\na").requireInvalidArgument("kind")
	app.sendBulk("b", "", "user_id\na").requireInvalidArgument("kind")
	app.sendBulk("a%20b", "kind=members", "user_id\na").requireInvalidArgument("batch_id")
	app.sendBulk("b", "kind=members", "id\na").requireInvalidArgument("user_id")
	app.sendBulk("b", "kind=members", "user_id\n"+strings.Repeat("a\n", 10_001)).requireStatus(http.StatusRequestEntityTooLarge, "PAYLOAD_TOO_LARGE")
	app.newKey("viewer").post("/v1/admin/bulk/b?kind=members&dry_run=true", "user_id\na").requireStatus(http.StatusForbidden, "FORBIDDEN")
	require.Empty(t, app.listEvents("UserRegistered"))
}

func TestBulkCommandResumesInterruptedImport(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		const users = 10_100 // more than one chunk
		s := startInstance(t, store)
		app := s.newVipApp("fami", tieredPreset)
		var file strings.Builder
		file.WriteString("Export\n\nuser_id\tcoins\tvip_level\tvip_expires_at\n")
		for i := range users {
			fmt.Fprintf(&file, "%05d\t%d\n", i, max(0, 10-i))
		}
		file.WriteString("\n00003\t1\n=1+1\t1\t99\t2030-01-01\n")
		path := writeTempCSV(t, file.String())

		first := app.newBulkCommand(path)
		require.NoError(t, first.Start())
		waitUntil(t, "the import to begin", func() bool { return app.backend.get("/internal/v1/users/00000").status == http.StatusOK })
		s.kill()
		_ = first.Process.Kill() // It may have finished.
		require.Error(t, first.Wait())

		app = app.withInstance(startInstance(t, store))
		output, err := app.newBulkCommand(path).CombinedOutput()
		require.Error(t, err, "rows failed")
		var applied, replayed int
		_, err = fmt.Sscanf(string(output), "%d applied, %d replayed, 2 failed", &applied, &replayed)
		require.NoError(t, err, "%s", output)
		require.Equal(t, users, applied+replayed)
		require.Positive(t, replayed)
		require.EqualValues(t, 7, app.newUser("00003").getCoinBalance())

		failures, err := os.ReadFile(strings.TrimSuffix(path, ".csv") + ".failed.csv")
		require.NoError(t, err)
		require.Equal(t, "\uFEFFline,user_id,code,message,username,coins,points,vip_level,vip_expires_at\n"+
			`10105,"=""00003""",DUPLICATE_USER,the user is also on line 7,,1,,,`+"\n"+
			"10106,'=1+1,LEVEL_UNAVAILABLE,level 99 does not exist: the program has 9,,1,,99,2030-01-01T00:00:00Z\n", string(failures))
	})
}

func TestBulkCommandReportsErrorCause(t *testing.T) {
	t.Parallel()
	app := startInstance(t, testenv.NewSQLiteStore(t)).newVipApp("fami", tieredPreset)
	path := writeTempCSV(t, "user_id,coins\nalice,5\n")
	output, err := app.newBulkCommand(path, "--dry-run").CombinedOutput()
	require.NoError(t, err)
	require.Contains(t, string(output), "nothing was stored.\n1 applied")
	require.Empty(t, app.listEvents("UserRegistered"))

	unknown := app
	unknown.admin.credential = "pwk_unknown"
	for expected, command := range map[string]*exec.Cmd{
		"UNAUTHENTICATED":   unknown.newBulkCommand(path),
		"must not be":       app.newBulkCommand(path, "--failed", path),
		"is not UTF-8":      app.newBulkCommand(writeTempCSV(t, "Ren\xe9")),
		"no such file":      app.newBulkCommand(path + ".missing"),
		"names this column": app.newBulkCommand(writeTempCSV(t, "")),
	} {
		output, err := command.CombinedOutput()
		require.Error(t, err, expected)
		require.Contains(t, string(output), expected)
	}
}
