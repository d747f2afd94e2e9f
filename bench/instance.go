package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

const rootKey = "root-key-of-the-benchmark-0123456789"

// instance is one `perkwallet serve`, with default settings except for its addresses and root key.
type instance struct {
	address string
	process *exec.Cmd
	log     *os.File
}

var listenAddressPattern = regexp.MustCompile(`listening on http://(\S+)`)

func startInstance(ctx context.Context, binary, dir string, env ...string) (*instance, error) {
	log, err := os.OpenFile(filepath.Join(dir, rand.Text()+".log"), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	process := exec.CommandContext(context.WithoutCancel(ctx), binary, "serve")
	process.Env = append(append(os.Environ(), "PERKWALLET_LISTEN=127.0.0.1:0", "PERKWALLET_ROOT_KEY="+rootKey), env...)
	process.Stderr = log
	stdout, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	address := listenAddressPattern.FindStringSubmatch(line)
	if address == nil {
		err := process.Wait()
		text, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("serve did not start: %w\n%s", err, text)
	}
	return &instance{address: address[1], process: process, log: log}, nil
}

func (i *instance) stop() error {
	return errors.Join(i.process.Process.Signal(syscall.SIGTERM), i.process.Wait(), i.log.Close())
}

var peakRSSPattern = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// resetMetrics truncates the logs and resets the peak RSS. The peak RSS comes from Linux's /proc, and
// is 0 on other systems.
func (f *fixture) resetMetrics() {
	for _, i := range f.instances {
		_ = i.log.Truncate(0)
		_ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", i.process.Process.Pid), []byte("5"), 0)
	}
}

func (f *fixture) readPeakMemoryMB() (peakMB int) {
	for _, i := range f.instances {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", i.process.Process.Pid))
		if found := peakRSSPattern.FindSubmatch(status); found != nil {
			kB, _ := strconv.Atoi(string(found[1]))
			peakMB = max(peakMB, kB>>10)
		}
	}
	return peakMB
}

// listLoggedRoutes returns the routes that succeeded, as "GET /path/:id", from the start of the log.
func (f *fixture) listLoggedRoutes() (routes []string) {
	time.Sleep(100 * time.Millisecond) // for the service to flush it
	head := make([]byte, 1<<20)
	n, _ := f.instances[0].log.ReadAt(head, 0)
	for line := range bytes.Lines(head[:n]) {
		if fields := gjson.GetManyBytes(line, "status", "method", "route"); fields[0].Int() == 200 {
			routes = append(routes, fields[1].Str+" "+fields[2].Str)
		}
	}
	return routes
}
