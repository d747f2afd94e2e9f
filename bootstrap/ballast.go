package bootstrap

import "runtime"

// ballastBytes raises the garbage collector's heap target. The live heap is only a few megabytes, so without it
// the collector runs dozens of times a second under load. A higher GOGC would do the same, but would also multiply
// a large heap.
const ballastBytes = 32 << 20

// allocateBallast retains a block that is never written, and so is never resident, until release is called.
func allocateBallast() (release func()) {
	ballast := make([]byte, ballastBytes)
	return func() { runtime.KeepAlive(ballast) }
}
