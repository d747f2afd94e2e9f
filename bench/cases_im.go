package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"perkwallet/e2e/fakeim"
)

const (
	imRoomCount     = 300
	imNoticeCount   = 1200
	imRoundTripTime = 50 * time.Millisecond
)

// measureIMThroughput measures how fast an IM sink drains a backlog of entry notices over many rooms.
func measureIMThroughput(ctx context.Context, f *fixture) (result, error) {
	var receivedCount atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(imRoundTripTime)
		receivedCount.Add(1)
		_, _ = io.WriteString(w, fakeim.SentResponse)
	}))
	defer receiver.Close()
	definition := fmt.Sprintf(`{"kind":"tencent_im","base_url":%q,"sdk_app_id":1,"identifier":"a","secret_key":"k","global_group_id":"g"}`, receiver.URL)
	joinRoom := func(c *conn, n int) error {
		return newRoundRobinStep(fmt.Sprintf("POST /internal/v1/rooms/room-%d/joins", n%imRoomCount), `{"command_id":"{id}","user_id":"{user}"}`)(c, n)
	}
	drainBacklog := withPreparation(imNoticeCount, joinRoom, measureLatency(1, newJobStep("deliver-events")))
	measured, err := withSettings(withSink(definition, drainBacklog), allowLoopback, "PERKWALLET_JOBS=false")(ctx, f)
	measured.note = fmt.Sprintf("%d messages, %.0f a second", receivedCount.Load(), float64(receivedCount.Load())/measured.elapsed.Seconds())
	return measured, err
}
