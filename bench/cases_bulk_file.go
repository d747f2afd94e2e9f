package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
)

const (
	largeFileRowCount  = 1_000_000
	maxCommandMemoryMB = 150
)

// largeFileCase measures the command alone: a stub server on loopback accepts every chunk.
var largeFileCase = benchCase{name: "perkwallet bulk, reading 1,000,000 rows", measure: func(ctx context.Context, f *fixture) (result, error) {
	file := bytes.NewBufferString("user_id,username,coins,points,vip_level,vip_expires_at\n")
	for index := range largeFileRowCount {
		fmt.Fprintf(file, "%s,Member %d,1200,50,%d,2099-01-01\n", formatUserID(index), index, index%9+1)
	}
	path := filepath.Join(f.dir, "large.csv")
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		return result{}, err
	}
	// The peak is read from /proc at each request, because a child's ru_maxrss includes its parent's.
	var pid, peakMB atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid.Load()))
		if match := peakRSSPattern.FindSubmatch(status); match != nil {
			kilobytes, _ := strconv.ParseInt(string(match[1]), 10, 64)
			peakMB.Store(kilobytes >> 10)
		}
		_, _ = io.WriteString(response, `{"code":"OK"}`)
	}))
	defer server.Close()
	measured, err := measureLatency(1, func(*conn, int) error {
		command := exec.CommandContext(ctx, f.binaryPath, "bulk", "--server", server.URL, "--batch", "large", "--kind", "members", path)
		command.Env = append(os.Environ(), "PERKWALLET_KEY=unused")
		if err := command.Start(); err != nil {
			return err
		}
		pid.Store(int64(command.Process.Pid))
		if err := command.Wait(); err != nil || peakMB.Load() < maxCommandMemoryMB {
			return err
		}
		return fmt.Errorf("peak RSS of %d MB exceeds the limit of %d MB", peakMB.Load(), maxCommandMemoryMB)
	})(ctx, f)
	measured.note = fmt.Sprintf("the command's peak RSS: %d MB", peakMB.Load())
	return measured, err
}}
