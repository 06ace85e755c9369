package patch

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/agent"
)

const several = `*** Begin Patch
*** Update File: a.txt
*** Move to: b.txt
@@ func f
 kept
-one
+two
+++three
 *** Add File: only context
*** End of File
*** Add File: /abs/with space.txt
+*** Delete File: only content
*** Delete File: sub/x
*** End Patch
`

func TestEachFileGetsItsOwnLines(t *testing.T) {
	wantPaths := []string{"a.txt", "b.txt", "/abs/with space.txt", "sub/x"}
	wantParts := []agent.Change{{}, {Removed: "one", Added: "two\n++three"}, {Added: "*** Delete File: only content"}, {}}
	for name, text := range map[string]string{
		"plain":              several,
		"CRLF":               strings.ReplaceAll(several, "\n", "\r\n"),
		"in a here-document": "apply_patch <<'EOF'\n" + several + "EOF\n",
		"cut short":          strings.TrimSuffix(several, "\n*** End Patch\n"),
	} {
		call := Call(text)
		if !slices.Equal(call.Paths, wantPaths) || !reflect.DeepEqual(call.Parts, wantParts) || !call.Changes() {
			t.Errorf("%s: got %+v", name, call)
		}
	}
}

func TestTheNumberOfFilesIsLimited(t *testing.T) {
	if got := len(Call(strings.Repeat("*** Add File: a\n+a\n", 2*maxFiles)).Paths); got != maxFiles {
		t.Errorf("got %d files", got)
	}
}

func FuzzCall(f *testing.F) {
	f.Add(several)
	f.Add("+no header\n*** Add File: \n")
	f.Fuzz(func(t *testing.T, text string) {
		call := Call(text)
		if len(call.Paths) != len(call.Parts) || slices.Contains(call.Paths, "") {
			t.Errorf("got %+v", call)
		}
	})
}
