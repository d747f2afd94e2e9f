package grpcapi

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"time"
	"uuid"

	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"perkwallet/domain"
)

const requestIDKey = "x-request-id"

var codeByKind = map[domain.ErrorKind]codes.Code{
	domain.KindInternal:        codes.Internal,
	domain.KindInvalid:         codes.InvalidArgument,
	domain.KindUnauthenticated: codes.Unauthenticated,
	domain.KindForbidden:       codes.PermissionDenied,
	domain.KindNotFound:        codes.NotFound,
	domain.KindConflict:        codes.FailedPrecondition,
	domain.KindTooLarge:        codes.ResourceExhausted,
	domain.KindRateLimited:     codes.ResourceExhausted,
	domain.KindUnavailable:     codes.Unavailable,
}

// handleRead serves a backend's read about a user: it authorizes the caller, converts a panic or an error to a
// gRPC status, and records the metrics and the log line.
func handleRead[R any](ctx context.Context, s *Server, user string, execute func(domain.RequestContext) (*R, error)) (reply *R, err error) {
	startedAt, id := time.Now(), getHeader(ctx, requestIDKey)
	if domain.ValidateName("", id) != nil {
		id = uuid.New().String()
	}
	_ = grpc.SetHeader(ctx, metadata.MD{requestIDKey: {id}}) // It fails only if the client has disconnected.
	var caller domain.RequestContext
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
		method, _ := grpc.Method(ctx)
		duration, code := time.Since(startedAt), "OK"
		if err != nil {
			code = domain.AsError(err).Code
		}
		s.Meter.Observe("gRPC", method, code, duration)
		err = s.logCall(err, logrus.Fields{
			"request_id": id, "method": "gRPC", "route": method, "duration_us": duration.Microseconds(),
			"app": string(caller.App), "user": string(caller.User),
		})
	}()
	if caller, err = s.authorizeCaller(ctx, domain.UserID(user)); err != nil {
		return nil, err
	}
	caller.RequestID = id
	return execute(caller)
}

func (s *Server) authorizeCaller(ctx context.Context, user domain.UserID) (domain.RequestContext, error) {
	key := getHeader(ctx, "authorization")
	if scheme, rest, result := strings.Cut(key, " "); result && strings.EqualFold(scheme, "Bearer") {
		key = strings.TrimSpace(rest)
	}
	caller, err := s.Services.Authenticator.AuthenticateKey(ctx, key)
	if err != nil {
		return caller, err
	}
	if err := caller.RequirePermission(domain.BackendRead); err != nil {
		return caller, err
	}
	if caller, err = s.Services.Authenticator.ResolveApp(ctx, caller, domain.AppCode(getHeader(ctx, "x-app-code"))); err != nil {
		return caller, err
	}
	if err := user.Validate("user_id"); err != nil {
		return caller, err
	}
	return caller.ForUser(user), nil
}

func getHeader(ctx context.Context, key string) string {
	if values := metadata.ValueFromIncomingContext(ctx, key); len(values) > 0 {
		return values[0]
	}
	return ""
}

// logCall logs a call, and returns its error as the caller may see it.
func (s *Server) logCall(err error, fields logrus.Fields) error {
	level := logrus.InfoLevel
	if err != nil {
		domainErr := domain.AsError(err)
		fields["code"] = domainErr.Code
		if domainErr.Kind == domain.KindInternal || domainErr.Kind == domain.KindUnavailable {
			level, fields["error"] = logrus.ErrorLevel, domainErr.Error()
		}
		err = status.Error(codeByKind[domainErr.Kind], domainErr.Code+": "+domainErr.Message)
	}
	(&logrus.Entry{Logger: s.Log, Data: fields}).Log(level, "request")
	return err
}
