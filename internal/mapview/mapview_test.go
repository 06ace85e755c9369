package mapview

import (
	"fmt"
	"strings"
	"testing"

	"github.com/git-know/git-know/depmap"
)

func TestTree(t *testing.T) {
	m := &depmap.Map{
		Edges:    []depmap.Edge{{From: "a", To: "b"}, {From: "a", To: "c"}, {From: "b", To: "c"}, {From: "c", To: "d"}},
		External: map[string][]string{"b": {"fmt"}, "d": {"os"}},
	}
	for _, test := range []struct {
		root    string
		reverse bool
		depth   int
		want    string
	}{
		{"a", false, 0, "a\n├── b\n│   └── c [expanded elsewhere]\n└── c\n    └── d\n"},
		{"a", false, 1, "a\n├── b [+1]\n└── c [+1]\n"},
		{"b", false, 1, "b\n├── c [+1]\n└── external: fmt\n"},
		{"d", false, 0, "d\n└── external: os\n"},
		{"d", true, 2, "d\n└── c\n    ├── a\n    └── b [+1]\n"},
		{"a", true, 0, "a\n└── (nothing)\n"},
	} {
		var got strings.Builder
		Walk(m, []string{test.root}, test.reverse, test.depth).Tree(func(format string, args ...any) { fmt.Fprintf(&got, format, args...) })
		if got.String() != test.want {
			t.Errorf("from %s, reverse %v, depth %d: got\n%swant\n%s", test.root, test.reverse, test.depth, &got, test.want)
		}
	}
}
