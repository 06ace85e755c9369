package ways

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/git-know/git-know/internal/safefile"
)

const cleanWay = `---
description: Changing the schema
vocabulary: table column
pattern: \bddl\b|# "x": y
scope: agent, subagent
refire: 0.4
gate: true
commands: ^psql
when:
  file_exists: Makefile
---
# Schema

Text.
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	s := newSite(t)
	read := func(text string) (Way, string) {
		t.Helper()
		s.Write(s.file("db"), text)
		c, problems := s.load()
		if c.Way("db") == nil || len(problems) > 0 {
			t.Fatalf("%q: %+v", text, problems)
		}
		body, err := c.Way("db").Body()
		s.Check(err)
		return *c.Way("db"), body
	}
	want, wantBody := read(cleanWay)
	if want.Pattern.Source != `\bddl\b|# "x": y` || want.Scope != Agent|Subagent || want.OnlyWith != "Makefile" || want.Title != "Schema" || wantBody != "# Schema\n\nText." {
		t.Fatalf("got %+v, %q", want, wantBody)
	}
	wide := []byte("\xff\xfe")
	for _, unit := range utf16.Encode([]rune(cleanWay)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	variants := []string{string(wide), "\ufeff" + cleanWay, "\n" + cleanWay, strings.TrimSpace(cleanWay)}
	for _, change := range [][2]string{
		{"\n", "\r\n"}, {"---\n", "--- \n"}, {"\n  file", "\n\tfile"}, {"refire: 0.4", "refire:\trare # seldom"}, {"0.4", `"0.4"`}, {"0.4", "40%"},
		{"agent, subagent", "[agent, 'subagent']"}, {" agent, subagent", "\n- agent\n- Subagent"}, {"gate: true", "gate: Yes\nfiles:\n# comment\n"},
		{"table column", "[table, column]"}, {"table column", ">\n  table\n  column"}, {"Changing the schema", `"Changing the schema"`},
		{"Changing the schema", ">-\n  Changing the\n  schema"}, {"\n  file_exists: Makefile", " {file_exists: Makefile}"},
	} {
		variants = append(variants, strings.ReplaceAll(cleanWay, change[0], change[1]))
	}
	for _, text := range variants {
		if got, body := read(text); got != want || body != wantBody {
			t.Errorf("%q: got %+v, %q", text, got, body)
		}
	}
}

func TestProblemsNameTheirLine(t *testing.T) {
	s := newSite(t)
	for text, want := range map[string]string{
		"---\npattern: a\nText":                           "error front-matter 1",
		"---\nrefire: 1\nfiles: (\n---\nText":             "error regex 3",
		"---\nrefire: 1\nfiles:\n  - a\n---\nText":        "error regex 3",
		"---\nrefire: 1\nfiles: a\nwhen: main\n---\nText": "error when 4",
		"---\npattern: a\n---\ncaf\xe9":                   "error unreadable 4",
		strings.Repeat("-", maxFileBytes+1):               "error unreadable 1",
		"# No front matter":                               "warning front-matter 1",
		"---\nrefire: 1\npattern: 'a'\n---\nText":         "warning regex 3",
		"---\npattern: a\nrefire: often\n---\nText":       "warning refire 3",
		"---\nrefire: 1\npattern: a\nfile: b\n---\nText":  "warning unknown-key 4",
		"---\nrefire: 1\ndescription: a\n---\nText":       "warning no-trigger 1",
		"---\nrefire: 1\ntrigger: file-exists\n---\nText": "warning trigger 3",
		"---\nrefire: 1\nfiles: a\nmacro: append\n---\nT": "warning macro 4",
	} {
		s.Write(s.file("db"), text)
		c, problems := s.load()
		if len(problems) != 1 || fmt.Sprint(problems[0].Severity, " ", problems[0].Check, " ", problems[0].Line) != want || problems[0].File != s.file("db") {
			t.Errorf("%.60q: got %+v, want %s", text, problems, want)
		} else if problems[0].Severity == Error && c.Way("db") != nil {
			t.Errorf("%.60q is not skipped", text)
		}
	}
}

func TestCadences(t *testing.T) {
	s := newSite(t)
	s.Write(".claude/ways.yaml", "refire_presets:\n\tglacial: 2\n")
	for fields, want := range map[string]int{
		"":                            30000,
		"refire: glacial":             400000,
		"refire: unheard-of":          30000,
		"refire: 0":                   1,
		"redisclose: 25":              50000,
		"redisclose: 25\nrefire: 0.1": 20000,
		"refire: 0.1\nredisclose: 25": 20000,
		"curve:\n  type: Flat\n  suppression: 700":       700,
		"curve:\n  type: Exponential\n  half_life: 9000": 9000,
		"curve:\n  type: ActionPotential":                30000,
	} {
		s.way("db", "pattern: a\n"+fields)
		if c, _ := s.load(); c.Way("db").Wait(200000, 1, 2) != want || c.Way("db").Wait(200000, 3, 2) != 4*want {
			t.Errorf("%q: got %d, want %d", fields, c.Way("db").Wait(200000, 1, 2), want)
		}
	}
}

func TestLinksAndLegacyNames(t *testing.T) {
	s := newSite(t)
	s.way("real", "pattern: a")
	s.Write(".claude/ways/old/way.md", "---\npattern: a\n---\nText.")
	s.Write(".claude/ways/old/check.md", "---\ncommands: a\n---\nText.")
	s.Write(".claude/ways/old/notes.md", "No way.")
	s.Write(".claude/ways/_template.md", cleanWay)
	s.Write(filepath.Join(s.Root, "outside/far/far.md"), cleanWay)
	for link, target := range map[string]string{"alias": "real", "real/loop": "..", "shared": filepath.Join(s.Root, "outside"), "twice": filepath.Join(s.Root, "outside"), "gone": "nowhere"} {
		s.Check(os.Symlink(target, s.Path(".claude/ways/"+link)))
	}
	c, _ := s.load()
	var got []string
	for _, w := range c.All {
		if w.Root != Builtin {
			got = append(got, fmt.Sprint(w.ID, " ", w.IsCheck))
		}
	}
	if slices.Sort(got); !slices.Equal(got, []string{"old false", "old true", "real false", "shared/far false"}) {
		t.Errorf("got %q", got)
	}
}

func TestATranslationCountsInItsLanguage(t *testing.T) {
	s := newSite(t)
	s.way("tests", "description: Testing\nvocabulary: coverage")
	s.Write(".claude/ways/tests/tests.locales.jsonl", `{"lang": "de", "description": "Prüfungen", "vocabulary": "Abdeckung"}`)
	for language, want := range map[string]int{"en": 0, "de": 1} {
		s.Write(".claude/ways.yaml", "language: "+language)
		if c, _ := s.load(); len(s.fires(c, "mehr Prüfungen und Abdeckung")) != want {
			t.Errorf("in %s, want %d fires", language, want)
		}
	}
}

// age makes every file old enough for the cache to be written.
func (s site) age() {
	old := time.Now().Add(-time.Hour)
	s.Check(filepath.WalkDir(s.Path(".claude"), func(path string, _ os.DirEntry, _ error) error { return os.Chtimes(path, old, old) }))
}

func TestTheCacheFollowsEveryChange(t *testing.T) {
	s := newSite(t)
	s.way("db", "pattern: a")
	cache := s.Path(".git/know/cache/ways")
	for i, change := range []func(){
		func() { s.way("db", "pattern: b") },
		func() { s.way("db/deep/er", "files: a") },
		func() { s.Write(".claude/ways/db/postcheck.sh", "") },
		func() { s.Write(".claude/ways.yaml", "disabled_domains: [db]") },
		func() { s.Check(os.RemoveAll(s.Path(".claude/ways/db/deep"))) },
		func() { s.Write(cache, "damaged") },
		func() { s.Write(filepath.Join(s.Dir(User), "mine/way.md"), cleanWay) },
	} {
		s.age()
		_, err := Open(t.Context(), s.Place)
		if s.Check(err); !exists(cache) {
			t.Fatal("there is no cache")
		}
		change()
		got, err := Open(t.Context(), s.Place)
		s.Check(err)
		if want, _ := s.load(); !slices.Equal(got.All, want.All) {
			t.Errorf("after change %d: got %+v, want %+v", i, got.All, want.All)
		}
	}
}

func TestTheCacheHoldsEveryField(t *testing.T) {
	n := 0
	var fill func(v reflect.Value)
	fill = func(v reflect.Value) {
		switch n++; {
		case v.Kind() == reflect.Struct:
			for _, field := range v.Fields() {
				fill(field)
			}
		case !v.CanSet():
		case v.Kind() == reflect.String:
			v.SetString(fmt.Sprint(n))
		case v.Kind() == reflect.Bool:
			v.SetBool(true)
		default:
			v.Set(reflect.ValueOf(n).Convert(v.Type()))
		}
	}
	want := &Catalog{All: []Way{{Tool: Pattern{needs: "needs"}}}, index: "index"}
	fill(reflect.ValueOf(&want.All[0]).Elem())
	fill(reflect.ValueOf(&want.Tuning).Elem())
	file := safefile.Stamp{Size: 1, Modified: -2, Mode: 1<<31 | 0o755}
	if got, stamps := decodeCatalog(encodeCatalog(want, "key", []stamp{{"a", file}}), "key"); !reflect.DeepEqual(got, want) || stamps[0] != (stamp{"a", file}) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func FuzzCache(f *testing.F) {
	whole := encodeCatalog(&Catalog{All: []Way{{ID: "db"}}}, "", []stamp{{}})
	f.Add(whole[:len(whole)-4])
	f.Add(whole[:len(whole)/2])
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, stamps := decodeCatalog((&codec{out: data}).sealed(), ""); c != nil {
			if again, _ := decodeCatalog(encodeCatalog(c, "", stamps), ""); again == nil || len(again.All) != len(c.All) {
				t.Errorf("got %+v, then %+v", c, again)
			}
		}
	})
}

func FuzzWay(f *testing.F) {
	for _, seed := range []string{cleanWay, "---\n-\n:\n refire: NaN\nrefire: 1e999\n---\n## Stages\n### 1\n### 2.\n```", "---\ncurve: {type: Flat, suppression: 1e300}\n---"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := parseDocument(text)
		if err != nil {
			return
		}
		p := parser{way: &Way{ID: "db"}, settings: defaultSettings()}
		p.parse(doc)
		p.review(doc.body)
		if !strings.Contains(text, doc.body) || p.way.Wait(200000, 1, 2) < 1 || p.way.Scope == 0 {
			t.Errorf("got %+v", p.way)
		}
	})
}

func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"refire_backoff: .nan", "a: &a {db: no}\nways: *a", "[1]", "{\"disabled\": [\"db\"]}", "ways:\n  db: {enabled: 3}\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := defaultSettings()
		if s.parse("file", text); !(s.Backoff >= 1 && s.Fire >= 0 && s.Fire <= 1) || s.defaultScope == 0 {
			t.Errorf("got %+v", s)
		}
	})
}
