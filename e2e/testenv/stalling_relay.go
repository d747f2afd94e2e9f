package testenv

import (
	"bytes"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// StallingRelay forwards PostgreSQL connections on loopback, and can stop forwarding without closing them,
// which simulates a lost host or an unresponsive server.
type StallingRelay struct {
	// Address is its host and port.
	Address string

	pattern atomic.Pointer[[]byte]
	// resumed is non-nil during a stall, and is closed when the stall ends.
	resumed atomic.Pointer[chan struct{}]
}

// StartStallingRelay relays to the server at target until the test ends.
func StartStallingRelay(tb testing.TB, target string) *StallingRelay {
	tb.Helper()
	listener, err := (&net.ListenConfig{}).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	r := &StallingRelay{Address: listener.Addr().String()}
	tb.Cleanup(func() {
		r.Resume()
		require.NoError(tb, listener.Close())
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := (&net.Dialer{}).DialContext(tb.Context(), "tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			go copyFiltered(client, server, func(response []byte) ([]byte, bool) {
				r.waitForResume()
				return response, false
			})
			go copyFiltered(server, client, func(request []byte) ([]byte, bool) { return r.filterRequest(server, request), false })
		}
	}()
	return r
}

// filterRequest returns the bytes that remain to be forwarded once no stall is in effect.
func (r *StallingRelay) filterRequest(server net.Conn, request []byte) []byte {
	if pattern := r.pattern.Load(); pattern != nil {
		if index := bytes.LastIndex(request, *pattern); index >= 0 && r.pattern.CompareAndSwap(pattern, nil) {
			r.Stall()
			_, _ = server.Write(request[:index])
			request = request[index:]
		}
	}
	r.waitForResume()
	return request
}

func (r *StallingRelay) waitForResume() {
	if resumed := r.resumed.Load(); resumed != nil {
		<-*resumed
	}
}

// Stall stops forwarding on every connection.
func (r *StallingRelay) Stall() { r.resumed.CompareAndSwap(nil, new(make(chan struct{}))) }

// StallAt calls Stall when a client sends pattern. The server receives only the bytes before the pattern.
func (r *StallingRelay) StallAt(pattern string) { r.pattern.Store(new([]byte(pattern))) }

// IsStalled reports whether forwarding has stopped.
func (r *StallingRelay) IsStalled() bool { return r.resumed.Load() != nil }

// Resume forwards again.
func (r *StallingRelay) Resume() {
	if resumed := r.resumed.Swap(nil); resumed != nil {
		close(*resumed)
	}
}
