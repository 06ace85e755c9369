package plain

import "strings"

var position = Pattern(`^(.+?)(?::\d+(?:[-,:]\d+)?:?|#L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?)$`)

// WithoutPosition returns a path without the lines that compilers, editors and
// links to code put after it: a.go:3, a.go:3-9, a.go:3:7, a.go#L3 or a.go#L3-L9.
func WithoutPosition(path string) string {
	if !strings.ContainsAny(path, ":#") { // which spares a hook the pattern
		return path
	}
	return position().ReplaceAllString(path, "$1")
}
