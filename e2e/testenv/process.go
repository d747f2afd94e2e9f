// Package testenv provides real, temporary servers and databases for tests and benchmarks. Every server
// listens on loopback, keeps its files in a temporary directory, and is removed by Stop.
package testenv

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"time"
)

// ErrNotInstalled means that a server's program is not on this machine.
var ErrNotInstalled = errors.New("not installed")

const startTimeout = 60 * time.Second

// FindFreePort returns a loopback port that nothing listens on.
func FindFreePort() (int, error) {
	listener, err := (&net.ListenConfig{}).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// waitForListener waits until address accepts connections.
func waitForListener(serverName, address string) error {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	for {
		conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
		if err == nil {
			return conn.Close()
		}
		if ctx.Err() != nil {
			return fmt.Errorf("%s did not start: %w", serverName, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func runCommand(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command.Path, err, output)
	}
	return nil
}
