package bootstrap_test

import (
	"bufio"
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet"
	"perkwallet/bootstrap"
)

func TestFirstStartPrintsTheRootKeyToATerminal(t *testing.T) {
	t.Setenv("PERKWALLET_ROOT_KEY", "")
	// The master of a pseudoterminal is a terminal, and echoes what is written to it.
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)
	defer func() { _ = terminal.Close() }()
	store := bootstrap.StoreConfig{DatabaseURL: "sqlite:" + filepath.Join(t.TempDir(), "perkwallet.db"), DatabasePoolSize: 2}
	server, cleanup, err := perkwallet.NewServer(t.Context(), bootstrap.Config{StoreConfig: store.WithMigrations(), Listen: "127.0.0.1:0", LogLevel: "error"}, "test")
	require.NoError(t, err)
	defer cleanup()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	runErr := make(chan error, 1)
	go func() { runErr <- server.Run(ctx, terminal) }()

	lines := bufio.NewScanner(terminal)
	for !strings.Contains(lines.Text(), "ROOT_KEY") {
		require.True(t, lines.Scan())
	}
	_, key, _ := strings.Cut(lines.Text(), "export ROOT_KEY=")
	_, err = server.Services.Authenticator.AuthenticateKey(ctx, key)
	require.NoError(t, err)
	cancel()
	require.NoError(t, <-runErr)
}
