package simulation

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math/rand/v2"
	"uuid"

	"github.com/tidwall/gjson"

	"perkwallet/application/wallet"
	"perkwallet/domain"
)

// user sends one user's commands, in order, and verifies the responses.
type user struct {
	userModel
	simulation *simulation
	id         domain.UserID
	sessionID  uuid.UUID
	random     *rand.Rand
	// acceptedCount numbers the command ids, so that the id of a rejected command is reused by the next one.
	acceptedCount    int
	acceptedCommands [16]commandRecord
	// outcomeCounts counts commands by kind and code.
	outcomeCounts map[outcome]int
}

type outcome struct{ kind, code string }

// commandRecord is a command with its id and response. An accepted one may be replayed at any later time.
type commandRecord struct {
	commandKind
	command
	id       domain.CommandID
	response gjson.Result
}

func pickRandom[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// pickDuration draws from few values, so that expiry times often coincide with the clocks' whole seconds.
func pickDuration(random *rand.Rand) int64 {
	return pickRandom(random, second, 5*second, 10*second, minute, day/2, day, 3*day) + pickRandom[int64](random, 0, 0, 0, 1, -1)
}

func (u *user) drawOneIn(oneIn int) bool { return u.random.IntN(oneIn) == 0 }

func (u *user) pickLevel() int64 { return 1 + u.random.Int64N(4) }

func (u *user) pickAmount(maximum int64) domain.Amount {
	return domain.Amount(1 + u.random.Int64N(maximum))
}

// pickAmountNear returns an amount that is often limit or limit+1.
func (u *user) pickAmountNear(limit int64) domain.Amount {
	return domain.Amount(max(1, pickRandom(u.random, limit, limit+1, limit/2, limit/3, limit/4, 1)))
}

func (u *user) newRequestContext(role domain.Role) domain.RequestContext {
	return domain.RequestContext{App: appCode, User: u.id, Role: role, OperatorID: "simulation", RequestID: "r"}
}

// runStep sends one command to one of the instances.
func (u *user) runStep(ctx context.Context) error {
	target := pickRandom(u.random, u.simulation.instances...)
	if previous := pickRandom(u.random, u.acceptedCommands[:]...); previous.send != nil && u.drawOneIn(8) {
		if previous.name == "debit" && u.drawOneIn(2) {
			return u.reuseID(ctx, target, previous.id)
		}
		return u.replayCommand(ctx, target, previous)
	}
	for id := domain.CommandID(fmt.Sprint(u.id, "-", u.acceptedCount)); ; {
		k := pickRandom(u.random, u.simulation.weightedKinds...)
		if c := k.generate(u, u.newRequestContext(k.role), id); c.send != nil {
			return u.executeCommand(ctx, target, commandRecord{commandKind: *k, command: c, id: id})
		}
	}
}

func (u *user) executeCommand(ctx context.Context, target *instance, sent commandRecord) error {
	next, expected := u.clone(), expectError("USER_DELETED")
	if !u.deleted || sent.allowsDeletedUser {
		expected = sent.applyToModel(&next, commandContext{&u.simulation.config, int64(target.clock.Now())})
	}
	response, err := u.sendAndVerify(ctx, target, sent.name, sent.send, expected)
	if err != nil || expected.code != "OK" {
		return err
	}
	next.captureIDs(func(path string) string { return response.Get(path).Str })
	u.userModel, u.acceptedCount, sent.response = next, u.acceptedCount+1, response
	if sent.isIdempotent {
		u.acceptedCommands[u.random.IntN(len(u.acceptedCommands))] = sent
	}
	return nil
}

// replayCommand expects the original response, except for the VIP state and text, which are read at replay time.
func (u *user) replayCommand(ctx context.Context, target *instance, previous commandRecord) error {
	expected := expectOK()
	for name, value := range previous.response.Map() {
		switch name {
		case "state":
		case "message":
			expected.pathValuePairs = append(expected.pathValuePairs, "message.id", value.Get("id"), "message.seq", value.Get("seq"))
		case "room_entry_notice":
			expected.pathValuePairs = append(expected.pathValuePairs, name+".level", value.Get("level"))
		default:
			expected.pathValuePairs = append(expected.pathValuePairs, name, value)
		}
	}
	if holdID := previous.response.Get("hold.hold_id"); holdID.Exists() {
		expected = u.replayHold(int64(target.clock.Now()), holdID.Str)
	}
	if u.deleted && previous.role == domain.RoleUser {
		expected = expectError("USER_DELETED")
	}
	_, err := u.sendAndVerify(ctx, target, "replay", previous.send, expected)
	return err
}

func (u *user) reuseID(ctx context.Context, target *instance, id domain.CommandID) error {
	_, err := u.sendAndVerify(ctx, target, "reuse an id", func(ctx context.Context, s services) (any, error) {
		return s.Coins.Credit(ctx, u.newRequestContext(domain.RoleService), wallet.CoinCredit{CommandID: id, Amount: 1, Reason: "r"})
	}, expectError("IDEMPOTENCY_CONFLICT"))
	return err
}

func (u *user) sendAndVerify(ctx context.Context, target *instance, name string, send func(context.Context, services) (any, error), expected expectation) (gjson.Result, error) {
	u.outcomeCounts[outcome{name, expected.code}]++
	value, err := retryWhileUnavailable(func() (any, error) { return send(ctx, &target.Services) })
	code, text := "OK", []byte(nil)
	if err != nil {
		code = domain.AsError(err).Code
	} else if text, err = json.Marshal(value); err != nil {
		return gjson.Result{}, err
	}
	response := gjson.ParseBytes(text)
	if code != expected.code || !matchesFields(response, expected.pathValuePairs) {
		before := u.userModel
		before.history = before.history[max(0, len(before.history)-2):]
		return response, fmt.Errorf("%s, %s at %d:\n expected %v\n actual %s %s %s\n model %+v\n rules %+v", u.id, name, target.clock.Now(), expected, code, fmt.Sprint(err), text, before, u.simulation.config)
	}
	return response, nil
}

// matchesFields reports whether response has the value at each path of pairs. A missing number equals 0.
func matchesFields(response gjson.Result, pairs []any) bool {
	for i := 0; i < len(pairs); i += 2 {
		found, isEqual := response.Get(pairs[i].(string)), false
		switch want := pairs[i+1].(type) {
		case int64:
			isEqual = found.Int() == want
		case gjson.Result:
			isEqual = found.Raw == want.Raw
		default:
			isEqual = found.Value() == want
		}
		if !isEqual {
			return false
		}
	}
	return true
}

// retryWhileUnavailable calls send until it returns something other than UNAVAILABLE, at most 50 times.
func retryWhileUnavailable[R any](send func() (R, error)) (response R, err error) {
	for range 50 {
		if response, err = send(); !errors.Is(err, domain.ErrUnavailable) {
			break
		}
	}
	return response, err
}
