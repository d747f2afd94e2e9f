// Package outbound makes the HTTP client for addresses that operators supply.
//
// It connects only to public addresses and to ranges that were allowed by name. The check is made on
// the address being dialled, after any name is resolved, and no proxy or redirect can bypass it.
// Its errors quote nothing that a server sent.
package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

const (
	connectTimeout      = 5 * time.Second
	idleTimeout         = 30 * time.Second
	maxHeaderBytes      = 64 << 10
	maxIdleConnsPerHost = 32
)

// NewClient returns the client. A request's context sets its time limit.
func NewClient(allowed []netip.Prefix) *http.Client {
	dialer := &net.Dialer{Timeout: connectTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		remote, err := netip.ParseAddrPort(address)
		if err == nil && !IsAddressAllowed(allowed, remote.Addr()) {
			err = errors.New("the address is not public, and is not in PERKWALLET_SINK_ALLOW_CIDRS")
		}
		return err
	}}
	return &http.Client{Transport: redactingTransport{&http.Transport{
		DialContext: dialer.DialContext, ForceAttemptHTTP2: true, DisableCompression: true, TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout: idleTimeout, MaxIdleConnsPerHost: maxIdleConnsPerHost, MaxResponseHeaderBytes: maxHeaderBytes,
	}}}
}

// redactingTransport removes server-supplied text from errors, because a server can echo a request and its
// signature.
type redactingTransport struct{ next http.RoundTripper }

func (d redactingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := d.next.RoundTrip(request)
	if err != nil {
		return nil, redactError(err)
	}
	// With no Location, a redirect is a plain reply. CheckRedirect would come too late: the client
	// first parses the header, and quotes one that is malformed.
	response.Header.Del("Location")
	return response, nil
}

func redactError(err error) error {
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return cause
	}
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return cause
	}
	switch cause, _ := errors.AsType[net.Error](err); {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case cause != nil && cause.Timeout():
		return fmt.Errorf("no reply in time: %w", context.DeadlineExceeded)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the server closed the connection without a reply")
	}
	return errors.New("the server's reply was not valid HTTP or TLS")
}
