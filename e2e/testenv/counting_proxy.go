package testenv

import (
	"net"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// CountingProxy forwards PostgreSQL connections on loopback and measures their traffic.
type CountingProxy struct {
	// URL is the store's URL, with the proxy as its host.
	URL string
	// RequestCount counts the clients' network writes, and ResponseBytes the bytes that the server sent.
	RequestCount, ResponseBytes atomic.Int64
	// IsDown closes each connection at its next request.
	IsDown atomic.Bool
}

// StartCountingProxy forwards to store until the test ends.
func StartCountingProxy(tb testing.TB, store Store) *CountingProxy {
	tb.Helper()
	address, err := url.Parse(store.URL)
	require.NoError(tb, err)
	listener, err := (&net.ListenConfig{}).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, listener.Close()) })
	target := address.Host
	address.Host = listener.Addr().String()
	proxy := &CountingProxy{URL: address.String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := (&net.Dialer{}).DialContext(tb.Context(), "tcp", target); err == nil {
				proxy.forwardTraffic(client, server)
			} else {
				_ = client.Close()
			}
		}
	}()
	return proxy
}

func (p *CountingProxy) forwardTraffic(client, server net.Conn) {
	go copyFiltered(server, client, func(request []byte) ([]byte, bool) {
		if p.IsDown.Load() {
			return nil, true
		}
		p.RequestCount.Add(1)
		return request, false
	})
	go copyFiltered(client, server, func(response []byte) ([]byte, bool) {
		p.ResponseBytes.Add(int64(len(response)))
		return response, false
	})
}
