package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Postgres is a temporary PostgreSQL server.
type Postgres struct {
	// URL connects as the superuser to the default database.
	URL string
	// Dir holds its data and its log.
	Dir string

	options string
	owner   *syscall.Credential
}

// FindPostgresProgram returns the path of a PostgreSQL program. Debian installs them outside PATH.
func FindPostgresProgram(name string) (string, error) {
	if matches, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(matches) > 0 {
		return filepath.Join(filepath.Dir(matches[len(matches)-1]), name), nil
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("PostgreSQL is %w", ErrNotInstalled)
	}
	return path, nil
}

// StartPostgres initializes and starts a server. Each setting is name=value; the rest are PostgreSQL's defaults.
func StartPostgres(settings ...string) (*Postgres, error) { return StartPostgresIn("", settings...) }

// StartPostgresIn is StartPostgres with the server's directory inside parent.
func StartPostgresIn(parent string, settings ...string) (*Postgres, error) {
	port, err := FindFreePort()
	if err != nil {
		return nil, err
	}
	settings = append([]string{"listen_addresses=127.0.0.1", "unix_socket_directories=", "port=" + strconv.Itoa(port)}, settings...)
	p := &Postgres{URL: fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", port), options: "-c " + strings.Join(settings, " -c ")}
	if p.Dir, p.owner, err = createUnprivilegedDir(parent, "perkwallet-postgres-"); err != nil {
		return nil, err
	}
	err = p.runProgram("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(p.Dir))
	}
	return p, nil
}

// Start starts the server again after Crash.
func (p *Postgres) Start() error {
	return p.runProgram("pg_ctl", "start", "--wait", "--log", filepath.Join(p.Dir, "log"), "--options", p.options)
}

// Crash stops the server with no checkpoint, so that its next start is a recovery.
func (p *Postgres) Crash() error { return p.runProgram("pg_ctl", "stop", "--wait", "--mode=immediate") }

// Stop stops the server and removes its files.
func (p *Postgres) Stop() error { return errors.Join(p.Crash(), os.RemoveAll(p.Dir)) }

func (p *Postgres) runProgram(program string, args ...string) error {
	path, err := FindPostgresProgram(program)
	if err != nil {
		return err
	}
	command := exec.CommandContext(context.Background(), path, append(args, "--pgdata", filepath.Join(p.Dir, "data"))...)
	command.Dir, command.SysProcAttr = p.Dir, &syscall.SysProcAttr{Credential: p.owner}
	return runCommand(command)
}

// createUnprivilegedDir creates a temporary directory for a server that cannot run as root. When the
// caller is root, it also returns the credential of the unprivileged account that owns the directory.
func createUnprivilegedDir(parent, prefix string) (string, *syscall.Credential, error) {
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil || os.Geteuid() != 0 {
		return dir, nil, err
	}
	account, err := user.Lookup("nobody")
	if err != nil {
		return "", nil, err
	}
	owner := &syscall.Credential{}
	if _, err := fmt.Sscan(account.Uid+" "+account.Gid, &owner.Uid, &owner.Gid); err != nil {
		return "", nil, err
	}
	return dir, owner, os.Chown(dir, int(owner.Uid), int(owner.Gid))
}
