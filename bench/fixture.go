package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"perkwallet/e2e/testenv"
)

// fixture is a running setup: a dedicated database, its instances, an app and its users.
type fixture struct {
	setup
	// duration is the measurement time of the current case.
	duration   time.Duration
	binaryPath string
	dir        string
	// db is a direct connection to the database.
	db        *sql.DB
	env       []string
	instances []*instance
	cleanups  []func() error
	// admin and backend are credentials, as header lines.
	admin, backend string
	users          []user
}

func newFixture(ctx context.Context, binary string, s setup, postgres *testenv.Postgres) (*fixture, error) {
	s.connectionCount, s.instanceCount = cmp.Or(s.connectionCount, 64), cmp.Or(s.instanceCount, 1)
	f := &fixture{setup: s, binaryPath: binary}
	if err := f.setUp(ctx, postgres); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *fixture) setUp(ctx context.Context, postgres *testenv.Postgres) (err error) {
	if f.dir, err = os.MkdirTemp("", "perkwallet-bench-"); err != nil {
		return err
	}
	f.addCleanup(func() error { return os.RemoveAll(f.dir) })
	address, err := f.createDatabase(ctx, postgres)
	if err != nil {
		return err
	}
	f.env = []string{"PERKWALLET_DATABASE_URL=" + address}
	f.addCleanup(f.stopInstances)
	if err := f.restartInstances(ctx, "PERKWALLET_JOBS="+strconv.FormatBool(f.memberCount == 0)); err != nil {
		return err
	}
	if err := f.runUntimed(ctx, 1, createApp); err != nil {
		return err
	}
	if f.memberCount == 0 {
		return f.registerUsers(ctx)
	}
	return f.seedMembers(ctx)
}

// createDatabase returns the service's PERKWALLET_DATABASE_URL.
func (f *fixture) createDatabase(ctx context.Context, postgres *testenv.Postgres) (address string, err error) {
	store := testenv.Store{URL: "sqlite:" + filepath.Join(f.dir, "bench.db")}
	address = store.URL
	if !f.isSQLite {
		name := "bench_" + strings.ToLower(rand.Text())
		if err := executeSQL(ctx, postgres.URL, "CREATE DATABASE "+name, "CHECKPOINT"); err != nil {
			return "", err
		}
		f.addCleanup(func() error {
			return executeSQL(context.Background(), postgres.URL, "DROP DATABASE "+name+" WITH (FORCE)")
		})
		location, _ := url.Parse(postgres.URL)
		location.Path = name
		store.URL = location.String()
		if f.delay > 0 {
			if location.Host, err = f.startDelayProxy(ctx, location.Host); err != nil {
				return "", err
			}
		}
		address = location.String()
	}
	if f.db, err = store.Open(); err == nil {
		f.addCleanup(f.db.Close)
	}
	return address, err
}

// restartInstances replaces the instances with ones that have env in addition to the setup's variables.
func (f *fixture) restartInstances(ctx context.Context, env ...string) error {
	err := f.stopInstances()
	for err == nil && len(f.instances) < f.instanceCount {
		var started *instance
		if started, err = startInstance(ctx, f.binaryPath, f.dir, append(env, f.env...)...); err == nil {
			f.instances = append(f.instances, started)
		}
	}
	return err
}

func (f *fixture) stopInstances() (err error) {
	for _, i := range f.instances {
		err = errors.Join(err, i.stop())
	}
	f.instances = nil
	return err
}

func (f *fixture) addCleanup(cleanup func() error) { f.cleanups = append(f.cleanups, cleanup) }

func (f *fixture) close() (err error) {
	for i := range f.cleanups {
		err = errors.Join(err, f.cleanups[len(f.cleanups)-1-i]())
	}
	return err
}
