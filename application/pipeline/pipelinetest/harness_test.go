package pipelinetest_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/pipeline"
	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/domain"
	"perkwallet/ports"
)

var errConnectionLost = errors.New("connection lost")

type counter struct {
	user  domain.UserID
	value int
}

func (c counter) Owner() domain.UserID { return c.user }

type incrementReply struct {
	pipeline.Idempotent
	Value int
}

// incrementCounter is both a command and a query.
type incrementCounter struct {
	counters         *pipeline.UserRowTable[counter]
	omitsDeclaration bool
}

func (c incrementCounter) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: domain.NewSystemContext("app").ForUser("alice"), Key: pipeline.NewKey(ports.NamespaceBackend, "id", "increment", "alice", nil)}
}

func (c incrementCounter) DeclareReads(p *pipeline.ReadPlan) {
	if !c.omitsDeclaration {
		c.counters.Prefetch(p, p.User)
	}
}

func (c incrementCounter) Execute(tx *pipeline.Tx) (incrementReply, error) {
	stored, _ := c.counters.Get(tx, tx.User)
	return incrementReply{Value: stored.value + 1}, nil
}

func (c incrementCounter) Decide(tx *pipeline.Tx) (incrementReply, error) {
	reply, err := c.Execute(tx)
	c.counters.Put(tx, counter{tx.User, reply.Value})
	return reply, err
}

func newFixture(t testing.TB) (*pipelinetest.Harness, pipelinetest.UserTable[counter], incrementCounter) {
	h := pipelinetest.New(t)
	h.SetUserStatus("alice", domain.UserRegistered)
	table := pipelinetest.NewUserTable[counter](h)
	return h, table, incrementCounter{counters: &pipeline.UserRowTable[counter]{Load: table.Load, Save: table.Save}}
}

func TestWritesAreVisibleOnlyAfterCommit(t *testing.T) {
	for name, test := range map[string]struct {
		injectFailure func(*pipelinetest.Harness)
		expectedValue int
	}{
		"flush fails":     {func(h *pipelinetest.Harness) { h.FailFlushes(errConnectionLost) }, 0},
		"commit fails":    {func(h *pipelinetest.Harness) { h.FailCommits(errConnectionLost) }, 0},
		"outcome unknown": {func(h *pipelinetest.Harness) { h.FailCommits(ports.ErrOutcomeUnknown) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			h, table, command := newFixture(t)
			test.injectFailure(h)
			_, err := h.Pipeline.Run(t.Context(), command)
			require.ErrorIs(t, err, domain.ErrUnavailable)
			require.Equal(t, test.expectedValue, table.Get("alice").value)

			h.FailFlushes(nil)
			h.FailCommits(nil)
			reply, err := h.Pipeline.Run(t.Context(), command)
			require.NoError(t, err)
			require.Equal(t, test.expectedValue == 1, reply.Replayed())
			require.Equal(t, 1, table.Get("alice").value)
		})
	}
}

func TestFailStatementReplacesTheStub(t *testing.T) {
	h, table, command := newFixture(t)
	h.FailStatement(h.IdempotencyStore.EXPECT().AddIdempotencyRecords, errConnectionLost)
	_, err := h.Pipeline.Run(t.Context(), command)
	require.ErrorIs(t, err, errConnectionLost)
	require.Empty(t, table.GetRows())
}

func TestTransactionReadsItsFlushedWrites(t *testing.T) {
	h, table, _ := newFixture(t)
	var rows []counter
	require.NoError(t, h.Pipeline.RunTx(t.Context(), "app", func(ctx context.Context, tx ports.Tx) error {
		table.Add(tx, []counter{{"alice", 7}})
		err := tx.Flush(ctx)
		table.Read(tx, func(visible []counter) { rows = visible })
		require.Empty(t, rows, "the read is only queued")
		require.Empty(t, table.GetRows(), "the write is not committed")
		return err
	}))
	require.Equal(t, []counter{{"alice", 7}}, rows)
	require.ErrorIs(t, h.Pipeline.RunTx(t.Context(), "app", func(_ context.Context, tx ports.Tx) error {
		table.Add(tx, rows)
		return nil
	}), ports.ErrRejected)
}

// failureRecorder records failures instead of failing the test.
type failureRecorder struct {
	testing.TB
	failures []string
}

func (r *failureRecorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func TestUndeclaredReadFailsTheTest(t *testing.T) {
	recorder := &failureRecorder{TB: t}
	h, _, command := newFixture(recorder)
	command.omitsDeclaration = true
	_, commandErr := h.Pipeline.Run(t.Context(), command)
	_, queryErr := h.Pipeline.RunQuery(t.Context(), command)
	require.Error(t, commandErr)
	require.Error(t, queryErr)
	require.Len(t, recorder.failures, 2)
	require.Contains(t, recorder.failures[0], "pipelinetest_test.counter")
}
