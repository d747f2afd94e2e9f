package e2e

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"

	"perkwallet/e2e/testenv"
)

func TestInvalidBulkFileIsRejectedWithoutEncodingAndColumnOptions(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store).newVipApp("fami", tieredPreset)
		file, err := simplifiedchinese.GBK.NewEncoder().String("user_id,username,\"金币, 合计\"\r\nu2,小雪,7\r\nu1,张伟,5\r\n")
		require.NoError(t, err)
		require.Contains(t, app.sendBulk("move", "kind=members", file).requireInvalidArgument("encoding").text, "--encoding gbk")
		require.Contains(t, app.sendBulk("move", "kind=members&encoding=gbk", file).requireInvalidArgument("header").text, "--column")
		require.Contains(t, app.sendBulk("move", "kind=members", "user_id,credits\nu1,5\n").requireInvalidArgument("header").text, "credits=OURS")
		// The invalid byte is in the command's second chunk.
		var large strings.Builder
		for index := range 10_001 {
			fmt.Fprintf(&large, "u%d,\n", index)
		}
		output, err := app.newBulkCommand(writeTempCSV(t, "user_id,username\n"+large.String()+"last,Ren\xe9\n")).CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(output), "line 10003")
		require.Empty(t, app.listEvents("UserRegistered"))

		output, err = app.newBulkCommand(writeTempCSV(t, file), "--encoding", "gbk", "--column", "金币, 合计=coins").CombinedOutput()
		require.NoError(t, err, "%s", output)
		app.newUser("u2").get("/api/v1/users/me").requireFields("username", "小雪")
		require.EqualValues(t, 7, app.newUser("u2").getCoinBalance())
		app.sendBulk("move", "kind=members&encoding=gbk&column=%E9%87%91%E5%B8%81,%E5%90%88%E8%AE%A1%3Dcoins", file).requireFields("applied", 0, "replayed", 2)
	})
}

func TestBulkCommandAndRouteReadTheSameRows(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store).newVipApp("fami", tieredPreset)
		workbook := excelize.NewFile()
		for index, row := range [][]any{
			{"user_id", "coins", "vip_level", "vip_expires_at"}, {"u1", "1,500", 1, "3/4/2060"}, {"u2", "1,234,567", 1, "11/25/2060"}, {"Summe", 1_236_067},
		} {
			require.NoError(t, workbook.SetSheetRow("Sheet1", fmt.Sprint("A", index+1), &row))
		}
		content, err := workbook.WriteToBuffer()
		require.NoError(t, err)
		app.sendBulk("move", "kind=members", content.String()).requireFields("applied", 2, "failed.#.user_id", []string{"Summe"})
		output, _ := app.newBulkCommand(writeTempCSV(t, content.String())).CombinedOutput()
		require.Contains(t, string(output), "0 applied, 2 replayed, 1 failed")
		require.EqualValues(t, 1500, app.newUser("u1").getCoinBalance())
		app.newUser("u1").getVip().requireFields("state.paid_vip.expires_at_ms", 2_845_584_000_000) // 2060-03-04
		app.backend.get("/internal/v1/users/Summe").requireStatus(http.StatusNotFound, "USER_NOT_FOUND")
	})
}

func TestCorrectedFailuresFileRunsFromStandardInput(t *testing.T) {
	t.Parallel()
	app := startInstance(t, testenv.NewSQLiteStore(t)).newVipApp("fami", tieredPreset)
	path := writeTempCSV(t, "user_id,username,coins,vip_level,vip_expires_at\n007,张伟,5,77,2060-03-04\n")
	require.Error(t, app.newBulkCommand(path).Run())
	failures, err := os.ReadFile(strings.TrimSuffix(path, ".csv") + ".failed.csv")
	require.NoError(t, err)
	command := app.newBulkCommand("-")
	command.Stdin = strings.NewReader(strings.Replace(string(failures), ",77,", ",2,", 1))
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	app.newUser("007").get("/api/v1/users/me").requireFields("username", "张伟")
	require.EqualValues(t, 5, app.newUser("007").getCoinBalance())
}

func TestBatchIDsAreCaseInsensitive(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		app := startInstance(t, store).newVipApp("fami", tieredPreset)
		alice := app.newFundedUser("alice", 0)
		const file = "user_id,coins\nalice,5\n"
		names := []string{"move", "Move", "MOVE", "moVe"}
		responses := runConcurrently(len(names), func(index int) apiResponse { return app.sendBulk(names[index], "kind=members", file) })
		for _, response := range responses {
			response.requireFields("batch_id", responses[0].getString("batch_id"))
		}
		app.sendBulk("mOVE", "kind=members&dry_run=true", file).requireFields("applied", 0, "replayed", 1)
		output, err := app.newBulkCommand(writeTempCSV(t, file), "--batch", "movE").CombinedOutput()
		require.NoError(t, err)
		require.Contains(t, string(output), "0 applied, 1 replayed")
		require.EqualValues(t, 5, alice.getCoinBalance())
	})
}

func TestConsolePreservesBatchIDAndExportsAllFailures(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s := startInstance(t, store)
		app := s.newVipApp("fami", tieredPreset)
		alice, console := app.newFundedUser("alice", 0), s.newConsoleClient(app.admin.credential)
		uploadFile := func(batchID, file string) apiResponse {
			return console.post("/apps/fami/bulk?do=upload", "batch_id", batchID, "kind", "grants", "confirm", "1", "content", base64.RawURLEncoding.EncodeToString([]byte(file)))
		}
		findLink := func(page apiResponse, id string) string {
			match := regexp.MustCompile(`id="` + id + `" href="([^"]+)"`).FindStringSubmatch(page.text)
			require.NotNil(t, match, id)
			return html.UnescapeString(match[1])
		}
		uploadFile("spring", "user_id,credits\nalice,5\n").requirePage(http.StatusBadRequest, "rename it to one of", `value="spring"`)
		file := "user_id,coins\nalice,5\n" + strings.Repeat("007,五\n", 250)
		result := uploadFile("spring", file).requirePage(http.StatusOK)
		_, encoded, _ := strings.Cut(findLink(result, "download-failures"), ";base64,")
		failures, err := base64.StdEncoding.DecodeString(encoded)
		require.NoError(t, err)
		require.True(t, strings.HasPrefix(string(failures), "\uFEFFline,"))
		require.Equal(t, 250, strings.Count(string(failures), `"=""007"""`))

		console.get(strings.TrimPrefix(findLink(result, "continue-batch"), "/console")).requirePage(http.StatusOK, `value="spring"`, "Earlier batches", "<code>spring</code>")
		uploadFile("Spring", file).requirePage(http.StatusOK, "The batch spring has been applied.")
		require.EqualValues(t, 5, alice.getCoinBalance())
	})
}

func TestLedgerExportKeepsNumericIDsAsText(t *testing.T) {
	t.Parallel()
	s := startInstance(t, testenv.NewSQLiteStore(t))
	app := s.newVipApp("fami", tieredPreset)
	alice := app.newFundedUser("alice", 10)
	app.backend.post(alice.path+"/coins/debits", body{"command_id": "000123456", "amount": 1, "reason": "gift", "external_ref": "4200001234202701081234567890"}).requireOK()
	export := s.newConsoleClient(app.admin.credential).get("/apps/fami/ledger.csv?id=alice").text
	require.Contains(t, export, `"=""4200001234202701081234567890""",,"=""000123456"""`)
}
