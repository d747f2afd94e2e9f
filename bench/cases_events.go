package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	"perkwallet/e2e/testenv"
)

const (
	sinksPath     = "/v1/admin/sinks"
	allowLoopback = "PERKWALLET_SINK_ALLOW_CIDRS=127.0.0.1/32"
	// idleEventCount events are sent idleInterval apart, which is long enough for a sink's worker to exit.
	idleEventCount = 200
	idleInterval   = 60 * time.Millisecond
)

var eventCases = []benchCase{
	{name: "room authorization", reference: selectOnly, targetRatio: 0.6,
		measure: measureThroughput(newRequestStep("POST /internal/v1/rooms/lobby/authorize", `{"action":"kick","actor_id":"host","target_id":"{user}"}`))},
	{name: "benefit check, gRPC", reference: selectOnly, targetRatio: 0.75, measure: grpcCheckMeasurement},
	{name: "vip state, gRPC", reference: selectOnly, targetRatio: 0.5, measure: grpcStateMeasurement},
	newWriteCase("room join", measureThroughput(newRequestStep("POST /internal/v1/rooms/lobby/joins", `{"command_id":"{id}","user_id":"{user}"}`))),
	// Each user stays within the limit of ten notices a minute.
	newWriteCase("online notice", withPreparation(userCount, newRoundRobinStep("PATCH /api/v1/vip/settings", `{"online_global_notice_enabled":true}`),
		measureThroughput(limitSteps(10*userCount, newRoundRobinStep("POST /api/v1/vip/online-notice", `{"command_id":"{id}"}`))))),
	{name: "debit, with a Redis stream sink", reference: tpcb, measure: measureDebitsWithStream},
	{name: "debit, with a batched webhook sink", reference: tpcb, measure: withWebhook(1000, func(http.ResponseWriter) {}, measureDebitsWithLag)},
	{name: "IM notices, 300 rooms at 50 ms", measure: measureIMThroughput},
	{name: "event to webhook, idle", measure: measureIdleDelivery},
	newReadCase("sinks", withWebhook(1, func(http.ResponseWriter) {}, measureThroughput(newRequestStep("GET "+sinksPath, "")))),
	{name: "make and delete a sink", measure: measureLatency(100, func(c *conn, _ int) error {
		err := c.sendRequest("POST", sinksPath, c.admin, `{"kind":"webhook","url":"http://127.0.0.1:1","event_types":["VipConfigChanged"]}`)
		return cmp.Or(err, c.sendRequest("DELETE", sinksPath+"/"+c.getField("sink_id"), c.admin, ""))
	})},
	{name: "pause and resume a sink", measure: withWebhook(1, func(http.ResponseWriter) {}, measureLatency(100, pauseAndResumeSink))},
	{name: "park, list, resend and discard an event",
		measure: withWebhook(1, func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadRequest) }, measureLatency(20, parkAndDiscardEvent))},
}

// withSettings restarts the instances with env, runs measure, and restarts them without it.
func withSettings(measure measurement, env ...string) measurement {
	return func(ctx context.Context, f *fixture) (result, error) {
		if err := f.restartInstances(ctx, env...); err != nil {
			return result{}, err
		}
		measured, err := measure(ctx, f)
		return measured, errors.Join(err, f.restartInstances(ctx))
	}
}

// withSink runs measure while the app has one sink.
func withSink(definition string, measure measurement) measurement {
	return func(ctx context.Context, f *fixture) (result, error) {
		var id string
		err := f.runUntimed(ctx, 1, func(c *conn, _ int) error {
			err := c.sendRequest("POST", sinksPath, c.admin, definition)
			id = c.getField("sink_id")
			return err
		})
		if err != nil {
			return result{}, err
		}
		measured, err := measure(ctx, f)
		return measured, errors.Join(err, f.runUntimed(ctx, 1, newRequestStep("DELETE "+sinksPath+"/"+id, "")))
	}
}

// withWebhook is withSink for an in-process receiver, which reads each request body and calls respond.
func withWebhook(batchSize int, respond func(http.ResponseWriter), measure measurement) measurement {
	return func(ctx context.Context, f *fixture) (result, error) {
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			respond(w)
		}))
		defer receiver.Close()
		definition := fmt.Sprintf(`{"kind":"webhook","url":%q,"batch_size":%d}`, receiver.URL, batchSize)
		return withSettings(withSink(definition, measure), allowLoopback)(ctx, f)
	}
}

func measureDebitsWithStream(ctx context.Context, f *fixture) (result, error) {
	redis, err := testenv.StartRedis()
	if err != nil {
		return result{}, err
	}
	measured, err := withSettings(withSink(`{"kind":"redis_stream","stream":"bench"}`, measureDebitsWithLag), "PERKWALLET_REDIS_URL="+redis.URL)(ctx, f)
	return measured, errors.Join(err, redis.Stop())
}

// measureDebitsWithLag notes the sink's lag when the debits stop, and the time until the lag is 0.
// The stored cursor trails deliveries by up to a second, so the time is the more accurate figure.
func measureDebitsWithLag(ctx context.Context, f *fixture) (result, error) {
	measured := f.runLoad(ctx, f.connectionCount, 4*f.duration, debitStep)
	err := f.runUntimed(ctx, 1, func(c *conn, _ int) error {
		var finalLag string
		for startedAt := time.Now(); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if err := c.sendRequest("GET", sinksPath, c.admin, ""); err != nil || c.getField("items.0.last_error") != "" {
				return cmp.Or(err, fmt.Errorf("the sink failed: %s", c.getField("items.0.last_error")))
			}
			if finalLag = cmp.Or(finalLag, c.getField("items.0.lag")); c.getField("items.0.lag") == "0" {
				measured.note = fmt.Sprintf("lag %s events at the end, 0 after %.0f ms", finalLag, toMillis(time.Since(startedAt)))
				break
			}
		}
		return nil
	})
	return measured, err
}

// measureIdleDelivery measures the latency from each debit request to its event's arrival at the receiver.
func measureIdleDelivery(ctx context.Context, f *fixture) (result, error) {
	received := make(chan struct{}, idleEventCount)
	var latencies []time.Duration
	measureEvent := func(c *conn, n int) error {
		time.Sleep(idleInterval)
		sentAt := time.Now()
		if err := debitStep(c, n); err != nil {
			return err
		}
		select {
		case <-received:
			latencies = append(latencies, time.Since(sentAt))
			return nil
		case <-time.After(5 * time.Second):
			return errors.New("the event was not delivered within 5s")
		}
	}
	measured, err := withWebhook(1, func(http.ResponseWriter) { received <- struct{}{} }, measureLatency(idleEventCount, measureEvent))(ctx, f)
	slices.Sort(latencies)
	measured.latencies = latencies
	return measured, err
}

func pauseAndResumeSink(c *conn, _ int) error {
	err := c.sendRequest("GET", sinksPath, c.admin, "")
	path := sinksPath + "/" + c.getField("items.0.sink_id")
	return errors.Join(err, c.sendRequest("POST", path+"/pause", c.admin, ""), c.sendRequest("POST", path+"/resume", c.admin, ""))
}

func parkAndDiscardEvent(c *conn, n int) error {
	if err := errors.Join(debitStep(c, n), newJobStep("deliver-events")(c, n), c.sendRequest("GET", sinksPath, c.admin, "")); err != nil {
		return err
	}
	listPath := sinksPath + "/" + c.getField("items.0.sink_id") + "/parked-events"
	err := c.sendRequest("GET", listPath, c.admin, "")
	itemPath := listPath + "/" + c.getField("items.0.seq")
	return errors.Join(err,
		c.sendRequest("POST", itemPath+"/resend", c.admin, ""), c.sendRequest("POST", listPath+"/resend", c.admin, ""),
		c.sendRequest("DELETE", itemPath, c.admin, ""), c.sendRequest("DELETE", listPath, c.admin, ""))
}

// pruneCase advances the clock past every event's retention, so it must be last in its setup.
var pruneCase = benchCase{name: "job prune", measure: withSettings(func(ctx context.Context, f *fixture) (result, error) {
	err := f.runUntimed(ctx, 1, func(c *conn, n int) (err error) {
		for week := 1; week <= 8; week++ { // A single clock jump expires no event, so each week gets one.
			clockBody := fmt.Sprintf(`{"now_ms":%d}`, time.Now().AddDate(0, 0, 7*week).UnixMilli())
			err = errors.Join(err, c.sendRequest("PUT", "/v1/admin/test-clock", rootCredential, clockBody), newRequestStep(debitRoute, debitBody)(c, n))
		}
		return errors.Join(err, newJobStep("deliver-events")(c, n))
	})
	if err != nil {
		return result{}, err
	}
	var pruned int
	measured, err := measureLatency(1, newJobStep("prune"))(ctx, f)
	err = errors.Join(err, f.db.QueryRowContext(ctx, "SELECT pruned_seq FROM event_counters").Scan(&pruned))
	measured.note = fmt.Sprintf("%d events", pruned)
	return measured, err
}, "PERKWALLET_TEST_CLOCK=true", "PERKWALLET_JOBS=false")}
