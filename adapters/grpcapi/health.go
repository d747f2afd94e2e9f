package grpcapi

import (
	"context"
	"time"

	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
)

// readinessPollInterval is how soon Watch and List report a change. Check is always current.
const readinessPollInterval = time.Second

// healthService reports the instance's readiness, for the whole server and for the Vip service.
type healthService struct {
	*health.Server
	checkReadiness func(context.Context) error
}

func (h healthService) Check(ctx context.Context, request *grpc_health_v1.HealthCheckRequest) (*grpc_health_v1.HealthCheckResponse, error) {
	h.refreshStatus(ctx)
	return h.Server.Check(ctx, request)
}

func (h healthService) refreshStatus(ctx context.Context) {
	status := grpc_health_v1.HealthCheckResponse_SERVING
	if h.checkReadiness(ctx) != nil {
		status = grpc_health_v1.HealthCheckResponse_NOT_SERVING
	}
	h.SetServingStatus("", status)
	h.SetServingStatus(Vip_ServiceDesc.ServiceName, status)
}

func (h healthService) pollReadiness(ctx context.Context) {
	for {
		select {
		case <-time.After(readinessPollInterval):
			h.refreshStatus(ctx)
		case <-ctx.Done():
			return
		}
	}
}
