package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5"

	"perkwallet/e2e/testenv"
)

// pgbenchScript is the pgbench script that a case is compared with.
type pgbenchScript string

const (
	tpcb       pgbenchScript = "tpcb-like"
	selectOnly pgbenchScript = "select-only"
)

// pgbenchRates are pgbench's rates.
type pgbenchRates map[pgbenchScript]float64

func (r pgbenchRates) String() string {
	return fmt.Sprintf("%.0f/s %s, %.0f/s %s", r[tpcb], tpcb, r[selectOnly], selectOnly)
}

// pgbenchSeconds is long enough for its 64 new backends to warm up. A shorter run understates pgbench's rate.
const pgbenchSeconds = "10"

var tpsPattern = regexp.MustCompile(`tps = ([\d.]+)`)

// measurePgbench runs both scripts at scale 64 with 64 connections, and then drops their tables.
func measurePgbench(ctx context.Context, postgres *testenv.Postgres) (pgbenchRates, error) {
	pgbench := func(args ...string) ([]byte, error) {
		path, err := testenv.FindPostgresProgram("pgbench")
		if err != nil {
			return nil, err
		}
		output, err := exec.CommandContext(ctx, path, append(args, postgres.URL)...).CombinedOutput()
		if err != nil {
			err = fmt.Errorf("pgbench: %w\n%s", err, output)
		}
		return output, err
	}
	if _, err := pgbench("--initialize", "--quiet", "--scale=64"); err != nil {
		return nil, err
	}
	if err := executeSQL(ctx, postgres.URL, "CHECKPOINT"); err != nil {
		return nil, err
	}
	rates := pgbenchRates{}
	for _, script := range []pgbenchScript{selectOnly, tpcb} {
		output, err := pgbench("-M", "prepared", "-c", "64", "-j", "2", "-T", pgbenchSeconds, "-b", string(script))
		if err != nil {
			return nil, err
		}
		if rates[script], err = strconv.ParseFloat(string(tpsPattern.FindSubmatch(output)[1]), 64); err != nil {
			return nil, err
		}
	}
	if _, err := pgbench("--initialize", "--init-steps=d"); err != nil {
		return nil, err
	}
	return rates, executeSQL(ctx, postgres.URL, "CHECKPOINT")
}

func executeSQL(ctx context.Context, url string, statements ...string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if _, err = conn.Exec(ctx, statement); err != nil {
			break
		}
	}
	return errors.Join(err, conn.Close(ctx))
}
