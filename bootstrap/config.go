// Package bootstrap assembles the service: its settings, its providers, and how it starts and drains.
package bootstrap

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"

	"github.com/sirupsen/logrus"

	"perkwallet/domain/app"
)

// rootKeyVariable has no flag, because other users of a machine can read a process's arguments.
const rootKeyVariable = "PERKWALLET_ROOT_KEY"

// StoreConfig is the settings that every command which opens the database has.
type StoreConfig struct {
	DatabaseURL      string `env:"PERKWALLET_DATABASE_URL" default:"sqlite:perkwallet.db" help:"sqlite:PATH, or postgres://…"`
	DatabasePoolSize int    `env:"PERKWALLET_DATABASE_POOL_SIZE" default:"16" help:"Most connections to the database."`
	DatabaseSchema   string `env:"PERKWALLET_DATABASE_SCHEMA" help:"PostgreSQL schema that holds every table. It is created if missing."`

	migrates     bool
	isCopySource bool
}

// Validate returns an error that names the first invalid setting.
func (c StoreConfig) Validate() error {
	if c.DatabasePoolSize < 1 || c.DatabasePoolSize > 1000 {
		return fmt.Errorf("PERKWALLET_DATABASE_POOL_SIZE: must be 1 to 1000, and is %d", c.DatabasePoolSize)
	}
	return validateSchemaName(c.DatabaseSchema)
}

// Config is the settings of serve.
type Config struct {
	StoreConfig
	Listen        string `env:"PERKWALLET_LISTEN" default:"127.0.0.1:8080" help:"Address of the HTTP server."`
	MetricsListen string `env:"PERKWALLET_METRICS_LISTEN" help:"Address that serves /metrics with no credential. Off by default."`
	Jobs          bool   `env:"PERKWALLET_JOBS" default:"true" negatable:"" help:"Run jobs in the background. If off, they run only when an operator asks."`
	UserRateLimit int    `env:"PERKWALLET_USER_RATE_LIMIT" default:"20" help:"Writes a second for each app user, in bursts of five times that. Reads get ten times as many, and at least 200. 0 turns off both limits."`
	LogLevel      string `env:"PERKWALLET_LOG_LEVEL" default:"info" help:"info logs every request; warn and error log only trouble."`
	TestClock     bool   `env:"PERKWALLET_TEST_CLOCK" help:"Let the root key stop the business clock. For staging only."`
	Demo          bool   `env:"PERKWALLET_DEMO" help:"Create the apps lalu, fami and eryao, and print credentials for them."`

	GRPCListen     string         `env:"PERKWALLET_GRPC_LISTEN" name:"grpc-listen" help:"Address of the gRPC server, which is off without one."`
	RedisURL       string         `env:"PERKWALLET_REDIS_URL" help:"redis://…, for job locks and rate limits across instances, and for stream sinks."`
	SinkAllowCIDRs []netip.Prefix `env:"PERKWALLET_SINK_ALLOW_CIDRS" name:"sink-allow-cidrs" help:"Private, loopback or link-local ranges that sinks may reach, with commas between."`
}

// GetRootKey returns the root key that the environment gives, if any.
func (Config) GetRootKey() string { return os.Getenv(rootKeyVariable) }

// Validate returns an error that names the first invalid setting.
func (c Config) Validate() error {
	if key := c.GetRootKey(); key != "" && (len([]rune(key)) < app.MinSecretBytes || key != strings.TrimSpace(key)) {
		return fmt.Errorf("%s: must be at least %d characters, with no space at either end", rootKeyVariable, app.MinSecretBytes)
	}
	if err := checkAddress("PERKWALLET_LISTEN", c.Listen); err != nil {
		return err
	}
	if c.UserRateLimit < 0 || c.UserRateLimit > 1_000_000 {
		return fmt.Errorf("PERKWALLET_USER_RATE_LIMIT: must be 0 to 1000000, and is %d", c.UserRateLimit)
	}
	if _, err := logrus.ParseLevel(c.LogLevel); err != nil {
		return fmt.Errorf("PERKWALLET_LOG_LEVEL: must be info, warn or error, and is %q", c.LogLevel)
	}
	return c.StoreConfig.Validate()
}

func checkAddress(setting, address string) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return fmt.Errorf("%s: must be host:port, and is %q", setting, address)
	}
	return nil
}
