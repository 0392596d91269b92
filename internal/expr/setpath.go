package expr

// SetPath puts a value into an object under a path of names, making the objects on the way.
// An empty path changes nothing.
func SetPath(object map[string]any, path []string, value any) {
	for i, name := range path {
		inner, isObject := object[name].(map[string]any)
		switch {
		case i == len(path)-1:
			object[name] = value
		case !isObject:
			inner = map[string]any{}
			object[name] = inner
		}
		object = inner
	}
}
