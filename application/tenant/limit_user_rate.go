package tenant

import (
	"context"
	"time"

	"perkwallet/domain"
	"perkwallet/ports"
)

// A user may make readsPerWrite times as many reads as writes, and at least minReadsPerSecond.
const (
	readsPerWrite     = 10
	minReadsPerSecond = 200
)

// CountUserRead returns domain.ErrRateLimited if the user exceeds the read rate. Each instance counts separately, so a
// read needs no round trip to Redis.
func (s *Authenticator) CountUserRead(ctx context.Context, caller domain.RequestContext) error {
	if s.userWriteRate.Count == 0 {
		return nil
	}
	readsPerSecond := max(readsPerWrite*s.userWriteRate.Count, minReadsPerSecond)
	return enforceRateLimit(ctx, s.limiter, "reads", caller, ports.Rate{Count: readsPerSecond, Period: time.Second, Burst: 5 * readsPerSecond, PerInstance: true})
}

// CountUserWrite returns domain.ErrRateLimited if the user exceeds the write rate.
func (s *Authenticator) CountUserWrite(ctx context.Context, caller domain.RequestContext) error {
	if s.userWriteRate.Count == 0 {
		return nil
	}
	return enforceRateLimit(ctx, s.limiter, "writes", caller, s.userWriteRate)
}

// enforceRateLimit counts one of a user's actions against a rate.
func enforceRateLimit(ctx context.Context, limiter ports.RateLimiter, actions string, caller domain.RequestContext, rate ports.Rate) error {
	retryAfter := limiter.Take(ctx, actions+"/"+string(caller.App)+"/"+string(caller.User), rate)
	if retryAfter == 0 {
		return nil
	}
	rateErr := domain.ErrRateLimited.WithMessagef("too many %s: the limit is %d in %s", actions, rate.Count, rate.Period)
	rateErr.RetryAfter = retryAfter
	return rateErr
}
