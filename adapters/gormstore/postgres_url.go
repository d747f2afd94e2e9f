package gormstore

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// connectTimeout applies when the URL has no connect_timeout.
const connectTimeout = 5 * time.Second

// libpqParameters lists the libpq connection parameters that pgx would send to the server as settings,
// each with the values that need no action. Any other value is rejected by name.
var libpqParameters = map[string][]string{
	"gssencmode": {"disable", "prefer"}, "gssdelegation": {"0"}, "gsslib": nil, "sslcompression": {"0"}, "requiressl": {"0"},
	"ssl_min_protocol_version": {"TLSv1.2"}, "ssl_max_protocol_version": {"TLSv1.3"}, "sslcrl": nil, "sslcrldir": nil,
	"sslkeylogfile": nil, "hostaddr": nil, "requirepeer": nil, "replication": nil, "load_balance_hosts": {"disable"},
}

// connectionConfig is a parsed PostgreSQL URL.
type connectionConfig struct {
	*pgx.ConnConfig
	randomizesHosts bool
}

func parsePostgresURL(url string) (connectionConfig, error) {
	parsed, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's message can quote the URL, and with it the password.
		return connectionConfig{}, errors.New("is not a valid PostgreSQL URL (are special characters in the password percent-encoded?)")
	}
	config := connectionConfig{ConnConfig: parsed}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	isOtherHost := func(other *pgconn.FallbackConfig) bool { return other.Host != config.Host || other.Port != config.Port }
	if config.ValidateConnect == nil && slices.ContainsFunc(config.Fallbacks, isOtherHost) {
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	parameters := config.RuntimeParams
	if config.randomizesHosts = parameters["load_balance_hosts"] == "random"; config.randomizesHosts {
		delete(parameters, "load_balance_hosts")
	}
	if name := cmp.Or(parameters["application_name"], parameters["fallback_application_name"]); name != "" {
		parameters["application_name"] = name
	}
	delete(parameters, "fallback_application_name")
	for name, accepted := range libpqParameters {
		if value, present := parameters[name]; present && !slices.Contains(accepted, value) {
			return config, fmt.Errorf("the URL parameter %s=%s is not supported", name, value)
		}
		delete(parameters, name)
	}
	return config, config.applyKeepalives()
}

func (c connectionConfig) applyKeepalives() error {
	// Zero selects Go's default.
	values := map[string]int{"keepalives": 1, "keepalives_idle": 0, "keepalives_interval": 0, "keepalives_count": 0}
	for name := range values {
		if text, present := c.RuntimeParams[name]; present {
			value, err := strconv.Atoi(text)
			if err != nil || value < 0 {
				return fmt.Errorf("the URL parameter %s must be a non-negative integer, and is %q", name, text)
			}
			values[name] = value
			delete(c.RuntimeParams, name)
		}
	}
	dialer := &net.Dialer{Timeout: c.ConnectTimeout, KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable: values["keepalives"] != 0, Count: values["keepalives_count"],
		Idle: time.Duration(values["keepalives_idle"]) * time.Second, Interval: time.Duration(values["keepalives_interval"]) * time.Second,
	}}
	c.DialFunc = dialer.DialContext
	return nil
}

// explainConnectError attributes an unknown setting to the URL, which is where it came from.
func explainConnectError(err error) error {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == "42704" { // undefined_object
		return fmt.Errorf("a URL parameter is neither a supported connection parameter nor a server setting: %w", failure)
	}
	return err
}
