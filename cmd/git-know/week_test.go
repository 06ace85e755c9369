package main

import (
	"io"
	"os"
	"regexp"
	"testing"

	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/dev/story"
	"github.com/git-know/git-know/internal/safefile"
)

var (
	outputBlock = regexp.MustCompile("(?s)```text\n(.*?)\n```")
	// varying matches a record's id, a commit's, a time or a span of it, and an age.
	varying = regexp.MustCompile(`\b[DXUMS][0-9a-z]{5}\b|\b[0-9a-f]{7}\b|[\d-]{10}( [\d:]{5})?( to [\d :-]+)?|just now|\d+ (min|hours|days) ago`)
)

func TestWeekPage(t *testing.T) {
	t.Parallel()
	week := story.New(scratch.New(t, t.TempDir(), program(t)), io.Discard)
	week.Monday()
	mondaysBriefing := week.Shown[len(week.Shown)-1]
	week.Tuesday()
	tuesdaysHint := week.Shown[len(week.Shown)-1]
	week.Wednesday()
	week.Thursday()
	week.Friday()

	checkOutputs(t, "../../docs/week.md", week.Shown)
	checkOutputs(t, "../../README.md", []string{mondaysBriefing, tuesdaysHint})
}

// checkOutputs compares a page's blocks of text with what was really printed. With -update it rewrites those that differ.
func checkOutputs(t *testing.T, path string, printed []string) {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if blocks := len(outputBlock.FindAll(page, -1)); blocks != len(printed) {
		t.Fatalf("%s has %d blocks of text, want %d", path, blocks, len(printed))
	}
	updated := outputBlock.ReplaceAllStringFunc(string(page), func(block string) string {
		want := "```text\n" + printed[0] + "\n```"
		printed = printed[1:]
		if varying.ReplaceAllString(block, "…") == varying.ReplaceAllString(want, "…") {
			return block
		}
		if !*rewriteDocs {
			t.Errorf("%s is out of date; run `make docs`. It should have\n%s", path, want)
		}
		return want
	})
	if *rewriteDocs {
		if err := safefile.Write(path, []byte(updated), safefile.Public); err != nil {
			t.Fatal(err)
		}
	}
}
