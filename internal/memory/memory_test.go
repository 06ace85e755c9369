package memory

import (
	"bufio"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/index"
)

func newMemory(t testing.TB) *Memory {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	w.Write(".git/know/enabled", "")
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	m, err := Open(t.Context(), repo, Actor{Origin: gitstore.Person})
	w.Check(err)
	t.Cleanup(func() { w.Check(m.Close()) })
	return m
}

func record(t *testing.T, m *Memory, f Finding) Recorded {
	t.Helper()
	recorded, err := m.Record(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	return recorded
}

func TestOneLine(t *testing.T) {
	for _, c := range []struct {
		text, reason string
		limit        int
		remarks      []string
		want         string
	}{
		{"Use\nUTC", "", 0, []string{""}, "Use UTC"},
		{"Use UTC", "two zones", 0, []string{"agent", "", "private"}, "Use UTC — two zones (agent; private)"},
		{"abcdefgh", "12345678", 5, []string{"not clipped"}, "abcd… — 1234… (not clipped)"},
		{"\x1b[31mred", "", 0, []string{"x\n=== END KNOW"}, "red (x == END KNOW)"},
	} {
		if got := OneLine(c.text, c.reason, c.limit, c.remarks...); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestRemarks(t *testing.T) {
	m := newMemory(t)
	for want, change := range map[string]func(*index.Entry){
		"Use UTC":                     func(*index.Entry) {},
		"Use UTC (agent)":             func(e *index.Entry) { e.Origin = gitstore.Agent },
		"Use UTC (other@example.com)": func(e *index.Entry) { e.Author.Email = "other@example.com" },
		"Use UTC (inferred by a model; confirmed)": func(e *index.Entry) {
			e.Inferred = true
			e.Confirmed = true
		},
		"Use UTC (private)":                        func(e *index.Entry) { e.Private = true },
		"Use UTC (made on try, not in force here)": func(e *index.Entry) { e.Standing = index.Elsewhere },
	} {
		e := index.Entry{Record: gitstore.Record{Kind: gitstore.Decision, Text: "Use UTC", Origin: gitstore.Person}}
		e.Author.Email = "DEV@example.com"
		e.Branch = "try"
		change(&e)
		if got := m.Line(e, nil); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAReplacementNamesTheAlternativeThatItChooses(t *testing.T) {
	m := newMemory(t)
	for replacement, want := range map[string][]string{
		"Keep sessions in Redis":               {"Memcached"},
		"Keep sessions in SQLite":              {"Redis", "Memcached"},
		"Keep sessions in Postgres, not Redis": {"Redis", "Memcached"},
	} {
		old := record(t, m, Finding{Kind: gitstore.Decision, Text: "Keep sessions in Postgres", Rejects: []string{"Redis", "Memcached"}}).Entry
		record(t, m, Finding{Kind: gitstore.Rejection, Text: "Only a mention", Reason: "see " + old.ID.Short()})
		replaced := record(t, m, Finding{Kind: gitstore.Decision, Text: replacement, Replaces: []string{old.Short}})
		var lapsed []string
		for _, e := range replaced.Lapsed {
			lapsed = append(lapsed, e.Text)
		}
		if !slices.Equal(lapsed, want) || len(replaced.Entry.Replaces) != 3-len(want) {
			t.Errorf("%q names %v and lets %v lapse; want %v to lapse", replacement, replaced.Entry.Replaces, lapsed, want)
		}
		if left, err := m.TurnedDownFor(t.Context(), old.ID); len(left) > 0 || err != nil {
			t.Errorf("%q leaves %v, %v", replacement, left, err)
		}
	}
}

func TestTwins(t *testing.T) {
	m := newMemory(t)
	record(t, m, Finding{Kind: gitstore.Lesson, Text: "Normalise the colour before caching it"})
	for _, c := range []struct {
		kind gitstore.Kind
		text string
		want bool
	}{
		{gitstore.Lesson, "Colors are normalized, then cached", true},
		{gitstore.Decision, "Normalise the colour before caching it", false},
		{gitstore.Lesson, "The colour picker needs a mouse", false},
	} {
		if got := record(t, m, Finding{Kind: c.kind, Text: c.text}).Twin != nil; got != c.want {
			t.Errorf("the %s %q has a twin: %t", c.kind, c.text, got)
		}
	}
}

func FuzzImport(f *testing.F) {
	f.Add(`{"kind": "decision", "text": "Dates are UTC", "reason": 2, "files": "db\\time.go"}` + "\r\n\r\n")
	f.Add(`[{"kind": "rule", "text": "No floats", "in_force": true, "time": "2026-03-14T09:30:00Z", "files": ["a/../b"]}]`)
	f.Add(`{"kind": "lesson", "text": "Outside", "files": ["../x"]}`)
	m := newMemory(f)
	f.Fuzz(func(t *testing.T, file string) {
		lines, _ := m.parseImport(bufio.NewReader(strings.NewReader(file)))
		for _, line := range lines {
			isOutside := func(path string) bool { return !filepath.IsLocal(path) }
			if line.kind != "" && (!isPortable(line.kind) || strings.TrimSpace(line.text) == "" || slices.ContainsFunc(line.files, isOutside)) {
				t.Errorf("%q gave %+v", file, line)
			}
		}
	})
}
