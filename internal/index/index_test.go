package index

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
)

var start = time.Date(2026, 3, 14, 12, 0, 0, 0, time.UTC)

// A fixture is an index whose records are a minute apart, and are known by their keys.
type fixture struct {
	*Index
	t     *testing.T
	store *gitstore.Store
	ids   map[string]gitstore.ID
}

func newFixture(t *testing.T) fixture {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	ix, err := Empty(t.Context())
	w.Check(err)
	t.Cleanup(func() { w.Check(ix.Close()) })
	return fixture{ix, t, repo.Private(), map[string]gitstore.ID{}}
}

func (f fixture) add(key string, r gitstore.Record) {
	f.t.Helper()
	r.Key = key
	r.Time = start.Add(time.Duration(len(f.ids)) * time.Minute)
	r.Author = gitstore.Author{Name: "Dev", Email: "dev@example.com"}
	r.Origin = gitstore.Person
	r, err := f.store.Seal(r)
	if err == nil {
		err = f.update(f.t.Context(), func(l *loader) error { return l.insert(r, true) })
	}
	if err != nil {
		f.t.Fatal(err)
	}
	f.ids[key] = r.ID
}

func (f fixture) check(name string, q Query, want string) {
	f.t.Helper()
	found, err := f.Find(f.t.Context(), q)
	var keys []string
	for _, e := range found {
		keys = append(keys, e.Key)
	}
	if err != nil || !slices.Equal(keys, strings.Fields(want)) {
		f.t.Errorf("%s: got %v, %v; want %s", name, keys, err, want)
	}
}

func TestFindByCondition(t *testing.T) {
	f := newFixture(t)
	f.add("old", gitstore.Record{Kind: gitstore.Decision, Text: "Page by offset", Files: []string{"api/list.go"}})
	f.add("new", gitstore.Record{Kind: gitstore.Decision, Text: "Page by key", Files: []string{"api/list.go"},
		Replaces: []gitstore.ID{f.ids["old"]}})
	f.add("lesson", gitstore.Record{Kind: gitstore.Lesson, Text: "Tests need UTC", Inferred: true, Files: []string{"api-docs"}, Session: "s1"})
	f.add("gone", gitstore.Record{Kind: gitstore.Lesson, Text: "A slip"})
	f.add("blank", gitstore.Record{Kind: gitstore.Lesson, Replaces: []gitstore.ID{f.ids["gone"]}})
	f.add("away", gitstore.Record{Kind: gitstore.Decision, Text: "Try Mongo"})
	if err := f.Settle(t.Context(), map[gitstore.ID]Standing{f.ids["away"]: Elsewhere}, nil, Settled{}); err != nil {
		t.Fatal(err)
	}
	f.check("live and in force", Query{}, "lesson new")
	f.check("anywhere", Query{Anywhere: true}, "away lesson new")
	f.check("ended", Query{Ended: true, Limit: 3}, "away blank gone")
	f.check("replaced", Query{Ended: true, Replaced: true}, "gone old")
	f.check("blank", Query{Ended: true, Blank: true}, "blank")
	f.check("inferred", Query{Inferred: true}, "lesson")
	f.check("kind", Query{Kinds: []gitstore.Kind{gitstore.Decision}}, "new")
	f.check("session", Query{Session: "s1"}, "lesson")
	f.check("file", Query{Files: []string{"api/list.go"}}, "new")
	f.check("directory", Query{Under: "api"}, "new")
	f.check("time", Query{After: start.Add(time.Minute)}, "lesson")
	f.check("no ids", Query{IDs: []gitstore.ID{}}, "")
	f.Index = f.Without([]gitstore.ID{f.ids["new"]})
	f.check("before its replacement", Query{}, "lesson old")
}

func TestFindByWords(t *testing.T) {
	f := newFixture(t)
	// The best match is neither the oldest nor the newest.
	for _, r := range [][2]string{
		{"aside", "The nightly export reads each invoice, totals its lines, and skips the cache when a customer has none"},
		{"best", "Cache the cached totals"},
		{"fair", "Caching invoices broke the staging report"},
		{"british", "Optimise the colour picker"},
		{"cafe", "Le café est fermé"},
		{"japanese", "金額は整数で持つ"},
		{"other", "Dates are UTC"},
	} {
		f.add(r[0], gitstore.Record{Kind: gitstore.Lesson, Text: r[1]})
	}
	f.check("best first", Query{AllWords: []string{"caches"}}, "best fair aside")
	f.check("a limit keeps the best", Query{AnyWords: []string{"cache"}, Limit: 1}, "best")
	f.check("all words", Query{AllWords: []string{"cache", "invoice"}}, "fair aside")
	f.check("any word, the rarest first", Query{AnyWords: []string{"invoice", "utc"}}, "other fair aside")
	f.check("spelling", Query{AllWords: []string{"optimization", "color"}}, "british")
	f.check("a prefix", Query{AllWords: []string{"pick"}}, "british")
	f.check("too short for a prefix", Query{AllWords: []string{"pic"}}, "")
	f.check("accents", Query{AllWords: []string{"cafe"}}, "cafe")
	f.check("no spaces", Query{AllWords: []string{"整数"}}, "japanese")
	f.check("the table's own syntax", Query{AllWords: []string{`"staging*`}}, "fair")
}
