package delivery

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/domain/event"
	"perkwallet/ports"
	"perkwallet/ports/sink"
)

// CreatedSink is a new sink.
type CreatedSink struct {
	SinkID uuid.UUID `json:"sink_id"`
	Secret string    `json:"secret,omitzero" doc:"A webhook's signing secret. Shown only here."`
}

// CreateSink creates a sink, which starts at the end of the feed.
func (s *Sinks) CreateSink(ctx context.Context, caller domain.RequestContext, request sink.Request) (CreatedSink, error) {
	if err := request.Validate(); err != nil {
		return CreatedSink{}, err
	}
	if s.senders[request.Kind] == nil {
		return CreatedSink{}, domain.NewInvalidError("kind", "%s", errNoSender)
	}
	newSink := sink.Sink{SinkID: pipeline.NewID(), Target: request.Target, Secret: request.SecretKey, CreatedAtMs: s.pipeline.Now()}
	created := CreatedSink{SinkID: newSink.SinkID}
	if request.Kind == sink.Webhook {
		newSink.Secret = newWebhookSecret()
		created.Secret = newSink.Secret
	}
	return created, s.pipeline.RunConfigTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx) error {
		var existing []sink.State
		var retained event.SeqRange
		s.store.LoadSinks(tx, &existing)
		s.outbox.LoadSeqRange(tx, &retained)
		if err := tx.Flush(ctx); err != nil {
			return err
		}
		if len(existing) >= sink.MaxPerApp {
			return domain.ErrLimitExceeded.WithMessagef("an app has at most %d sinks", sink.MaxPerApp)
		}
		newSink.CursorSeq = retained.LastSeq
		s.store.AddSink(tx, newSink)
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "sink.create", Target: newSink.SinkID.String(), After: newSink.Target.RedactFor(domain.RoleViewer)})
		return nil
	})
}

// newWebhookSecret returns a secret in the form that Standard Webhooks libraries take.
func newWebhookSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}
