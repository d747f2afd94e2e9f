package httpapi

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"uuid"

	"github.com/danielgtaylor/huma/v2"
	"github.com/sirupsen/logrus"

	"perkwallet/application/conversation"
	"perkwallet/domain"
	"perkwallet/domain/chat"
)

// backendMessage is the wire format of conversation.BackendMessage, in which content holds either the text or the parts.
type backendMessage struct {
	conversation.BackendMessage
	Content messageContent `json:"content" doc:"Up to 1 MiB of text, null for none, or an array of parts of up to 4 MiB."`
	// ContentParts shadows the embedded field, which removes it from the schema.
	ContentParts struct{} `json:"-"`
}

type messageContent struct {
	text  string
	parts *chat.ContentParts
}

func (c *messageContent) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, &c.text)
	}
	array, err := decoder.ReadValue()
	if err == nil {
		c.parts = new(chat.ContentParts)
		*c.parts, c.text, err = chat.ParseContentParts(array)
	}
	return err
}

func (messageContent) Schema(r huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeString, Nullable: true}, contentPartsSchema{}.Schema(r)}}
}

type (
	contentPartsSchema struct{}
	exactCostSchema    struct{}
)

func (contentPartsSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{}}
}

func (exactCostSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		AnyOf:    []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeNumber, Minimum: new(0.0)}},
		Examples: []any{"0.001250"},
	}
}

// chargeMessage stores and charges a backend's message, and logs and counts one that has no price.
func (a *API) chargeMessage(ctx context.Context, caller domain.RequestContext, session uuid.UUID, body backendMessage) (conversation.MessageCharged, error) {
	request := body.BackendMessage
	request.Content, request.ContentParts = body.Content.text, body.Content.parts
	reply, err := a.services.Messages.ChargeMessage(ctx, caller, session, request)
	if err == nil && reply.Charge.Unpriced && !reply.Replayed() {
		a.meter.CountUnpricedReply(caller.App)
		a.log.WithFields(logrus.Fields{
			"request_id": caller.RequestID, "app": string(caller.App), "user": string(caller.User),
			"message_id": reply.Message.ID.String(), "model_code": domain.ValueOrZero(reply.Message.ModelCode),
		}).Warn("unpriced reply stored without a charge: neither its model_code nor its hold's is in the price table")
	}
	return reply, err
}
