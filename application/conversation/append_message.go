package conversation

import (
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
)

// messageAppender is the logic that postMessage and chargeMessage share.
type messageAppender struct {
	*Messages
	scope                pipeline.Scope
	sessionID, messageID uuid.UUID
	draft                chat.Draft
}

func (s *Messages) newMessageAppender(caller domain.RequestContext, namespace ports.IdempotencyNamespace, eventID domain.CommandID, session uuid.UUID, draft chat.Draft, request any) messageAppender {
	key := pipeline.NewKey(namespace, eventID, "message "+session.String(), caller.User, request)
	return messageAppender{
		Messages: s, scope: pipeline.Scope{RequestContext: caller, Key: key, Bytes: draft.CountBytes()},
		sessionID: session, messageID: chat.DeriveMessageID(caller.App, caller.User, string(namespace), eventID), draft: draft,
	}
}

func (a messageAppender) Scope() pipeline.Scope { return a.scope }

// DeclareReads includes the message itself, which exists only on a replay.
func (a messageAppender) DeclareReads(p *pipeline.ReadPlan) {
	a.sessions.sessionTable.Prefetch(p, p.User, a.sessionID)
	a.sessions.messages.Prefetch(p, p.User, a.messageID)
}

// buildNextMessage returns the session with draft appended. If hasHold is true the model has already
// run, so the message is accepted whatever the status of the session or the user.
func (a messageAppender) buildNextMessage(tx *pipeline.Tx, draft chat.Draft, hasHold bool) (chat.Session, chat.Message, error) {
	session, err := a.sessions.getSession(tx, a.sessionID)
	if err == nil && !hasHold {
		err = session.CheckActive()
	}
	if err != nil {
		return chat.Session{}, chat.Message{}, err
	}
	session, message, err := session.Append(a.messageID, draft, tx.Now)
	if tx.GetUserStatus() == domain.UserDeleted {
		message = message.WithoutText()
	}
	return session, message, err
}

// saveMessage stores both, and returns the reply without text, because an idempotency record cannot be erased.
func (a messageAppender) saveMessage(tx *pipeline.Tx, session chat.Session, message chat.Message) MessagePosted {
	a.sessions.sessionTable.Put(tx, session)
	a.sessions.messages.Put(tx, message)
	session.Title = nil
	return MessagePosted{Message: message.WithoutText(), Session: session}
}

// Complete adds the text to the reply, unless it has been erased.
func (a messageAppender) Complete(tx *pipeline.Tx, reply *MessagePosted) {
	message, _ := a.sessions.messages.Get(tx, tx.User, a.messageID)
	reply.Message.Content, reply.Message.ContentParts, reply.Session.Title = message.Content, message.ContentParts, message.SessionTitle
	// A store may normalize JSON. A replay's request equals the original, so the draft has the exact text.
	if message.Metadata.String() != "{}" {
		reply.Message.Metadata = a.draft.Metadata
	}
}
