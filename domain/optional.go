package domain

// PointerOrNil returns a pointer to value, or nil for the zero value, which is then stored as NULL.
func PointerOrNil[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// ValueOrZero returns what pointer points to, or the zero value for nil.
func ValueOrZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
