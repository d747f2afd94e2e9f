package bootstrap

import (
	"fmt"

	"github.com/sirupsen/logrus"

	"perkwallet/adapters/inprocess"
	"perkwallet/adapters/outbound"
	"perkwallet/adapters/redis"
	"perkwallet/adapters/tencentim"
	"perkwallet/adapters/webhook"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

// OpenRedis returns nil if no Redis is set. It does not wait for the server, which may be down.
func OpenRedis(config Config, log logrus.FieldLogger) (*redis.Client, func(), error) {
	if config.RedisURL == "" {
		return nil, func() {}, nil
	}
	client, err := redis.Open(config.RedisURL, log)
	if err != nil {
		return nil, nil, fmt.Errorf("PERKWALLET_REDIS_URL: %w", err)
	}
	return client, func() { _ = client.Close() }, nil
}

// NewLocker returns the job lock.
func NewLocker(client *redis.Client) ports.Locker {
	if client == nil {
		return &inprocess.Locker{}
	}
	return redis.NewLocker(client)
}

// NewRateLimiter returns the rate limiter.
func NewRateLimiter(client *redis.Client) ports.RateLimiter {
	if client == nil {
		return inprocess.NewLimiter()
	}
	return redis.NewLimiter(client, inprocess.NewLimiter())
}

// NewSenders returns a sender for each kind of sink that the settings allow.
func NewSenders(config Config, client *redis.Client, limiter ports.RateLimiter) ports.Senders {
	httpClient := outbound.NewClient(config.SinkAllowCIDRs)
	senders := ports.Senders{
		sink.Webhook:   webhook.Sender{Client: httpClient},
		sink.TencentIM: tencentim.Sender{Client: httpClient, Limiter: limiter},
	}
	if client != nil {
		senders[sink.RedisStream] = redis.StreamSender{Client: client}
	}
	return senders
}
