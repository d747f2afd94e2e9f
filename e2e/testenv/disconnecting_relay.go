package testenv

import (
	"bytes"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// DisconnectingRelay forwards PostgreSQL connections on loopback, and can close them during a commit.
type DisconnectingRelay struct {
	// Address is its host and port.
	Address string
	// IsEnabled disconnects one commit in three: alternately before the server receives the COMMIT, and
	// after it has committed but before the response is forwarded.
	IsEnabled                           atomic.Bool
	BeforeCommitCount, AfterCommitCount atomic.Int64

	commitCount atomic.Int64
}

// A write's last statement inserts its events, with their type names. The server responds with the COMMIT tag.
var (
	commitRequest  = []byte("WalletBalanceChanged")
	commitResponse = []byte("COMMIT\x00")
)

// StartDisconnectingRelay relays to the server at target until the test ends.
func StartDisconnectingRelay(tb testing.TB, target string) *DisconnectingRelay {
	tb.Helper()
	listener, err := (&net.ListenConfig{}).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, listener.Close()) })
	r := &DisconnectingRelay{Address: listener.Addr().String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := (&net.Dialer{}).DialContext(tb.Context(), "tcp", target); err == nil {
				r.forwardTraffic(client, server)
			} else {
				_ = client.Close()
			}
		}
	}()
	return r
}

func (r *DisconnectingRelay) forwardTraffic(client, server net.Conn) {
	var dropResponse atomic.Bool
	go copyFiltered(server, client, func(request []byte) ([]byte, bool) {
		index := bytes.Index(request, commitRequest)
		if index < 0 || !r.IsEnabled.Load() {
			return request, false
		}
		phase := r.commitCount.Add(1) % 6
		if phase == 3 {
			dropResponse.Store(true)
		} else if phase == 0 && !dropResponse.Load() {
			r.BeforeCommitCount.Add(1)
			return request[:index], true
		}
		return request, false
	})
	go copyFiltered(client, server, func(response []byte) ([]byte, bool) {
		if dropResponse.Load() && bytes.Contains(response, commitResponse) {
			r.AfterCommitCount.Add(1)
			return nil, true
		}
		return response, false
	})
}

// copyFiltered copies filter's output, and closes both connections on an error or when filter returns disconnect.
func copyFiltered(destination, source net.Conn, filter func([]byte) (forwarded []byte, disconnect bool)) {
	defer func() { _, _ = destination.Close(), source.Close() }()
	for buffer := make([]byte, 64<<10); ; {
		n, readErr := source.Read(buffer)
		forwarded, disconnect := filter(buffer[:n])
		if _, err := destination.Write(forwarded); err != nil || readErr != nil || disconnect {
			return
		}
	}
}
