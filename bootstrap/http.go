package bootstrap

import (
	"context"
	stdlog "log"
	"net"
	"net/http"
	"time"

	"github.com/sirupsen/logrus"

	"perkwallet/adapters/httpapi"
)

// The limits on a connection.
const (
	maxHeaderBytes    = 32 << 10
	maxHeaderLines    = 500
	readHeaderTimeout = 10 * time.Second
	readTimeout       = 30 * time.Second
	idleTimeout       = 2 * time.Minute
)

// newHTTPServeFunc returns a function that serves handler until its context ends, and then drains it.
func (s *Server) newHTTPServeFunc(handler http.Handler) func(context.Context, net.Listener) error {
	return func(ctx context.Context, listener net.Listener) error {
		errorLog := s.Log.WriterLevel(logrus.WarnLevel)
		defer func() { _ = errorLog.Close() }()
		server := &http.Server{
			Handler: handler, ErrorLog: stdlog.New(errorLog, "", 0), MaxHeaderBytes: maxHeaderBytes, MaxHeaderValueCount: maxHeaderLines,
			ReadHeaderTimeout: readHeaderTimeout, ReadTimeout: readTimeout, WriteTimeout: httpapi.WriteTimeout, IdleTimeout: idleTimeout,
			ConnState: trackConnState,
		}
		serveErr := make(chan error, 1)
		go func() { serveErr <- server.Serve(listener) }()
		select {
		case err := <-serveErr:
			return err
		case <-ctx.Done():
		}
		deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
		defer cancel()
		if err := server.Shutdown(deadline); err != nil {
			s.Log.WithError(err).Warn("closing connections that did not finish in time")
			return server.Close()
		}
		return nil
	}
}
