package pipelinetest

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/golang/mock/gomock"

	"perkwallet/ports"
)

// Stub makes implementation serve every call of a mock's method, and replaces the method's previous stub.
// method is the recorder's method value, and implementation has the port method's signature:
//
//	h.Stub(store.EXPECT().SaveAccounts, accounts.Save)
//
// Stubs are identified by mock type and method, so use one mock of each type.
func (h *Harness) Stub(method, implementation any) {
	h.RemoveStub(method)
	recorder := reflect.ValueOf(method)
	matchers := make([]reflect.Value, recorder.Type().NumIn())
	for i := range matchers {
		matchers[i] = reflect.ValueOf(gomock.Any())
	}
	h.stubs[recorder.Pointer()] = recorder.Call(matchers)[0].Interface().(*gomock.Call).DoAndReturn(implementation).AnyTimes()
}

// RemoveStub removes a method's stub, which would otherwise take precedence over the test's own EXPECT.
func (h *Harness) RemoveStub(method any) {
	if call := h.stubs[reflect.ValueOf(method).Pointer()]; call != nil {
		call.Times(0)
	}
}

// FailStatement stubs a store method whose first parameter is a ports.Batch, so that the Flush or Commit
// that sends its statement returns err.
func (h *Harness) FailStatement(method any, err error) {
	parameters := make([]reflect.Type, reflect.TypeOf(method).NumIn())
	for i := range parameters {
		parameters[i] = reflect.TypeFor[any]()
	}
	h.Stub(method, reflect.MakeFunc(reflect.FuncOf(parameters, nil, false), func(arguments []reflect.Value) []reflect.Value {
		unwrapTransaction(arguments[0].Interface().(ports.Batch)).err = err
		return nil
	}).Interface())
}

// panicReporter panics on an unexpected call. testing.T.Fatalf would stop the pipeline's worker goroutine
// instead of the test's, and the test would block until its timeout.
type panicReporter struct{ testing.TB }

func (r panicReporter) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	panic(fmt.Sprintf(format, args...))
}
