package main

import (
	"context"
	"fmt"
	"time"
)

const (
	debitRoute = "POST /internal/v1/users/{user}/coins/debits"
	debitBody  = `{"command_id":"{id}","amount":7,"reason":"gift"}`
)

var (
	debitStep   = newRequestStep(debitRoute, debitBody)
	balanceStep = newRequestStep("GET /internal/v1/users/{user}/coins", "")
)

var coinCases = []benchCase{
	{name: "debit", reference: tpcb, targetRatio: 2.7, isPrimary: true, measure: withStorageGrowth(measureThroughput(debitStep))},
	{name: "debit, one user", reference: tpcb, targetRatio: 2.7, isPrimary: true, measure: measureThroughput(newFirstUserStep(debitRoute, debitBody))},
	{name: "coin balance", reference: selectOnly, targetRatio: 0.75, isPrimary: true, measure: measureThroughput(balanceStep)},
	newWriteCase("credit", measureThroughput(newRequestStep("POST /internal/v1/users/{user}/coins/credits", `{"command_id":"{id}","amount":7,"reason":"top-up","external_ref":"pi_3OaBcDeFgHiJkLmN"}`))),
	newReadCase("debit, repeated id", measureThroughput(newRequestStep(debitRoute, `{"command_id":"again-{user}","amount":7,"reason":"gift"}`))),
	newWriteCase("coin adjustment", measureThroughput(newRequestStep("POST /v1/admin/users/{user}/coins/adjustments", `{"command_id":"{id}","direction":1,"amount":7,"ticket_id":"T-1"}`))),
	newReadCase("my coin balance", measureThroughput(newRequestStep("GET /api/v1/wallet/coins", ""))),
	newReadCase("my coin entries", measureThroughput(newRequestStep("GET /api/v1/wallet/coins/entries", ""))),
	newReadCase("coin entries", measureThroughput(newRequestStep("GET /internal/v1/users/{user}/coins/entries", ""))),
	newReadCase("event feed, 20 a page", measureThroughput(func(c *conn, _ int) error {
		return c.sendRequest("GET", fmt.Sprint("/internal/v1/events?limit=20&after=", c.random.IntN(userCount)), c.backend, "")
	})),
}

// withStorageGrowth notes the growth of PostgreSQL's tables and indexes per step, excluding events.
func withStorageGrowth(measure measurement) measurement {
	const size = `SELECT sum(pg_total_relation_size(oid)) FROM pg_class
		WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relname <> 'events'`
	return func(ctx context.Context, f *fixture) (result, error) {
		if f.isSQLite {
			return measure(ctx, f)
		}
		var before, after int
		if err := f.db.QueryRowContext(ctx, size).Scan(&before); err != nil {
			return result{}, err
		}
		measured, err := measure(ctx, f)
		if err == nil {
			err = f.db.QueryRowContext(ctx, size).Scan(&after)
		}
		measured.note = fmt.Sprintf("%d bytes each", (after-before)/max(1, len(measured.latencies)))
		return measured, err
	}
}

// listSoakCases returns five one-minute debit cases, to detect throughput decay and memory growth.
func listSoakCases() (minutes []benchCase) {
	for minute := 1; minute <= 5; minute++ {
		minutes = append(minutes, benchCase{name: fmt.Sprint("debit, minute ", minute), reference: tpcb, targetRatio: 2.7,
			measure: func(ctx context.Context, f *fixture) (result, error) {
				return f.runLoad(ctx, f.connectionCount, time.Minute, debitStep), nil
			}})
	}
	return minutes
}
