package session

import (
	"slices"
	"testing"
)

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
