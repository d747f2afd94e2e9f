package outbound_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/adapters/outbound"
)

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}

// TestIsAddressAllowed dials nothing.
func TestIsAddressAllowed(t *testing.T) {
	allowed := []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("fd01::/16")}
	for expected, addresses := range map[bool]string{
		true: `203.0.113.7 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::cb00:7107
			10.1.2.3 ::ffff:10.1.2.3 fd01::1 fd01::1%eth0`,
		false: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.2.0.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 192.0.0.8 198.19.0.1
			224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fec0::1 fd02::1 ff02::1
			::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			require.Equal(t, expected, outbound.IsAddressAllowed(allowed, netip.MustParseAddr(address)), address)
		}
	}
	require.False(t, outbound.IsAddressAllowed(allowed, netip.Addr{}))
}

func startServer(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// sendGet returns the error without the URL that the client wraps it in.
func sendGet(ctx context.Context, allowed []netip.Prefix, url string) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, err
	}
	response, err := outbound.NewClient(allowed).Do(request)
	if err != nil {
		return 0, errors.Unwrap(err)
	}
	return response.StatusCode, response.Body.Close()
}

func TestResolvedAddressIsChecked(t *testing.T) {
	var calls atomic.Int32
	url := startServer(t, func(http.ResponseWriter, *http.Request) { calls.Add(1) })
	for i, host := range []string{"127.0.0.1", "localhost", "[::ffff:127.0.0.1]"} {
		url := strings.Replace(url, "127.0.0.1", host, 1)
		_, err := sendGet(t.Context(), nil, url)
		require.ErrorContains(t, err, "PERKWALLET_SINK_ALLOW_CIDRS")
		_, err = sendGet(t.Context(), loopback, url)
		require.NoError(t, err)
		require.EqualValues(t, i+1, calls.Load())
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	redirectTarget := startServer(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	for _, location := range []string{redirectTarget, "%zz"} {
		for _, code := range []int{http.StatusFound, http.StatusTemporaryRedirect} {
			status, err := sendGet(t.Context(), loopback, startServer(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", location)
				w.WriteHeader(code)
			}))
			require.NoError(t, err)
			require.Equal(t, code, status)
		}
	}
}

func TestErrorsOmitServerOutput(t *testing.T) {
	echo := startServer(t, func(w http.ResponseWriter, request *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\n\r\n", request.URL)
			_ = conn.Close()
		}
	})
	_, err := sendGet(t.Context(), loopback, echo+"/?usersig=secret")
	require.EqualError(t, err, "the server's reply was not valid HTTP or TLS")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = sendGet(ctx, loopback, startServer(t, func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }))
	require.ErrorIs(t, err, context.DeadlineExceeded)

	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	_, err = sendGet(t.Context(), loopback, untrusted.URL)
	require.ErrorContains(t, err, "certificate")
}
