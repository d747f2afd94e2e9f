package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// trafficGenerator runs clients that retry each write with the same idempotency key until it is
// acknowledged. No write violates a business rule, so the resulting balances are known.
type trafficGenerator struct {
	t         *testing.T
	app       tenant
	url       atomic.Pointer[string]
	writers   []*trafficWriter
	stopped   atomic.Bool
	waitGroup sync.WaitGroup
	// retryCount counts 503 responses and transport errors, and replayCount the retries that were replayed.
	retryCount, replayCount atomic.Int64
}

type trafficWriter struct {
	user
	acknowledgedCount atomic.Int64
	acknowledgedIDs   []string
}

// Each cycle of writes adds 30 coins, 5 points and one day of VIP.
const writesPerCycle = 4

// sendWrite sends the user's nth write.
func (w *trafficWriter) sendWrite(url string, n int) apiResponse {
	userClient, backend, id := w.client, w.app.backend, fmt.Sprint(w.id, "-", n)
	userClient.url, backend.url = url, url
	switch n % writesPerCycle {
	case 0:
		return backend.post(w.path+"/coins/credits", body{"command_id": id, "amount": 150, "reason": "r"})
	case 1:
		return userClient.post("/api/v1/vip/purchase", body{"command_id": id, "level": 1})
	case 2:
		return backend.post(w.path+"/coins/debits", body{"command_id": id, "amount": 20, "reason": "r"})
	}
	return backend.post(w.path+"/points/grants", body{"event_id": id, "amount": 5})
}

// getCreatedRowID returns the id of the row that a write created.
func getCreatedRowID(r apiResponse) string {
	return r.getString("transaction_id") + r.getString("order.order_id") + r.getString("entry.id")
}

func startTraffic(t *testing.T, s *instance) *trafficGenerator {
	f := &trafficGenerator{t: t, app: s.newVipApp("app", legacyPreset)}
	f.app.editLevel(1, body{"duration_ms": day}).requireOK()
	f.url.Store(&s.url)
	for i := range 16 {
		f.writers = append(f.writers, &trafficWriter{user: f.app.newFundedUser(fmt.Sprint("writer", i), 0)})
	}
	for _, w := range f.writers {
		f.waitGroup.Go(func() { f.runWriter(w) })
	}
	t.Cleanup(f.stop)
	return f
}

func (f *trafficGenerator) runWriter(w *trafficWriter) {
	for f.t.Context().Err() == nil && (!f.stopped.Load() || len(w.acknowledgedIDs)%writesPerCycle != 0) {
		if !f.retryUntilAcknowledged(w) {
			return
		}
	}
}

// retryUntilAcknowledged sends the user's next write until it is acknowledged.
func (f *trafficGenerator) retryUntilAcknowledged(w *trafficWriter) bool {
	for f.t.Context().Err() == nil {
		r := w.sendWrite(*f.url.Load(), len(w.acknowledgedIDs))
		if r.status == 0 || r.status == http.StatusServiceUnavailable {
			f.retryCount.Add(1)
			time.Sleep(20 * time.Millisecond)
			continue
		}
		if r.isReplayed() {
			f.replayCount.Add(1)
		}
		w.acknowledgedIDs = append(w.acknowledgedIDs, getCreatedRowID(r))
		w.acknowledgedCount.Add(1)
		return assert.Equal(f.t, http.StatusOK, r.status, "%s: %s", r.request, r.text)
	}
	return false
}

func (f *trafficGenerator) stop() {
	f.stopped.Store(true)
	f.waitGroup.Wait()
}

func (f *trafficGenerator) waitUntil(description string, condition func() bool) {
	f.t.Helper()
	require.Eventually(f.t, func() bool { return f.t.Failed() || condition() }, 2*time.Minute, 2*time.Millisecond, description)
	require.False(f.t, f.t.Failed())
}

// waitForProgress waits until every writer has more acknowledged writes.
func (f *trafficGenerator) waitForProgress() {
	f.t.Helper()
	targets := map[*trafficWriter]int64{}
	for _, w := range f.writers {
		targets[w] = w.acknowledgedCount.Load() + int64(testenv.SelectSize(writesPerCycle, 50))
	}
	for w, target := range targets {
		f.waitUntil("every writer makes progress", func() bool { return w.acknowledgedCount.Load() >= target })
	}
}

// waitForRetry waits until retryCount increases.
func (f *trafficGenerator) waitForRetry() {
	f.t.Helper()
	before := f.retryCount.Load()
	f.waitUntil("a request is retried", func() bool { return f.retryCount.Load() > before })
}

// runWithFault calls fault once, or soakCount times under `make soak`, and then verifies the stored writes.
func (f *trafficGenerator) runWithFault(soakCount int, fault func()) {
	f.t.Helper()
	faultCount := testenv.SelectSize(1, soakCount)
	for range faultCount {
		f.waitForProgress()
		fault()
	}
	f.waitForProgress()
	f.stop()
	app, writes := f.app.withInstance(&instance{url: *f.url.Load()}), 0
	for _, w := range f.writers {
		w.checkStoredWrites(app)
		writes += len(w.acknowledgedIDs)
	}
	app.admin.get(reconciliationPath).requireFields("ok", true)
	require.Len(f.t, app.listEvents("WalletBalanceChanged"), writes)
	f.t.Logf("%d faults, %d writes acknowledged, %d retries, %d of them replayed", faultCount, writes, f.retryCount.Load(), f.replayCount.Load())
}

// checkStoredWrites requires the stored rows to equal the acknowledged rows, without duplicates.
func (w *trafficWriter) checkStoredWrites(app tenant) {
	var stored []string
	for _, entry := range app.backend.listAllPages(w.path + "/coins/entries?limit=100") {
		if entry.Get("kind").Str == "vip_purchase" {
			stored = append(stored, entry.Get("ref_id").Str)
		} else {
			stored = append(stored, entry.Get("transaction_id").Str)
		}
	}
	stored = append(stored, collectField(app.backend.listAllPages(w.path+"/points/ledger?limit=100"), "id")...)
	require.Equal(w.t, slices.Sorted(slices.Values(w.acknowledgedIDs)), slices.Sorted(slices.Values(stored)), "%s: acknowledged ids differ from stored ids", w.id)

	cycles := int64(len(w.acknowledgedIDs) / writesPerCycle)
	app.backend.get(w.path+"/coins").requireFields("balance", 30*cycles)
	app.backend.get(w.path+"/points").requireFields("balance", 5*cycles)
	paid := app.backend.get(w.path + "/vip").requireOK().getField("state.paid_vip")
	require.Equal(w.t, cycles*day, paid.Get("expires_at_ms").Int()-paid.Get("started_at_ms").Int())
}
