package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// maxClaims limits the number of tokens that are signed in advance.
const maxClaims = 100_000

// listRebateCases returns the daily rebate's cases, from its job to its claims. Background jobs are disabled
// until measureClaims, so that the measured run is the only one.
func listRebateCases() []benchCase {
	return []benchCase{
		{name: "job daily-rebate, beside debits", measure: measureRebateRun},
		{name: "job deliver-events, the rebates' messages", measure: measureLatency(1, newJobStep("deliver-events"))},
		{name: "job daily-totals, the rebates' events", measure: measureLatency(1, newJobStep("daily-totals"))},
		{name: "claim", reference: tpcb, targetRatio: 1.5, isPrimary: true, measure: measureClaims},
		newReadCase("current rebate", measureThroughput(newRequestStep("GET /api/v1/vip/coin-rebates/current", ""))),
		newReadCase("rebate statuses", measureThroughput(newRequestStep("POST /api/v1/vip/coin-rebates/statuses", `{"limit":20}`))),
		newReadCase("rebates", measureThroughput(newRequestStep("GET /internal/v1/users/{user}/vip/coin-rebates", ""))),
		newReadCase("system messages", measureThroughput(newRequestStep("GET /api/v1/users/me/system-messages", ""))),
	}
}

func newJobStep(name string) step { return newRequestStep("POST /v1/admin/jobs/"+name+"/run", "") }

// measureRebateRun times the run while four connections debit, pausing a millisecond between requests.
func measureRebateRun(ctx context.Context, f *fixture) (result, error) {
	loadCtx, cancelLoad := context.WithCancel(ctx)
	debits := make(chan result)
	go func() {
		debits <- f.runLoad(loadCtx, 4, unboundedDuration, func(c *conn, n int) error {
			defer time.Sleep(time.Millisecond)
			return debitStep(c, n)
		})
	}()
	run := f.runLoad(ctx, 1, unboundedDuration, limitSteps(1, newJobStep("daily-rebate")))
	cancelLoad()
	debitResult := <-debits
	var issued int
	err := f.db.QueryRowContext(ctx, "SELECT count(*) FROM vip_daily_coin_rebates").Scan(&issued)
	run.note = fmt.Sprintf("%d rebates; %.0f debits/s beside it, p99 %.0f ms", issued, debitResult.computeRate(), toMillis(debitResult.computePercentile(0.99)))
	return run, errors.Join(err, debitResult.firstError)
}

func measureClaims(ctx context.Context, f *fixture) (result, error) {
	if err := f.restartInstances(ctx); err != nil {
		return result{}, err
	}
	rows, err := f.db.QueryContext(ctx, fmt.Sprint("SELECT user_id, rebate_id FROM vip_daily_coin_rebates ORDER BY random() LIMIT ", maxClaims))
	if err != nil {
		return result{}, err
	}
	defer func() { _ = rows.Close() }()
	var owners []user
	var routes []string
	for rows.Next() {
		var owner, rebate string
		if err := rows.Scan(&owner, &rebate); err != nil {
			return result{}, err
		}
		owners, routes = append(owners, newUser(owner)), append(routes, "POST /api/v1/vip/coin-rebates/"+rebate+"/claim")
	}
	return f.runTimedLoad(ctx, limitSteps(len(owners), func(c *conn, n int) error { return c.sendForUser(&owners[n], routes[n], `{"command_id":"{id}"}`) })), rows.Err()
}
