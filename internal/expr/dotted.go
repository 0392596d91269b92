package expr

import "strings"

// AtDotted is At for a path that is written with dots, such as "data.code".
func AtDotted(value any, path string) any {
	for name := range strings.SplitSeq(path, ".") {
		value = At(value, name)
	}
	return value
}
