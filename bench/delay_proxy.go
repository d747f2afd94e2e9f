package main

import (
	"context"
	"io"
	"net"
	"time"
)

// startDelayProxy returns the address of a proxy to target that delays requests by the setup's delay,
// and forwards responses immediately. Each round trip is therefore delayed once.
func (f *fixture) startDelayProxy(ctx context.Context, target string) (string, error) {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	f.addCleanup(listener.Close)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go forwardWithDelay(ctx, client, target, f.delay)
		}
	}()
	return listener.Addr().String(), nil
}

func forwardWithDelay(ctx context.Context, client net.Conn, target string, delay time.Duration) {
	defer func() { _ = client.Close() }()
	server, err := (&net.Dialer{}).DialContext(ctx, "tcp", target)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	go func() { _, _ = io.Copy(client, server) }()
	for buffer := make([]byte, 1<<20); ; {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		time.Sleep(delay)
		if _, err := server.Write(buffer[:n]); err != nil {
			return
		}
	}
}
