// Package tencentim delivers entry and online notices to Tencent Cloud IM groups.
//
// Every attempt at one event has the same Random. A message counts as sent only if the reply's body
// says so, since Tencent reports failures, and messages that it dropped, with HTTP 200. The
// administrator's signature travels in the URL, and reaches no error.
package tencentim

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/domain/room"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

const (
	sendPath      = "/v4/group_open_http_svc/send_group_msg"
	maxReplyBytes = 64 << 10
	// throttledBackoff covers Tencent's one-second rate window.
	throttledBackoff = time.Second
	// misconfiguredBackoff slows retries while the account needs an operator's fix.
	misconfiguredBackoff = 30 * time.Second
	// maxWaitJitter keeps concurrent senders from polling the rate limiter at the same instant. It is
	// shorter than the refill time of either burst, so it costs no throughput.
	maxWaitJitter = 50 * time.Millisecond
	// The app's before-send callback rejects one message with a code in this range.
	minCallbackCode, maxCallbackCode = 10100, 10200
)

// With their bursts, these stay under Tencent's 40 messages a second for a group and 200 calls for an app.
var (
	groupRate = ports.Rate{Count: 30, Period: time.Second, Burst: 5}
	appRate   = ports.Rate{Count: 160, Period: time.Second, Burst: 20}
)

// Error codes that call for more than a plain retry.
var (
	// permanentCodes are about one message: its group, its sender or its content.
	permanentCodes = []int{10004, 10007, 10010, 10011, 10015, 10016, 10017, 10019, 60003, 60015, 80001, 80002, 93000}
	throttledCodes = []int{10006, 10023, 60007, 60011, 60018}
	// misconfiguredCodes are about the key, the account, the region or the plan.
	misconfiguredCodes = []int{
		10003, 10026, 10059, 60002, 60006, 60009, 60010, 60012, 60016, 60017, 60020, 60021, 60025, 60026, 60028,
		70003, 70009, 70013, 70014, 70020, 80005,
	}
)

// Sender implements ports.Sender.
type Sender struct {
	Client  *http.Client
	Limiter ports.RateLimiter
}

// Send implements ports.Sender. An IM sink's batches hold one event.
func (s Sender) Send(ctx context.Context, _ domain.AppCode, destination sink.Sink, events []event.Event) error {
	announcement, ok := room.ParseAnnouncement(events[0])
	if !ok {
		return &sink.DeliveryError{Reason: "the event contains no notice", Permanent: true}
	}
	group, body := buildMessage(events[0], announcement, destination.Target.GlobalGroupID)
	account := fmt.Sprintf("tencent-im/%d", destination.Target.SdkAppID)
	if err := cmp.Or(s.waitForRateLimit(ctx, account, appRate), s.waitForRateLimit(ctx, account+"/"+group, groupRate)); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, buildSignedURL(destination), strings.NewReader(string(body)))
	if err != nil {
		return errors.New("the base URL is malformed")
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.Client.Do(request)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // The outer error quotes the URL.
	}
	defer func() { _ = response.Body.Close() }()
	return checkResponse(response)
}

func (s Sender) waitForRateLimit(ctx context.Context, key string, rate ports.Rate) error {
	for {
		wait := s.Limiter.Take(ctx, key, rate)
		if wait == 0 {
			return nil
		}
		select {
		case <-time.After(wait + rand.N(maxWaitJitter)): //nolint:gosec // Jitter needs no secure source.
		case <-ctx.Done():
			return fmt.Errorf("waiting under Tencent IM's rate limit: %w", ctx.Err())
		}
	}
}

func buildSignedURL(destination sink.Sink) string {
	t := destination.Target
	return strings.TrimRight(t.BaseURL, "/") + sendPath + "?" + url.Values{
		"sdkappid":    {strconv.FormatInt(t.SdkAppID, 10)},
		"identifier":  {t.Identifier},
		"usersig":     {generateUserSig(t.SdkAppID, t.Identifier, destination.Secret, time.Now())},
		"random":      {strconv.FormatUint(uint64(rand.Uint32()), 10)}, //nolint:gosec // It only distinguishes requests.
		"contenttype": {"json"},
	}.Encode()
}

// tokenPattern matches what could be a signature or a key, should a reply echo one.
var tokenPattern = regexp.MustCompile(`[A-Za-z0-9*%_-]{32,}`)

func checkResponse(response *http.Response) error {
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	var reply struct {
		ActionStatus, ErrorInfo, MsgDropReason string
		ErrorCode                              int
	}
	err := json.UnmarshalRead(io.LimitReader(response.Body, maxReplyBytes), &reply, jsontext.AllowInvalidUTF8(true))
	if err != nil || reply.ActionStatus == "" {
		return errors.New("the response body is not a Tencent IM result")
	}
	detail := tokenPattern.ReplaceAllString(reply.MsgDropReason+reply.ErrorInfo, "…")
	deliveryErr := &sink.DeliveryError{Reason: fmt.Sprintf("Tencent IM error %d: %s", reply.ErrorCode, detail)}
	switch {
	case reply.MsgDropReason != "":
		deliveryErr.Reason, deliveryErr.RetryAfter = "Tencent IM dropped the message: "+detail, throttledBackoff
	case reply.ActionStatus == "OK" && reply.ErrorCode == 0:
		return nil
	case slices.Contains(permanentCodes, reply.ErrorCode), reply.ErrorCode >= minCallbackCode && reply.ErrorCode <= maxCallbackCode:
		deliveryErr.Permanent = true
	case slices.Contains(throttledCodes, reply.ErrorCode):
		deliveryErr.RetryAfter = throttledBackoff
	case slices.Contains(misconfiguredCodes, reply.ErrorCode):
		deliveryErr.RetryAfter = misconfiguredBackoff
	}
	return deliveryErr
}
