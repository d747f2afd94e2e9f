package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// step is one operation of a case, usually one request. n is its zero-based index within the run.
type step func(c *conn, n int) error

// errExhausted ends a run that has no prepared work left.
var errExhausted = errors.New("no work left")

// result is the measurement of one run. Failed steps are excluded from its rate and latencies.
type result struct {
	latencies    []time.Duration // sorted
	elapsed      time.Duration
	failureCount int
	firstError   error
	memoryMB     int
	// routes are the routes logged during the run.
	routes []string
	// note describes any additional measurement.
	note string
}

func (r result) computeRate() float64 { return float64(len(r.latencies)) / r.elapsed.Seconds() }

func (r result) computePercentile(p float64) time.Duration {
	if len(r.latencies) == 0 {
		return 0
	}
	return r.latencies[int(p*float64(len(r.latencies)-1))]
}

// runLoad runs a closed loop: each connection sends its next request after the previous response.
func (f *fixture) runLoad(ctx context.Context, connections int, duration time.Duration, runStep step) (total result) {
	var next atomic.Int64
	var mu sync.Mutex
	var workers sync.WaitGroup
	f.resetMetrics()
	startedAt := time.Now()
	for i := range connections {
		workers.Go(func() {
			workerResult := f.runWorker(ctx, i, startedAt.Add(duration), func(c *conn) error { return runStep(c, int(next.Add(1)-1)) })
			mu.Lock()
			defer mu.Unlock()
			total.latencies = append(total.latencies, workerResult.latencies...)
			total.failureCount += workerResult.failureCount
			total.firstError = cmp.Or(total.firstError, workerResult.firstError)
		})
	}
	workers.Wait()
	total.elapsed = time.Since(startedAt)
	total.memoryMB, total.routes = f.readPeakMemoryMB(), f.listLoggedRoutes()
	slices.Sort(total.latencies)
	return total
}

func (f *fixture) runWorker(ctx context.Context, worker int, deadline time.Time, runStep func(*conn) error) (workerResult result) {
	c, err := f.dial(ctx, worker, time.Until(deadline)+time.Minute)
	if err != nil {
		return result{failureCount: 1, firstError: err}
	}
	defer func() { _ = c.socket.Close() }()
	for sentAt := time.Now(); sentAt.Before(deadline) && ctx.Err() == nil; {
		err := runStep(c)
		finishedAt := time.Now()
		switch {
		case errors.Is(err, errExhausted):
			return workerResult
		case err != nil:
			workerResult.failureCount, workerResult.firstError = workerResult.failureCount+1, cmp.Or(workerResult.firstError, err)
		default:
			workerResult.latencies = append(workerResult.latencies, finishedAt.Sub(sentAt))
		}
		sentAt = finishedAt
	}
	return workerResult
}

// unboundedDuration is the duration of a run that ends with errExhausted.
const unboundedDuration = time.Hour

// runTimedLoad calls runLoad with the setup's connection count and the case's duration.
func (f *fixture) runTimedLoad(ctx context.Context, runStep step) result {
	return f.runLoad(ctx, f.connectionCount, f.duration, runStep)
}

// runUntimed runs a step count times without measuring it, and returns the first error.
func (f *fixture) runUntimed(ctx context.Context, count int, runStep step) error {
	return f.runLoad(ctx, min(count, 64), unboundedDuration, limitSteps(count, runStep)).firstError
}

// limitSteps ends a run after count steps.
func limitSteps(count int, runStep step) step {
	return func(c *conn, n int) error {
		if n >= count {
			return errExhausted
		}
		return runStep(c, n)
	}
}
