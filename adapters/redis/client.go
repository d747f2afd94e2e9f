// Package redis shares job locks and rate limits between instances, and delivers events to streams.
//
// Redis is optional at run time, and Open makes no connection. Locks and rate limits share a circuit breaker: one
// failed call opens it, and a successful background probe closes it. So an unavailable server costs one timeout in
// total, not one for each request.
package redis

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
	"github.com/sirupsen/logrus"
)

const (
	keyPrefix = "perkwallet:"
	// callTimeout is the longest that a request waits for Redis.
	callTimeout   = 100 * time.Millisecond
	probeInterval = time.Second
)

var errUnavailable = errors.New("redis is unavailable")

// Client is a pool of connections to one server.
type Client struct {
	pool          *goredis.Client
	log           logrus.FieldLogger
	timeout       time.Duration
	isCircuitOpen atomic.Bool
}

// disableLibraryLog stops go-redis from writing lines that are not JSON. Its errors are returned too.
var disableLibraryLog = sync.OnceFunc(func() { goredis.SetLogger(discardLogger{}) })

type discardLogger struct{}

func (discardLogger) Printf(context.Context, string, ...any) {}

// Open returns a client for a redis:// or rediss:// URL.
func Open(url string, log logrus.FieldLogger) (*Client, error) {
	options, err := goredis.ParseURL(url)
	if err != nil {
		// The parser's message can quote the URL, and with it the password.
		return nil, errors.New("must be redis://[user:password@]host:port[/db], or rediss://… for TLS")
	}
	disableLibraryLog()
	// By default a command whose reply is lost is sent again, and sockets ignore a context's deadline.
	options.MaxRetries, options.DialerRetries, options.ContextTimeoutEnabled = -1, 1, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return &Client{pool: goredis.NewClient(options), log: log, timeout: callTimeout}, nil
}

// Close closes every connection, and ends any probe.
func (c *Client) Close() error { return c.pool.Close() }

// callWithBreaker runs operation with c.timeout, and opens the circuit if it fails. While the circuit is open it
// returns errUnavailable immediately.
func (c *Client) callWithBreaker(ctx context.Context, operation func(context.Context) error) error {
	if c.isCircuitOpen.Load() {
		return errUnavailable
	}
	// A canceled request must not open the circuit.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.timeout)
	defer cancel()
	err := operation(ctx)
	if err == nil {
		return nil
	}
	if c.isCircuitOpen.CompareAndSwap(false, true) {
		c.log.WithError(err).Warn("Redis is not answering: this instance counts rates and runs jobs by itself")
		go c.probeUntilAvailable(context.WithoutCancel(ctx))
	}
	return fmt.Errorf("%w: %w", errUnavailable, err)
}

func (c *Client) probeUntilAvailable(ctx context.Context) {
	for {
		time.Sleep(probeInterval)
		ctx, cancel := context.WithTimeout(ctx, probeInterval)
		// A write, because a replica or a full server answers PING but rejects writes.
		err := c.pool.Set(ctx, keyPrefix+"probe", "", probeInterval).Err()
		cancel()
		switch {
		case errors.Is(err, goredis.ErrClosed):
			return
		case err == nil:
			c.isCircuitOpen.Store(false)
			c.log.Info("Redis is answering again")
			return
		}
	}
}
