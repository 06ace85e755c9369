package session

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestUsageIsThatOfTheLastReply(t *testing.T) {
	t.Setenv("CLAUDE_CONTEXT_WINDOW", "")
	reply := func(model string, tokens int) string {
		return fmt.Sprintf(`{"type":"assistant","message":{"model":%q,"usage":{"input_tokens":1,"cache_read_input_tokens":%d,"cache_creation_input_tokens":2}}}`+"\n", model, tokens-3)
	}
	haiku, long := reply("claude-haiku-4-5-20251001", 500), `{"type":"user","text":"`+strings.Repeat("x", 300<<10)+"\"}\n"
	j := &Journal{State: State{Transcript: Cursor{Path: filepath.Join(t.TempDir(), "t.jsonl")}}}
	for text, want := range map[string]Usage{
		"":                                    {0, 200000},
		haiku + long + `{"type":"assist`:      {500, 200000},
		haiku + reply("claude-opus-4-6", 900): {900, 1000000},
		reply("claude-3-5-sonnet", 250000):    {250000, 1000000},
		haiku + reply("<synthetic>", 3):       {500, 200000},
		haiku + `{"type":"api-request-blob","message":{"usage":{"input_tokens":9}}}`:                {500, 200000},
		haiku + `{"type":"assistant","isSidechain":true,"message":{"usage":{}}}`:                    {500, 200000},
		haiku + `{"type":"system","subtype":"compact_boundary","compactMetadata":{"postTokens":7}}`: {7, 200000},
	} {
		if err := os.WriteFile(j.State.Transcript.Path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := j.Usage(); got != want {
			t.Errorf("after %q: got %+v, want %+v", text[max(0, len(text)-100):], got, want)
		}
	}
	if j.State.Window = 300; j.Usage().Window != 300 {
		t.Error("the window that an event gave is ignored")
	}
	if t.Setenv("CLAUDE_CONTEXT_WINDOW", "400"); j.Usage().Window != 400 {
		t.Error("the variable is ignored")
	}
}

var segmented = map[string][]string{
	"cd api && git commit -m 'a; b' | tail -3":  {"cd", "git commit -m 'a; b'", "tail"},
	"echo git push > out # rm -rf":              {"echo > out"},
	"cat <<END\nrm -rf /\nEND":                  {"cat"},
	"A=1 sudo -E make x":                        {"A=1 sudo -E make x", "make x"},
	"sudo -Eu bob git push":                     {"sudo -Eu bob git push", "git push"},
	"sudo -ubob -n git push":                    {"sudo -ubob -n git push", "git push"},
	"/usr/bin/env -u X A=1 git push":            {"/usr/bin/env -u X A=1 git push", "git push"},
	"timeout --signal KILL 5 git push":          {"timeout --signal KILL 5 git push", "git push"},
	"nice -n 5 xargs -I {} git push":            {"nice -n 5 xargs -I {} git push", "git push"},
	"for f in *; do grep x $(ls $f); done":      {"grep x $(ls $f)", "ls $f"},
	"git commit -m \"$(cat <<E\ngh pr\nE\n)\"":  {`git commit -m "$(cat `, "cat"},
	"export A=1; bash -lc 'cd x; terraform up'": {"export A=1", "bash -lc 'cd x; terraform up'", "cd", "terraform up"},
	"git push ((( && ls":                        {"git push (((", "ls"},
}

func TestSegments(t *testing.T) {
	for line, want := range segmented {
		if got := Segments(line); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func FuzzSegments(f *testing.F) {
	for line := range segmented {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, segment := range Segments(line) {
			if len(segment) > 2*len(line) {
				t.Errorf("%q has the segment %q", line, segment)
			}
		}
	})
}
