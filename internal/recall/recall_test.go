package recall

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/text"
)

// A fixture is a memory whose records are known by their keys.
type fixture struct {
	*Recall
	*scratch.World
	t   *testing.T
	ids map[string]gitstore.ID
}

func newFixture(t *testing.T, records ...gitstore.Record) fixture {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	w.Write(".git/know/enabled", "")
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	m, err := memory.Open(t.Context(), repo, memory.Actor{Origin: gitstore.Person})
	w.Check(err)
	t.Cleanup(func() { w.Check(m.Close()) })
	f := fixture{New(m), w, t, map[string]gitstore.ID{}}
	f.add(records...)
	return f
}

func (f fixture) add(records ...gitstore.Record) {
	f.Check(f.m.Write(f.t.Context(), func(d *memory.Draft) error {
		for _, r := range records {
			r, err := d.Add(r, true)
			if err != nil {
				return err
			}
			f.ids[r.Key] = r.ID
		}
		return nil
	}))
}

func (f fixture) keys(entries []index.Entry, err error) string {
	f.Check(err)
	var keys []string
	for _, e := range entries {
		keys = append(keys, e.Key)
	}
	return strings.Join(keys, " ")
}

func decision(key, words string, files ...string) gitstore.Record {
	return gitstore.Record{Kind: gitstore.Decision, Key: key, Text: words, Files: files, Global: true}
}

func TestAboutFilesPutsTheClosestAnchorFirst(t *testing.T) {
	f := newFixture(t,
		decision("directory", "One", "api/v2"), decision("file", "Two", "api/v2/list.go"),
		decision("top", "Three", "api"), decision("beside", "Four", "api/v2/get.go"),
	)
	if got := f.keys(f.AboutFiles(t.Context(), []string{"api/v2/list.go"})); got != "file directory top" {
		t.Errorf("got %q", got)
	}
}

func TestNamedBy(t *testing.T) {
	f := newFixture(t,
		decision("redis", "Sessions for the admin console and the public shop live in Redis"),
		decision("paging", "Page invoices by key", "api/list.go"),
		decision("rounding", "Round invoices"),
		decision("retries", "Workers give up on a job when retry_count passes the tenant's ceiling"),
		decision("known", "Queue mail in Kafka"),
	)
	known := func(id gitstore.ID) bool { return id == f.ids["known"] }
	for prompt, want := range map[string]string{
		"should we drop redis?":               "redis",
		"why is retry_count so high":          "retries",
		"tidy api/list.go":                    "paging",
		"paging of invoices is slow":          "paging rounding",
		"rounding in api/list.go":             "paging rounding",
		"restyle the console":                 "",
		"fix the error and run the tests, ok": "",
		"move off Kafka":                      "",
	} {
		if got := f.keys(f.NamedBy(t.Context(), prompt, known)); got != want {
			t.Errorf("%q names %q, want %q", prompt, got, want)
		}
	}
}

func TestNoWayOfAskingGivesForgottenText(t *testing.T) {
	ctx := t.Context()
	f := newFixture(t, decision("slip", "Name it walrus", "a.go"), decision("old", "Page by offset"), decision("live", "Dates are UTC"))
	detail, err := json.Marshal(EntryDetail{Quotes: []gitstore.ID{f.ids["slip"], f.ids["old"], f.ids["live"]}})
	f.Check(err)
	item := func(key, words string) string { return "\n- " + Quote(f.ids[key], words) }
	entry := "Export work" + item("slip", "Name it walrus") + item("old", "Page by offset") + item("live", "Dates are UTC")
	replacement := decision("new", "Page by key")
	replacement.Replaces = []gitstore.ID{f.ids["old"]}
	f.add(replacement, gitstore.Record{Kind: gitstore.LogEntry, Key: "daily/2026-03-14", Text: entry, Detail: detail})
	_, err = f.m.Forget(ctx, []string{string(f.ids["slip"])})
	f.Check(err)

	want := "Export work" + item("old", "Page by offset (since replaced)") + item("live", "Dates are UTC")
	for name, ask := range map[string]func() ([]index.Entry, error){
		"List":   func() ([]index.Entry, error) { return f.List(ctx, Filter{Ended: true}) },
		"Search": func() ([]index.Entry, error) { return f.search(Question{Text: "export"}).Entries(), nil },
		"Record": func() ([]index.Entry, error) {
			slip, err := f.Record(ctx, string(f.ids["slip"]))
			f.Check(err)
			log, err := f.Record(ctx, string(f.ids["daily/2026-03-14"]))
			return []index.Entry{slip, log}, err
		},
	} {
		found, err := ask()
		f.Check(err)
		leaks := slices.ContainsFunc(found, func(e index.Entry) bool { return strings.Contains(e.Text, "walrus") || e.Files != nil })
		if leaks || !slices.ContainsFunc(found, func(e index.Entry) bool { return e.Text == want }) {
			t.Errorf("%s gives %+v", name, found)
		}
	}
	for question, want := range map[string]string{"walrus": "", "walrus tusks": "", "dates": "live"} {
		if got := f.found(Question{Text: question}); got != want {
			t.Errorf("%q finds %q, want %q", question, got, want)
		}
	}
}

func TestTitleNamed(t *testing.T) {
	for _, c := range []struct {
		prompt, title string
		want          int
	}{
		{"how does paging by key work in the export of invoices", "Key paging", 2},
		{"explain paging", "Paging", 1},
		{"rename the button, fix paging, bump the version", "Paging", 0},
		{"rotate the signing keys", "Rotating signing keys safely", 3},
		{"rotate the keys", "Rotating signing keys safely", 0},
	} {
		if got := TitleNamed(text.TermsOf(c.prompt), c.title); got != c.want {
			t.Errorf("%q and %q: got %d, want %d", c.prompt, c.title, got, c.want)
		}
	}
}

func TestAWordOfEveryLogEntryTellsLittle(t *testing.T) {
	task := TaskOf("export Ledgerly invoices").Among(strings.Split(strings.Repeat("Ledgerly builds.,", 6)+"Invoices", ","))
	if task.IsSubjectOf("Ledgerly has invoices") || !task.IsSubjectOf("Invoices are exported") {
		t.Errorf("the rare words are %v", task.rare)
	}
}

func TestWhatBearsOnATask(t *testing.T) {
	const short = "page the invoice export"
	const long = "The redactor eats hashes in transcripts. Add an allowlist, keep the public API, and don't push until I've reviewed."
	for _, c := range []struct {
		task, title, body string
		article, line     bool
	}{
		{short, "Paging", "Nothing else", true, false},
		{short, "Money", "Invoices are exported in cents", true, true},
		{short, "Money", "Invoices are in cents", false, false},
		{"review the changes in this branch", "Locks", "The review of the branch is done", false, false},
		{short, "Invoice numbers", "They have no gaps", false, false},
		{"speed up the commit hook for long sessions", "Debugging", "The commit hook logs a line", false, false},
		{long, "API", "Pushed. After the review I added a note.", false, false},
		{long, "Secrets", "The redactor eats no hashes on its allowlist in a transcript", true, true},
		{"fix the tests and update the code", "Tests", "I fixed the tests and updated the code", false, false},
	} {
		task := TaskOf(c.task)
		if task.IsCoveredBy([]string{c.title}, c.title, c.body) != c.article || task.IsSubjectOf(c.body) != c.line {
			t.Errorf("%+v does not hold", c)
		}
	}
}

func TestExcerptIsAroundTheMatch(t *testing.T) {
	got := Excerpt(strings.Repeat("one ", 50)+"optimized\n"+strings.Repeat("two ", 50), "optimise", 60)
	if want := "…one one one one one one one one optimized two two two two…"; got != want {
		t.Errorf("got %q", got)
	}
}
