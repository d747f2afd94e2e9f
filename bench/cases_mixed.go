package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"
)

// mixedWorkload estimates the traffic of a social app with AI chat. The weights are percentages.
var mixedWorkload = []struct {
	weight int
	step   step
}{
	{35, benefitCheckStep},
	{20, myVipStep},
	{15, balanceStep},
	{5, newRequestStep("GET /api/v1/wallet/coins/entries", "")},
	{3, newRequestStep("GET /api/v1/vip/packages", "")},
	{10, debitStep},
	{6, newRequestStep(chargeRoute, chargeBody)},
	{5, newRequestStep("POST /internal/v1/rooms/lobby/joins", `{"command_id":"{id}","user_id":"{user}"}`)},
	{1, purchaseStep},
}

func runMixedStep(c *conn, n int) error {
	draw := c.random.IntN(100)
	for _, entry := range mixedWorkload {
		if draw -= entry.weight; draw < 0 {
			return entry.step(c, n)
		}
	}
	return errors.New("the weights of mixedWorkload do not sum to 100")
}

var mixedCases = []benchCase{
	{name: "mixed: 78% reads, 22% writes", reference: selectOnly, isPrimary: true, measure: withChatData(measureThroughput(runMixedStep))},
	{name: "job expire-holds, 10,000 due", measure: withChatData(withPreparation(userCount,
		newRoundRobinStep("POST "+chatPointsPath+"/holds", `{"event_id":"{id}","amount":5,"ttl_ms":1}`), measureLatency(1, newJobStep("expire-holds"))))},
	{name: "job erase-text, nothing due", measure: measureLatency(1, newJobStep("erase-text"))},
	{name: "overload: 1,000 connections of 1 MiB messages", measure: withChatData(measureOverload)},
	reconcileCase,
}

var reconcileCase = benchCase{name: "reconciliation", measure: func(ctx context.Context, f *fixture) (result, error) {
	var entries int
	if err := f.db.QueryRowContext(ctx, "SELECT (SELECT count(*) FROM coin_entries) + (SELECT count(*) FROM points_ledger)").Scan(&entries); err != nil {
		return result{}, err
	}
	measured, err := measureLatency(1, func(c *conn, _ int) error {
		if err := c.sendRequest("GET", "/v1/admin/reconciliation", c.admin, ""); err != nil || c.getField("ok") == "true" {
			return err
		}
		return fmt.Errorf("reconciliation reported problems: %.300s", c.response)
	})(ctx, f)
	measured.note = fmt.Sprintf("%d entries", entries)
	return measured, err
}}

// memoryLimitMB is the service's data segment limit in the overload case. Exceeding it crashes the process.
const memoryLimitMB = 768

// measureOverload sends more data than fits in memoryLimitMB. Shed requests do not count as failures.
func measureOverload(ctx context.Context, f *fixture) (result, error) {
	limit := exec.CommandContext(ctx, "prlimit", fmt.Sprint("--pid=", f.instances[0].process.Process.Pid), fmt.Sprint("--data=", memoryLimitMB<<20))
	if output, err := limit.CombinedOutput(); err != nil {
		return result{}, fmt.Errorf("prlimit: %w: %s", err, output)
	}
	body := `{"event_id":"{id}","role":"system","content":"` + strings.Repeat("x", 1<<20) + `"}`
	var unexpectedCount atomic.Int64
	// The server closes a connection whose body it rejects, so each connection sends one request.
	measured := f.runLoad(ctx, 1000, time.Minute, func(c *conn, _ int) error {
		if c.request != nil {
			return errExhausted
		}
		err := c.sendForUser(c.pickUser(), chargeRoute, body)
		if err != nil && len(c.response) > 0 && !bytes.Contains(c.response, []byte(`"UNAVAILABLE"`)) {
			unexpectedCount.Add(1)
		}
		return err
	})
	measured.note = fmt.Sprintf("%d stored and %d shed, under a cap of %d MB", len(measured.latencies), measured.failureCount, memoryLimitMB)
	measured.failureCount = int(unexpectedCount.Load())
	return measured, errors.Join(f.runUntimed(ctx, 1, debitStep), f.restartInstances(ctx))
}
