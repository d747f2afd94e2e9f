package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// accountState is one user's state, with the clock stopped at epoch.
type accountState struct{ coins, level, expiresAt, points, frozenPoints int64 }

// modelOperation is a request and its sequential specification. apply returns the expected code, and
// the expected numbers at resultPaths.
type modelOperation struct {
	send        func(u chatUser, n int64) apiResponse
	resultPaths []string
	apply       func(p *accountState, n int64) (code string, results []int64)
}

const insufficientBalanceCode = "INSUFFICIENT_BALANCE"

var modelOperations = []modelOperation{
	{func(u chatUser, n int64) apiResponse { return u.creditCoins(70 * n) }, []string{"balance"}, func(p *accountState, n int64) (string, []int64) {
		p.coins += 70 * n
		return "OK", []int64{p.coins}
	}},
	{func(u chatUser, n int64) apiResponse { return u.debitCoins(50 * n) }, []string{"balance"}, func(p *accountState, n int64) (string, []int64) {
		if p.coins < 50*n {
			return insufficientBalanceCode, nil
		}
		p.coins -= 50 * n
		return "OK", []int64{p.coins}
	}},
	{func(u chatUser, _ int64) apiResponse { return u.get("/api/v1/wallet/coins") }, []string{"balance"}, func(p *accountState, _ int64) (string, []int64) {
		return "OK", []int64{p.coins}
	}},
	{func(u chatUser, n int64) apiResponse { return u.purchaseVip(int(n)) }, []string{"coin_balance", "order.expires_at_ms"}, func(p *accountState, n int64) (string, []int64) {
		if n < p.level {
			return "DOWNGRADE_REJECTED", nil
		} else if p.coins < 100*n {
			return insufficientBalanceCode, nil
		}
		p.coins, p.level, p.expiresAt = p.coins-100*n, n, max(epoch, p.expiresAt)+30*day
		return "OK", []int64{p.coins, p.expiresAt}
	}},
	{func(u chatUser, _ int64) apiResponse { return u.getVip() }, []string{"state.paid_vip.level", "state.paid_vip.expires_at_ms"}, func(p *accountState, _ int64) (string, []int64) {
		return "OK", []int64{p.level, p.expiresAt}
	}},
	{func(u chatUser, n int64) apiResponse { return u.postPoints("grants", body{"amount": 2 * n}) }, []string{"account.balance"}, func(p *accountState, n int64) (string, []int64) {
		p.points += 2 * n
		return "OK", []int64{p.points}
	}},
	{func(u chatUser, n int64) apiResponse { return u.postPoints("holds", body{"amount": n}) }, []string{"account.frozen_balance"}, func(p *accountState, n int64) (string, []int64) {
		if p.points-p.frozenPoints < n {
			return insufficientBalanceCode, nil
		}
		p.frozenPoints += n
		return "OK", []int64{p.frozenPoints}
	}},
	{func(u chatUser, n int64) apiResponse { return u.postAssistantMessage(body{"points": n}) }, []string{"account.balance"}, func(p *accountState, n int64) (string, []int64) {
		if p.points-p.frozenPoints < n {
			return insufficientBalanceCode, nil
		}
		p.points -= n
		return "OK", []int64{p.points}
	}},
	{func(u chatUser, _ int64) apiResponse { return u.getPoints() }, []string{"balance", "frozen_balance"}, func(p *accountState, _ int64) (string, []int64) {
		return "OK", []int64{p.points, p.frozenPoints}
	}},
}

type operationInput struct {
	operationIndex int
	argument       int64
}

var sequentialModel = porcupine.Model{
	Init: func() any { return accountState{} },
	Step: func(state, input, output any) (bool, any) {
		p, request, r := state.(accountState), input.(operationInput), output.(apiResponse)
		code, results := modelOperations[request.operationIndex].apply(&p, request.argument)
		matchesField := func(path string, value int64) bool { return r.getInt(path) == value }
		return code == r.getCode() && (code != "OK" || slices.EqualFunc(modelOperations[request.operationIndex].resultPaths, results, matchesField)), p
	},
}

// Each history has eight concurrent clients of one user, four on each instance.
func TestTwoInstancesAreLinearizable(t *testing.T) {
	t.Parallel()
	p := startInstancePair(t, testenv.NewPostgresStore(t), legacyPreset)
	p.setClock(epoch)
	histories, operations, seed := testenv.SelectSize(4, 50), 0, testenv.GetSeed(t)
	for h := range histories {
		history := recordHistory(p, p[0].newChatUser(fmt.Sprint("u", h)), rand.New(rand.NewPCG(seed, uint64(h))))
		require.Equal(t, porcupine.Ok, porcupine.CheckOperationsTimeout(sequentialModel, history, time.Minute), "history %d", h)
		operations += len(history)
	}
	t.Logf("%d histories, %d operations", histories, operations)
}

func recordHistory(p instancePair, u chatUser, random *rand.Rand) []porcupine.Operation {
	const clients, operationsPerClient = 8, 25
	history, startedAt := make([]porcupine.Operation, clients*operationsPerClient), time.Now()
	for i := range history {
		history[i] = porcupine.Operation{ClientId: i / operationsPerClient, Input: operationInput{random.IntN(len(modelOperations)), 1 + random.Int64N(3)}}
	}
	var waitGroup sync.WaitGroup
	for c := range clients {
		client := u
		client.user = p.newUser(u.id, c)
		waitGroup.Go(func() {
			for i := c * operationsPerClient; i < (c+1)*operationsPerClient; i++ {
				o := &history[i]
				o.Call = int64(time.Since(startedAt))
				o.Output = modelOperations[o.Input.(operationInput).operationIndex].send(client, o.Input.(operationInput).argument)
				o.Return = int64(time.Since(startedAt))
			}
		})
	}
	waitGroup.Wait()
	return history
}
