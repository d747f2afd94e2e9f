package bootstrap

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/sirupsen/logrus"
	"golang.org/x/sync/errgroup"

	"perkwallet/adapters/clock"
	"perkwallet/adapters/console"
	"perkwallet/adapters/grpcapi"
	"perkwallet/adapters/httpapi"
	"perkwallet/adapters/jobs"
	"perkwallet/adapters/metrics"
	"perkwallet/application"
)

// drainTimeout is longer than a request can wait in a queue and then in a transaction.
const drainTimeout = 27 * time.Second

// Server is a running instance.
type Server struct {
	Config   Config
	Log      *logrus.Logger
	Services application.Services
	API      *httpapi.API
	GRPC     *grpcapi.Server
	Console  *console.Console
	Clock    *clock.Clock
	Metrics  *metrics.Metrics
	Runner   *jobs.Runner
}

// endpoint is an address to serve on. One with no address is off.
type endpoint struct {
	setting, address string
	// serve returns when ctx has ended and the in-flight requests are answered.
	serve    func(ctx context.Context, listener net.Listener) error
	listener net.Listener
}

// listEndpoints lists them all, the API's first.
func (s *Server) listEndpoints() []endpoint {
	return []endpoint{
		{setting: "PERKWALLET_LISTEN", address: s.Config.Listen, serve: s.newHTTPServeFunc(s.API)},
		{setting: "PERKWALLET_GRPC_LISTEN", address: s.Config.GRPCListen, serve: s.serveGRPC},
		{setting: "PERKWALLET_METRICS_LISTEN", address: s.Config.MetricsListen, serve: s.newHTTPServeFunc(s.Metrics)},
	}
}

func (s *Server) serveGRPC(ctx context.Context, listener net.Listener) error {
	return s.GRPC.Serve(ctx, listener, s.API.CheckReadiness)
}

// Run serves until ctx ends, and then answers the in-flight requests before it returns. What an
// operator must see once, secrets included, goes to out and never to the log.
func (s *Server) Run(ctx context.Context, out io.Writer) error {
	if queue, ok := s.Log.Out.(*logQueue); ok {
		s.Metrics.RegisterDroppedLogLines(queue.droppedCount.Load)
	}
	endpoints := slices.DeleteFunc(s.listEndpoints(), func(e endpoint) bool { return e.address == "" })
	for i, e := range endpoints {
		listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", e.address)
		if err != nil {
			return fmt.Errorf("%s: %w", e.setting, err)
		}
		defer func() { _ = listener.Close() }()
		endpoints[i].listener = newLimitListener(listener, maxConnections)
		s.Log.WithFields(logrus.Fields{"setting": e.setting, "address": listener.Addr().String()}).Info("listening")
	}
	if err := s.printStartupMessage(ctx, out, "http://"+endpoints[0].listener.Addr().String()); err != nil {
		return err
	}
	if s.Config.TestClock {
		s.Log.Warn("PERKWALLET_TEST_CLOCK is on: the root key can move this instance's business time")
	}

	defer allocateBallast()()
	group, ctx := errgroup.WithContext(ctx)
	for _, e := range endpoints {
		group.Go(func() error { return e.serve(ctx, e.listener) })
	}
	if s.Config.Jobs {
		group.Go(func() error {
			s.Runner.Run(ctx)
			return nil
		})
	}
	defer s.Log.Info("stopped")
	return group.Wait()
}

// printStartupMessage prints the addresses, and the credentials that this start has made.
func (s *Server) printStartupMessage(ctx context.Context, out io.Writer, url string) error {
	text := fmt.Sprintf("Perkwallet is listening on %s\n  API reference: %[1]s/docs\n  Console:       %[1]s/console\n", url)
	if s.Config.Demo {
		if err := seedHistory(ctx, s.Services, s.Clock); err != nil {
			return fmt.Errorf("PERKWALLET_DEMO: %w", err)
		}
		instructions, err := seedDemo(ctx, s.Services, url)
		if err != nil {
			return fmt.Errorf("PERKWALLET_DEMO: %w", err)
		}
		text += instructions
	}
	// This comes last, so that no failure can follow the making of a key that is shown only once.
	rootKeyText, err := s.prepareRootKey(ctx, out)
	if err == nil {
		_, err = io.WriteString(out, text+rootKeyText)
	}
	return err
}
