package trace

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/turn"
)

func TestWhoIsCreditedWithALine(t *testing.T) {
	committed := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	previous := committed.Add(-5 * time.Hour) // the file's commit before that
	// edit is made some hours before the commit. A bar ends a line.
	edit := func(session string, hours time.Duration, added string) *act {
		step := turn.Step{Time: committed.Add(-hours * time.Hour), Edit: turn.NewEdit("a.go", "", strings.ReplaceAll(added, "|", "\n"))}
		return &act{Step: step, record: &index.Entry{Record: gitstore.Record{Session: session}}, tree: "/" + session}
	}
	overwrite := edit("a", 1, "package p|one()")
	overwrite.afterReading = true
	var long string
	for i := range 210 {
		long += fmt.Sprintf("call%d()|", i)
	}

	for name, c := range map[string]struct {
		file string
		line int
		acts []*act
		tree string
		want string
	}{
		"an edit":                 {"package p|x := one()", 2, []*act{edit("a", 1, "x:=one()")}, "", "a edit"},
		"a person's line":         {"package p|one()|mine()", 3, []*act{edit("a", 1, "one()")}, "", ""},
		"an edit after it":        {"package p|one()", 2, []*act{edit("a", -1, "one()")}, "", ""},
		"an edit long before":     {"package p|one()", 2, []*act{edit("a", 1000, "one()")}, "", "a text"},
		"the later of two":        {"package p|one()", 2, []*act{edit("a", 2, "one()"), edit("b", 1, "one()")}, "", "b text"},
		"the committing tree's":   {"package p|one()", 2, []*act{edit("a", 2, "one()"), edit("b", 1, "one()")}, "/a", "a edit"},
		"not a later whole file":  {"package p|one()", 2, []*act{edit("a", 2, "one()"), edit("b", 1, "package p|one()")}, "", "a text"},
		"an overwritten file":     {"package p|one()", 2, []*act{overwrite}, "", "a rewrite"},
		"a brace":                 {"package p|func one() {|}", 3, []*act{edit("a", 1, "func one() {|}")}, "", "a neighbours"},
		"its repeated line":       {"one()|return nil|mine()|return nil", 2, []*act{edit("a", 1, "one()|return nil")}, "", "a neighbours"},
		"a person's repeated one": {"one()|return nil|mine()|return nil", 4, []*act{edit("a", 1, "one()|return nil")}, "", ""},
		"an edit without lines":   {"one()", 1, []*act{edit("a", 1, "")}, "", "a time"},
		"one that was committed":  {"one()", 1, []*act{edit("a", 6, "")}, "", ""},
		"two of them":             {"one()", 1, []*act{edit("a", 2, ""), edit("b", 1, "")}, "", ""},
		"a deletion":              {"one()|mine()", 2, []*act{edit("a", 2, "one()"), edit("a", 1, "")}, "", ""},
		"the end of a long edit":  {long, 205, []*act{edit("a", 1, long)}, "", "a time"},
		"a line put into that":    {"mine()|" + long, 1, []*act{edit("a", 1, long)}, "", ""},
	} {
		f := newFile("a.go", strings.Split(c.file, "|"))
		for i := range f.lines {
			f.lines[i].setCommit("c", committed)
			f.lines[i].asked = true
		}
		f.claimByEdits(c.acts, map[string]string{"c": c.tree})
		if len(f.openLines("c")) > 0 {
			f.claimByTime("c", previous, c.acts)
		}
		got := ""
		if claim := f.lines[c.line-1].claim; claim != nil {
			got = claim.record.Session + " " + string(claim.evidence)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
