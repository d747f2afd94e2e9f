package httpapi

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"perkwallet/domain"
)

// The concurrency and memory limits of an instance. Above either it sheds load with an immediate 503, so its
// memory is bounded under any traffic. Each app and user has a quota of both (sharedBudget).
const (
	maxInFlightRequests = 2048
	memoryBudgetBytes   = 128 << 20

	// maxUnmeteredBodyBytes is not counted against the budget. The limit on connections bounds those.
	maxUnmeteredBodyBytes = 4 << 10
	// A body is copied several times while it is decoded and stored, and each JSON value becomes a Go value. These are
	// the estimated bytes of memory per body byte and per value.
	costOfByte  = 6
	costOfValue = 128
	// costOfBufferedByte is the cost of a byte that is only buffered: in a body that is still arriving,
	// or in a reply that is being sent.
	costOfBufferedByte = 3
	// maxBodyCost caps a body's cost, so that an otherwise idle instance accepts the largest body.
	maxBodyCost = memoryBudgetBytes / 2
)

var errOverloaded = domain.ErrUnavailable.WithMessagef("the instance is at its limit of concurrent requests or request memory: retry the same request")

type capacity struct {
	requests, memory *sharedBudget
	lists            *listLimiter
}

func newCapacity() capacity {
	return capacity{
		requests: newSharedBudget(maxInFlightRequests), memory: newSharedBudget(memoryBudgetBytes), lists: &listLimiter{byUser: map[listKey]*listSemaphore{}},
	}
}

// meteredBody is charged for its buffer as bytes arrive, and for decoding only once it is complete, so
// a stalled upload holds little more than it has sent.
type meteredBody struct {
	io.ReadCloser
	memory        *sharedBudget
	owner         budgetOwner
	contentLength int64

	byteCount, valueCount, acquiredBytes int64
}

func (b *meteredBody) Read(target []byte) (int, error) {
	n, err := b.ReadCloser.Read(target)
	b.byteCount += int64(n)
	b.valueCount += int64(bytes.Count(target[:n], []byte(",")))
	cost := costOfBufferedByte * b.byteCount
	if errors.Is(err, io.EOF) || b.byteCount == b.contentLength {
		cost = costOfByte*b.byteCount + costOfValue*b.valueCount
	}
	if increase := min(cost, maxBodyCost) - b.acquiredBytes; increase > 0 {
		if !b.memory.tryAcquire(b.owner, increase) {
			return 0, errOverloaded
		}
		b.acquiredBytes += increase
	}
	return n, err
}

// meterBody counts a large request's body against the budget until release is called.
func (c capacity) meterBody(state *requestState) (release func()) {
	request := state.gin.Request
	if request.ContentLength >= 0 && request.ContentLength <= maxUnmeteredBodyBytes {
		return func() {}
	}
	body := &meteredBody{ReadCloser: request.Body, memory: c.memory, owner: getBudgetOwner(state.caller), contentLength: request.ContentLength}
	request.Body = body
	return func() { c.memory.release(body.owner, body.acquiredBytes) }
}

// meterReply counts a large reply to a read against the budget until release is called, since a slow
// client can make it wait. The reply to a write is no larger than its body, and must not be lost.
func (c capacity) meterReply(state *requestState, size int) (release func(), err error) {
	if size <= maxPooledBufferBytes || state.gin.Request.Method != http.MethodGet {
		return func() {}, nil
	}
	cost := min(int64(costOfBufferedByte*size), maxBodyCost)
	owner := getBudgetOwner(state.caller)
	if !c.memory.tryAcquire(owner, cost) {
		return nil, errOverloaded
	}
	return func() { c.memory.release(owner, cost) }, nil
}
