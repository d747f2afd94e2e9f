// Package webhook delivers events as Standard Webhooks.
//
// Only a 2xx is success. Of a reply, nothing but its status is kept.
package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports/sink"
)

// maxReplyBytes of a reply are read, so that its connection can be used again.
const maxReplyBytes = 64 << 10

// Sender implements ports.Sender.
type Sender struct {
	Client *http.Client
}

// Send implements ports.Sender.
func (s Sender) Send(ctx context.Context, _ domain.AppCode, destination sink.Sink, events []event.Event) error {
	request, err := newSignedRequest(ctx, destination, events)
	if err != nil {
		return err
	}
	response, err := s.Client.Do(request)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // The outer error quotes the URL, which may hold a token.
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.CopyN(io.Discard, response.Body, maxReplyBytes)
	return checkResponse(response)
}

// buildMessage returns a delivery's id and body. A batch may have grown by the time that it is tried
// again, so its id names both of its ends: a receiver that has seen the id has seen every event in it.
func buildMessage(target sink.Target, events []event.Event) (id string, body domain.JSON) {
	id = events[0].EventID.String()
	if target.GetBatchSize() == 1 {
		return id, domain.EncodeJSON(events[0])
	}
	return fmt.Sprintf("%s_%d", id, events[len(events)-1].Seq), domain.EncodeJSON(map[string][]event.Event{"items": events})
}

func newSignedRequest(ctx context.Context, destination sink.Sink, events []event.Event) (*http.Request, error) {
	signer, err := standardwebhooks.NewWebhook(destination.Secret)
	if err != nil {
		return nil, err
	}
	id, body := buildMessage(destination.Target, events)
	now := time.Now()
	signature, err := signer.Sign(id, now, []byte(body))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, destination.Target.URL, strings.NewReader(string(body)))
	if err != nil {
		return nil, errors.New("the URL is malformed")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Perkwallet")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

// checkResponse treats only a rejection of the body as permanent. A 401 or 404 concerns the endpoint, and would
// park every event until that is fixed.
func checkResponse(response *http.Response) error {
	status := response.StatusCode
	if status/100 == 2 {
		return nil
	}
	deliveryErr := &sink.DeliveryError{Reason: fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)), RetryAfter: parseRetryAfter(response.Header)}
	switch status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		deliveryErr.Permanent = true
	case http.StatusGone:
		deliveryErr.RetryAfter = sink.MaxRetryAfter
	}
	return deliveryErr
}

func parseRetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseInt(value, 10, 32) // 0 if it is not a number, and the maximum on overflow
	return time.Duration(seconds) * time.Second
}
