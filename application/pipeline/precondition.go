package pipeline

// Precondition checks the stored value that an edit is about to replace. It runs under the app's
// exclusive lock, so it must not block. An error cancels the edit.
type Precondition[T any] = func(stored T) error

// AcceptAny is the Precondition of an unconditional edit.
func AcceptAny[T any](T) error { return nil }
