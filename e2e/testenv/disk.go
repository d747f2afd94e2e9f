package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// Disk is a directory that can run out of space. It is a small tmpfs where mounting is permitted.
// Otherwise, a file size limit is applied to the processes that write to it.
type Disk struct {
	Dir       string
	IsMounted bool

	tb testing.TB
}

// NewDisk returns an empty Disk that every account can access.
func NewDisk(tb testing.TB, megabytes int) *Disk {
	tb.Helper()
	dir, err := os.MkdirTemp("", "perkwallet-disk-")
	require.NoError(tb, err)
	require.NoError(tb, os.Chmod(dir, 0o755))
	d := &Disk{Dir: dir, tb: tb}
	d.IsMounted = runCommand(exec.CommandContext(tb.Context(), "mount", "-t", "tmpfs", "-o", fmt.Sprintf("size=%dm", megabytes), "tmpfs", dir)) == nil
	tb.Cleanup(func() {
		if d.IsMounted {
			require.NoError(tb, runCommand(exec.CommandContext(context.Background(), "umount", "--lazy", dir)))
		}
		require.NoError(tb, os.RemoveAll(dir))
	})
	if _, err := exec.LookPath("prlimit"); err != nil && !d.IsMounted {
		SkipUnlessCI(tb, "mounting a tmpfs failed and prlimit is not installed")
	}
	return d
}

// Fill makes the writes of writerPIDs fail until release is called.
func (d *Disk) Fill(writerPIDs ...int) (release func()) {
	d.tb.Helper()
	if !d.IsMounted {
		setFileSizeLimit(writerPIDs, "4096:")
		return func() { setFileSizeLimit(writerPIDs, "unlimited:") }
	}
	fillerFile, err := os.Create(filepath.Join(d.Dir, "filler"))
	require.NoError(d.tb, err)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = fillerFile.Write(block)
	}
	require.ErrorIs(d.tb, err, syscall.ENOSPC)
	require.NoError(d.tb, fillerFile.Close())
	return func() { require.NoError(d.tb, os.Remove(fillerFile.Name())) }
}

// setFileSizeLimit runs prlimit as each process's owner, which needs no privilege. Exited processes are skipped.
func setFileSizeLimit(pids []int, bytes string) {
	for _, pid := range pids {
		info, err := os.Stat(fmt.Sprint("/proc/", pid))
		if err != nil {
			continue
		}
		command := exec.CommandContext(context.Background(), "prlimit", "--fsize="+bytes, "--pid", fmt.Sprint(pid))
		if owner := info.Sys().(*syscall.Stat_t); os.Geteuid() == 0 {
			command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
		}
		_ = command.Run()
	}
}
