// Command withservers runs a command, normally go test, with temporary PostgreSQL and Redis servers.
// With -pgbouncer, the service reaches PostgreSQL through a pooler in transaction mode.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"perkwallet/e2e/testenv"
)

func main() {
	pooled := flag.Bool("pgbouncer", false, "put PgBouncer in front of PostgreSQL")
	flag.Parse()
	if err := runWithServers(flag.Arg(0), flag.Args()[1:], *pooled); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWithServers(program string, args []string, pooled bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command := exec.CommandContext(ctx, program, args...)
	command.Stdout, command.Stderr, command.Env = os.Stdout, os.Stderr, os.Environ()
	var missingServers []error

	// The time zone is not UTC, to detect date arithmetic in the database's zone. Durability tests
	// start dedicated servers, so fsync is off here.
	postgres, err := testenv.StartPostgres("timezone=Asia/Tokyo", "fsync=off", "max_connections=300")
	if err == nil {
		defer func() { err = errors.Join(err, postgres.Stop()) }()
		command.Env = append(command.Env, testenv.PostgresVariable+"="+postgres.URL)
	} else if missingServers, err = allowMissingServer(missingServers, err); err != nil {
		return err
	}
	if pooled && postgres != nil {
		var pooler *testenv.PgBouncer
		if pooler, err = testenv.StartPgBouncer(postgres.URL); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, pooler.Stop()) }()
		command.Env = append(command.Env, testenv.PoolerVariable+"="+pooler.Address)
	}
	redis, err := testenv.StartRedis()
	if err == nil {
		defer func() { err = errors.Join(err, redis.Stop()) }()
		command.Env = append(command.Env, testenv.RedisVariable+"="+redis.URL)
	} else if missingServers, err = allowMissingServer(missingServers, err); err != nil {
		return err
	}

	err = command.Run()
	for _, reason := range missingServers {
		fmt.Printf("\nSKIPPED: %v, so the tests that need it were skipped.\n", reason)
	}
	if len(missingServers) > 0 {
		fmt.Println("To run them: apt-get install postgresql redis-server, or brew install postgresql redis.")
	}
	return err
}

// allowMissingServer appends an ErrNotInstalled to missingServers instead of returning it, except in CI.
func allowMissingServer(missingServers []error, err error) ([]error, error) {
	if errors.Is(err, testenv.ErrNotInstalled) && os.Getenv("CI") != "true" {
		return append(missingServers, err), nil
	}
	return missingServers, err
}
