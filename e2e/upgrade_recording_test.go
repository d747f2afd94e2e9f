package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// recording holds the requests sent to a released build and its responses, in order. It is stored with
// the resulting database.
type recording struct {
	// NowMs is the business time of the reads and the replays.
	NowMs int64 `json:"now_ms"`
	// Keys holds the text of each API key, by "app role".
	Keys map[string]string `json:"keys"`
	// IDs names the ids that the test uses after the upgrade.
	IDs    map[string]string `json:"ids"`
	Writes []recordedRequest `json:"writes"`
	// Replays has each write that left an idempotency record, with the response to its replay.
	Replays []recordedRequest `json:"replays"`
	Reads   []recordedRequest `json:"reads"`
}

type recordedRequest struct {
	App string `json:"app"`
	// Caller is root, a key's role, or a user's id.
	Caller   string          `json:"caller"`
	Method   string          `json:"method"`
	Path     string          `json:"path"`
	Body     string          `json:"body,omitempty"`
	Response json.RawMessage `json:"reply"`
}

// sendRequest sends a recorded request to s.
func (r *recording) sendRequest(s *instance, request recordedRequest) apiResponse {
	caller := tenant{t: s.t, code: request.App, instance: s}.newUser(request.Caller).client
	if key, found := r.Keys[request.App+" "+request.Caller]; found {
		caller.credential = key
	} else if request.Caller == "root" {
		caller.credential = rootKey
	}
	return caller.sendRequest(request.Method, request.Path, request.Body)
}

// recorder fills a recording from one app of a running instance.
type recorder struct {
	*recording
	instance *instance
	app      string
}

// recordWrite sends "METHOD path" and records it. A body that is not a string is encoded as JSON.
func (r recorder) recordWrite(caller, route string, sent any) apiResponse {
	r.instance.t.Helper()
	request := recordedRequest{App: r.app, Caller: caller}
	request.Method, request.Path, _ = strings.Cut(route, " ")
	if text, isText := sent.(string); isText || sent == nil {
		request.Body = text
	} else {
		request.Body = encodeJSON(sent)
	}
	return r.recordRequest(&r.Writes, request)
}

func (r recorder) recordReads(caller string, paths ...string) {
	r.instance.t.Helper()
	for _, path := range paths {
		r.recordRequest(&r.Reads, recordedRequest{App: r.app, Caller: caller, Method: http.MethodGet, Path: path})
	}
}

func (r recorder) recordRequest(destination *[]recordedRequest, request recordedRequest) apiResponse {
	r.instance.t.Helper()
	response := r.sendRequest(r.instance, request).requireOK()
	request.Response = json.RawMessage(response.getData())
	*destination = append(*destination, request)
	return response
}

// recordReplays resends each write that has an idempotency key, and each bulk file.
func (r recorder) recordReplays() {
	for _, request := range r.Writes {
		if strings.Contains(request.Body, `"command_id"`) || strings.Contains(request.Body, `"event_id"`) || strings.Contains(request.Path, "/bulk/") {
			r.recordRequest(&r.Replays, request)
		}
	}
}

// requireEveryRoute fails unless the recording has a request for each route of the build's API.
func (r recorder) requireEveryRoute() {
	requests := slices.Concat(r.Writes, r.Reads)
	for _, route := range r.instance.loadOpenAPIDocument().listRoutes() {
		pattern := regexp.MustCompile("^" + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "[^/]+") + `(\?|$)`)
		isRecorded := slices.ContainsFunc(requests, func(request recordedRequest) bool { return pattern.MatchString(request.Method + " " + request.Path) })
		require.True(r.instance.t, isRecorded, "no request for %s", route)
	}
}

// getFixturePaths returns the two gzip files of a store's fixture.
func getFixturePaths(directory string, store testenv.Store) (database, requests string) {
	if store.IsPostgres() {
		return filepath.Join(directory, "postgres.sql.gz"), filepath.Join(directory, "postgres.json.gz")
	}
	return filepath.Join(directory, "sqlite.db.gz"), filepath.Join(directory, "sqlite.json.gz")
}

// psqlCommandPattern matches the lines of a dump that only psql understands.
var psqlCommandPattern = regexp.MustCompile(`(?m)^\\(un)?restrict .*$`)

func saveFixture(t *testing.T, directory string, store testenv.Store, recorded *recording) {
	databasePath, requestsPath := getFixturePaths(directory, store)
	require.NoError(t, os.MkdirAll(directory, 0o755))
	writeGzip(t, requestsPath, []byte(encodeJSON(recorded)))
	if !store.IsPostgres() {
		compacted := filepath.Join(t.TempDir(), "compacted.db")
		_, err := store.OpenSQL(t).ExecContext(t.Context(), "VACUUM INTO $1", compacted)
		require.NoError(t, err)
		content, err := os.ReadFile(compacted)
		require.NoError(t, err)
		writeGzip(t, databasePath, content)
		return
	}
	program, err := testenv.FindPostgresProgram("pg_dump")
	require.NoError(t, err)
	dump, err := exec.CommandContext(t.Context(), program, "--no-owner", "--column-inserts", store.URL).Output()
	require.NoError(t, err)
	writeGzip(t, databasePath, psqlCommandPattern.ReplaceAll(dump, nil))
}

// loadFixture fills an empty store from a fixture, and returns its recording.
func loadFixture(t *testing.T, directory string, store testenv.Store) *recording {
	databasePath, requestsPath := getFixturePaths(directory, store)
	if content := readGzip(t, databasePath); store.IsPostgres() {
		db, err := store.Open()
		require.NoError(t, err)
		_, err = db.ExecContext(t.Context(), string(content))
		require.NoError(t, err)
		require.NoError(t, db.Close())
	} else {
		require.NoError(t, os.WriteFile(strings.TrimPrefix(store.URL, "sqlite:"), content, 0o600))
	}
	recorded := &recording{}
	require.NoError(t, json.Unmarshal(readGzip(t, requestsPath), recorded))
	return recorded
}

func writeGzip(t *testing.T, path string, content []byte) {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write(content)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	require.NoError(t, os.WriteFile(path, compressed.Bytes(), 0o644))
}

func readGzip(t *testing.T, path string) []byte {
	compressed, err := os.ReadFile(path)
	require.NoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	require.NoError(t, err)
	content, err := io.ReadAll(reader)
	require.NoError(t, err)
	return content
}
