package console

func only[T any](list []T, wanted func(T) bool) (kept []T) {
	for _, item := range list {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// picks reports whether a filter's field, which picks all if it is zero, picks a value.
func picks[T comparable](field, value T) bool { return field == *new(T) || field == value }
