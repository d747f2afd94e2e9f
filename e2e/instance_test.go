package e2e

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

const rootKey = "root-key-of-the-tests-0123456789abcdef"

// binaryPath is the path of the command under test. PERKWALLET_TEST_BINARY names another build, such as a release.
var binaryPath = os.Getenv("PERKWALLET_TEST_BINARY")

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "perkwallet-e2e-")
	if err == nil && binaryPath == "" {
		binaryPath = filepath.Join(dir, "perkwallet")
		err = buildBinary()
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Println(err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// buildBinary compiles the command with the tests' build flags, so the race detector covers it too.
func buildBinary() error {
	args := []string{"build", "-o", binaryPath}
	info, _ := debug.ReadBuildInfo()
	for _, setting := range info.Settings {
		if setting.Key == "-race" || setting.Key == "-gcflags" {
			args = append(args, setting.Key+"="+setting.Value)
		}
	}
	command := exec.CommandContext(context.Background(), "go", append(args, "../cmd/perkwallet")...)
	command.Stderr = os.Stderr
	return command.Run()
}

// newCommand returns a command that runs the binary on store. env overrides the default variables.
func newCommand(store testenv.Store, env []string, args ...string) *exec.Cmd {
	command := exec.CommandContext(context.Background(), binaryPath, args...)
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PERKWALLET_") })
	command.Env = slices.Concat(inherited, []string{
		"PERKWALLET_DATABASE_URL=" + store.ServiceURL(), "PERKWALLET_LISTEN=127.0.0.1:0", "PERKWALLET_ROOT_KEY=" + rootKey,
		"PERKWALLET_JOBS=false", "PERKWALLET_TEST_CLOCK=true", "PERKWALLET_USER_RATE_LIMIT=0",
		"TZ=Asia/Tokyo", "GORACE=atexit_sleep_ms=0",
	}, env)
	return command
}

// instance is one running `perkwallet serve`.
type instance struct {
	t        *testing.T
	store    testenv.Store
	url      string
	root     client
	process  *exec.Cmd
	logPath  string
	stopOnce sync.Once
	// isTampered is set by a test that leaves the store inconsistent on purpose.
	isTampered bool

	mu     sync.Mutex
	stdout strings.Builder
}

var listenURLPattern = regexp.MustCompile(`listening on (http://\S+)`)

// startInstance starts an instance, with jobs and the user rate limit disabled unless env enables them.
func startInstance(t *testing.T, store testenv.Store, env ...string) *instance {
	t.Helper()
	s := &instance{t: t, store: store, process: newCommand(store, env, "serve"), logPath: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(s.logPath)
	require.NoError(t, err)
	s.process.Stderr = log
	stdout, err := s.process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, s.process.Start())
	require.NoError(t, log.Close())

	lines := bufio.NewScanner(stdout)
	if !lines.Scan() {
		require.FailNow(t, "serve did not start", "%v\n%s", s.process.Wait(), s.readLog())
	}
	s.url = listenURLPattern.FindStringSubmatch(lines.Text())[1]
	s.root = client{t: t, url: s.url, credential: rootKey}
	go func() {
		for lines.Scan() {
			s.mu.Lock()
			s.stdout.WriteString(lines.Text() + "\n")
			s.mu.Unlock()
		}
	}()
	t.Cleanup(func() {
		s.stop()
		if !s.isTampered {
			checkInvariants(t, store)
		}
	})
	return s
}

// getStdout returns what the process has printed after its first line.
func (s *instance) getStdout() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stdout.String()
}

func (s *instance) readLog() string {
	text, err := os.ReadFile(s.logPath)
	require.NoError(s.t, err)
	return string(text)
}

var forbiddenLogPattern = regexp.MustCompile(`(?m)^.*(DATA RACE|"status":500|pw[kr]_[A-Z0-9]|eyJ|` + rootKey + `|` + secretPrefix + `).*$`)

// stop shuts the process down gracefully, and requires exit status 0 and a clean log.
func (s *instance) stop() {
	s.stopOnce.Do(func() {
		transport.CloseIdleConnections() // An unused connection would delay the shutdown for seconds.
		require.NoError(s.t, s.process.Process.Signal(syscall.SIGTERM))
		if err := s.process.Wait(); err != nil {
			log := s.readLog()
			assert.NoError(s.t, err, log[max(0, strings.Index(log, "DATA RACE"), len(log)-8000):])
		}
		s.checkLog()
	})
}

func (s *instance) checkLog() {
	assert.Empty(s.t, fmt.Sprintf("%.1500s", forbiddenLogPattern.FindString(s.readLog())))
}

// kill sends SIGKILL.
func (s *instance) kill() {
	s.stopOnce.Do(func() {
		require.NoError(s.t, s.process.Process.Kill())
		require.Error(s.t, s.process.Wait())
		s.checkLog()
	})
}

// setClock stops this instance's business clock at ms.
func (s *instance) setClock(ms int64) {
	s.root.put("/v1/admin/test-clock", body{"now_ms": ms}).requireOK()
}
