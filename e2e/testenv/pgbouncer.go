package testenv

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

const pgBouncerSettings = `[databases]
* = host=127.0.0.1 port=%s user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 8
max_client_conn = 500
`

// PgBouncer is a temporary pooler in transaction mode, for every database of one server.
type PgBouncer struct {
	// Address is its host and port.
	Address string

	dir     string
	process *exec.Cmd
}

// StartPgBouncer starts a pooler for the server that postgresURL names.
func StartPgBouncer(postgresURL string) (*PgBouncer, error) {
	path, err := exec.LookPath("pgbouncer")
	if err != nil {
		// Debian installs it outside a non-root user's PATH.
		if path, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			return nil, fmt.Errorf("pgbouncer is %w", ErrNotInstalled)
		}
	}
	server, urlErr := url.Parse(postgresURL)
	port, portErr := FindFreePort()
	dir, owner, dirErr := createUnprivilegedDir("", "perkwallet-pgbouncer-")
	if err := errors.Join(urlErr, portErr, dirErr); err != nil {
		return nil, err
	}
	settings := filepath.Join(dir, "pgbouncer.ini")
	b := &PgBouncer{Address: fmt.Sprint("127.0.0.1:", port), dir: dir, process: exec.CommandContext(context.Background(), path, settings)}
	b.process.SysProcAttr = &syscall.SysProcAttr{Credential: owner}
	if err := os.WriteFile(settings, fmt.Appendf(nil, pgBouncerSettings, server.Port(), port), 0o644); err != nil {
		return nil, err
	}
	if err := b.process.Start(); err != nil {
		return nil, err
	}
	return b, waitForListener("PgBouncer", b.Address)
}

// Stop kills the pooler and removes its files.
func (b *PgBouncer) Stop() error {
	err := b.process.Process.Kill()
	_ = b.process.Wait() // The error is the kill signal.
	return errors.Join(err, os.RemoveAll(b.dir))
}
