// Package grpcapi is the gRPC interface: the service of vip.proto, with health and reflection.
//
// It calls the same use cases as the HTTP routes, with the same keys and roles. Health and
// reflection need no key. An error's message starts with the code that HTTP would give.
package grpcapi

//go:generate go run ./generate vip.proto

import (
	"context"
	"net"
	"time"

	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"perkwallet/application"
)

const (
	maxMessageBytes         = 16 << 10
	maxHeaderBytes          = 32 << 10
	maxStreamsPerConnection = 1000 // on one connection
	connectTimeout          = 10 * time.Second
	idleTimeout             = 10 * time.Minute
	// streamWorkerCount goroutines are reused, with their grown stacks. Further concurrent calls get new goroutines.
	streamWorkerCount = 128
	// flowControlWindowBytes is static, which disables the pings that estimate the bandwidth-delay product.
	flowControlWindowBytes = 1 << 20
	// drainTimeout exceeds a query's queue timeout. A health watch never ends by itself.
	drainTimeout = 6 * time.Second
)

// Server serves gRPC.
type Server struct {
	Services application.Services
	Log      *logrus.Logger
	Meter    Meter
}

// Meter counts calls.
type Meter interface {
	Observe(method, route, code string, duration time.Duration)
}

// Serve answers on listener until ctx ends, and then drains the in-flight calls. The health
// service reports SERVING while checkReadiness returns nil.
func (s *Server) Serve(ctx context.Context, listener net.Listener, checkReadiness func(context.Context) error) error {
	server := grpc.NewServer(
		grpc.MaxRecvMsgSize(maxMessageBytes), grpc.MaxHeaderListSize(maxHeaderBytes), grpc.MaxConcurrentStreams(maxStreamsPerConnection),
		grpc.ConnectionTimeout(connectTimeout), grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionIdle: idleTimeout}),
		grpc.NumStreamWorkers(streamWorkerCount), grpc.StaticStreamWindowSize(flowControlWindowBytes), grpc.StaticConnWindowSize(flowControlWindowBytes),
	)
	status := healthService{Server: health.NewServer(), checkReadiness: checkReadiness}
	status.refreshStatus(ctx)
	go status.pollReadiness(ctx)
	grpc_health_v1.RegisterHealthServer(server, status)
	RegisterVipServer(server, vipService{Server: s})
	reflection.Register(server)

	serveErr := make(chan error, 1)
	go func() { serveErr <- server.Serve(listener) }()
	select {
	case err := <-serveErr:
		return err
	case <-ctx.Done():
	}
	status.Shutdown()
	defer time.AfterFunc(drainTimeout, server.Stop).Stop()
	server.GracefulStop()
	return nil
}
