package main

import (
	"context"
	"slices"
	"strings"
)

// benchCase is one named measurement.
type benchCase struct {
	name string
	// reference is the pgbench script that the case's rate is compared with, if any, and targetRatio the
	// minimum ratio to aim for.
	reference   pgbenchScript
	targetRatio float64
	// isPrimary cases run in every setup, and four times as long.
	isPrimary bool
	measure   measurement
}

type measurement func(context.Context, *fixture) (result, error)

// routeCases cover the routes. Each subject defines its cases in cases_<subject>.go.
var routeCases = slices.Concat(
	coinCases,
	vipCases,
	eventCases,
	chatCases,
	adminCases,
	correctionCases,
	mixedCases,
)

// newReadCase and newWriteCase return cases with the default target ratio.
func newReadCase(name string, measure measurement) benchCase {
	return benchCase{name: name, reference: selectOnly, targetRatio: 0.25, measure: measure}
}

func newWriteCase(name string, measure measurement) benchCase {
	return benchCase{name: name, reference: tpcb, targetRatio: 0.25, measure: measure}
}

// measureThroughput runs a step on all the setup's connections for the case's duration.
func measureThroughput(runStep step) measurement {
	return func(ctx context.Context, f *fixture) (result, error) { return f.runTimedLoad(ctx, runStep), nil }
}

// withPreparation runs prepare count times, unmeasured, before measure.
func withPreparation(count int, prepare step, measure measurement) measurement {
	return func(ctx context.Context, f *fixture) (result, error) {
		if err := f.runUntimed(ctx, count, prepare); err != nil {
			return result{}, err
		}
		return measure(ctx, f)
	}
}

// measureLatency runs a step count times on one connection. It is for jobs, reports and bulk requests,
// whose throughput is not meaningful.
func measureLatency(count int, runStep step) measurement {
	return func(ctx context.Context, f *fixture) (result, error) {
		return f.runLoad(ctx, 1, unboundedDuration, limitSteps(count, runStep)), nil
	}
}

// newRequestStep returns a step that sends one request, such as "GET /api/v1/vip/me", for a random user. The
// path prefix selects the credential. In route and body, {user} is replaced with the user's id and {id} with a new id.
func newRequestStep(route, body string) step {
	return func(c *conn, _ int) error { return c.sendForUser(c.pickUser(), route, body) }
}

// newRoundRobinStep is like newRequestStep, but step n is for the nth user.
func newRoundRobinStep(route, body string) step {
	return func(c *conn, n int) error { return c.sendForUser(&c.users[n%len(c.users)], route, body) }
}

// newFirstUserStep is like newRequestStep, but always for the first user.
func newFirstUserStep(route, body string) step {
	return func(c *conn, _ int) error { return c.sendForUser(&c.users[0], route, body) }
}

// newRandomMemberStep is like newRequestStep over all seeded members. The route must accept an API key.
func newRandomMemberStep(route, body string) step {
	return func(c *conn, _ int) error {
		return c.sendForUser(&user{id: formatUserID(c.random.IntN(c.memberCount))}, route, body)
	}
}

// sendForUser sends a request for u. route and body are as in newRequestStep.
func (c *conn) sendForUser(u *user, route, body string) error {
	method, path, _ := strings.Cut(route, " ")
	credential := c.backend
	switch {
	case strings.HasPrefix(path, "/api/"):
		credential = u.token
	case strings.HasPrefix(path, "/v1/admin/apps"):
		credential = rootCredential
	case strings.HasPrefix(path, "/v1/admin/"):
		credential = c.admin
	}
	substitute := func(text string) string {
		if text = strings.ReplaceAll(text, "{user}", u.id); strings.Contains(text, "{id}") {
			return strings.Replace(text, "{id}", c.newID(), 1)
		}
		return text
	}
	return c.sendRequest(method, substitute(path), credential, substitute(body))
}
