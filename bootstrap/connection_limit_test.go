package bootstrap

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/sirupsen/logrus/hooks/test"
	"github.com/stretchr/testify/require"
)

func TestConnectionLimitEvictsTheLongestIdleAndNoBusyConnection(t *testing.T) {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	started, unblocked := make(chan struct{}), make(chan struct{})
	log, _ := test.NewNullLogger()
	serve := (&Server{Log: log}).newHTTPServeFunc(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/block" {
			close(started)
			<-unblocked
		}
	}))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	serveErr := make(chan error, 1)
	go func() { serveErr <- serve(ctx, newLimitListener(listener, 3)) }()

	sendRequest := func(conn net.Conn, path string) net.Conn {
		_, err := io.WriteString(conn, "GET "+path+" HTTP/1.1\r\nHost: localhost\r\n\r\n")
		require.NoError(t, err)
		return conn
	}
	openConnection := func() net.Conn {
		conn, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", listener.Addr().String())
		require.NoError(t, err)
		require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	requireReply := func(conn net.Conn) net.Conn {
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return conn
	}

	busy := sendRequest(openConnection(), "/block")
	<-started
	longestIdle := openConnection()
	recentlyIdle := requireReply(sendRequest(openConnection(), "/"))

	requireReply(sendRequest(openConnection(), "/"))
	_, err = longestIdle.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
	requireReply(sendRequest(recentlyIdle, "/"))
	close(unblocked)
	requireReply(busy)

	cancel()
	require.NoError(t, <-serveErr)
}
