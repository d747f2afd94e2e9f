package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

var (
	shellBlockPattern     = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")
	expectedOutputPattern = regexp.MustCompile(`(?m)^# prints: (.*)$`)
	responseCodePattern   = regexp.MustCompile(`"code": ?"([A-Z_]+)"`)
	exportLinePattern     = regexp.MustCompile(`(?m)^\s*export .*$`)
)

// TestDocs runs each page's ```sh blocks, in order and in one shell, against a fresh demo on each
// store. The shell has the demo's variables, $ROOT_KEY, and perkwallet on its PATH.
//
// A line "# prints: TEXT" asserts that its block's output contains TEXT. Every error code in the
// output must appear in such a line. Commands that cannot be run here go in ```console blocks.
func TestDocs(t *testing.T) {
	t.Parallel()
	readmes, _ := filepath.Glob("../README*.md")
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range append(readmes, pages...) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		var blocks []string
		for _, match := range shellBlockPattern.FindAllStringSubmatch(string(text), -1) {
			blocks = append(blocks, match[1])
		}
		if len(blocks) > 0 {
			t.Run(filepath.Base(page), func(t *testing.T) {
				testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) { runBlocks(t, startDemo(t, store), blocks) })
			})
		}
	}
}

// startDemo starts an instance as `make run` does, and waits until it has printed its example commands.
func startDemo(t *testing.T, store testenv.Store, env ...string) *instance {
	t.Helper()
	s := startInstance(t, store, append([]string{"PERKWALLET_DEMO=true"}, env...)...)
	require.Eventually(t, func() bool { return strings.Contains(s.getStdout(), "curl ") }, time.Minute, 5*time.Millisecond)
	return s
}

func runBlocks(t *testing.T, s *instance, blocks []string) {
	t.Helper()
	const divider = "--- end of block ---"
	outputs := strings.Split(s.runShellScript(strings.Join(blocks, "\necho '"+divider+"'\n")), divider)
	require.Len(t, outputs, len(blocks))
	for i, block := range blocks {
		expected := "OK"
		for _, line := range expectedOutputPattern.FindAllStringSubmatch(block, -1) {
			require.Contains(t, outputs[i], line[1], block)
			expected += " " + line[1]
		}
		for _, code := range responseCodePattern.FindAllStringSubmatch(outputs[i], -1) {
			require.Contains(t, expected, code[1], "%s\nprinted\n%s", block, outputs[i])
		}
	}
}

// runShellScript runs script in bash, after the export lines that the demo printed.
func (s *instance) runShellScript(script string) string {
	s.t.Helper()
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil && (program != "jq" || strings.Contains(script, "jq ")) {
			testenv.SkipUnlessCI(s.t, program+" is not installed")
		}
	}
	exports := strings.Join(exportLinePattern.FindAllString(s.getStdout(), -1), "\n")
	command := exec.CommandContext(s.t.Context(), "bash", "-euo", "pipefail", "-c", exports+"\n"+script)
	command.Dir = s.t.TempDir()
	command.Env = append(s.process.Environ(), "ROOT_KEY="+rootKey, "PATH="+filepath.Dir(binaryPath)+":"+os.Getenv("PATH"), "no_proxy=127.0.0.1")
	output, err := command.CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	return string(output)
}
