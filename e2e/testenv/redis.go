package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
)

// Redis is a temporary Redis server without persistence.
type Redis struct {
	URL string

	port    string
	process *exec.Cmd
}

// StartRedis starts a server.
func StartRedis() (*Redis, error) {
	port, err := FindFreePort()
	if err != nil {
		return nil, err
	}
	r := &Redis{URL: fmt.Sprintf("redis://127.0.0.1:%d", port), port: strconv.Itoa(port)}
	return r, r.Start()
}

// Start starts the server again, empty and at the same address, after Stop.
func (r *Redis) Start() error {
	path, err := exec.LookPath("redis-server")
	if err != nil {
		return fmt.Errorf("redis-server is %w", ErrNotInstalled)
	}
	// Redis loads an existing RDB file even when saving is disabled.
	r.process = exec.CommandContext(context.Background(), path, "--bind", "127.0.0.1", "--port", r.port,
		"--save", "", "--dir", os.TempDir(), "--dbfilename", rand.Text()+".rdb")
	if err := r.process.Start(); err != nil {
		return err
	}
	return waitForListener("Redis", "127.0.0.1:"+r.port)
}

// Stop kills the server, if it is running.
func (r *Redis) Stop() error {
	err := r.process.Process.Kill()
	if errors.Is(err, os.ErrProcessDone) {
		return nil
	}
	_ = r.process.Wait() // The error is the kill signal.
	return err
}
