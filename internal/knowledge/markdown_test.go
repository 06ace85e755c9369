package knowledge

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

var samples = []string{
	"---\ntitle: A: b\naliases: [x, 2]\nsources:\n\t- daily/2026-04-01.md\n---\n\n# A\n\nSee [[b#c|d]] and `[[e]]`.\n\n## Details\n\n```\n## no\n```\n",
	"---\n: [\n? x\n...\n## \n~~~\n[[", "---\n", "title: &a [*a]", "../../x", "[[knowledge/Concepts/X.MD\\|y]]", "",
	"# Daily Log: 1\n\n## Sessions\n\n### Session (9:15) - A\n\nText\n### Inner\nMore\n\n### Memory Flush (10:00)\n\nFLUSH_OK\n",
	"| [[a\\|b]] | c \\| d |",
}

func fuzz(f *testing.F, check func(t *testing.T, text string)) {
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) { check(t, plain.Text(text)) })
}

func FuzzArticle(f *testing.F) {
	fuzz(f, func(t *testing.T, text string) {
		front, body, _ := markdown.SplitFront(text)
		a := newArticle("concepts/a", front, body, "")
		if a.Markdown() != text || strings.ContainsAny(a.Title+a.Summary, "\n") || rewriteLinks(text, func(_ link, written string) string { return written }) != text {
			t.Errorf("%q was read as %+v", text, a)
		}
		// Whatever the text, a link and a field that are added to it can be read back.
		s, p := newShelf(), pageOf(a)
		s.add("concepts/added")
		p.edited = true
		p.relate(s, "concepts/added")
		p.front.setText("title", "A \"quoted\": title")
		front, body, _ = markdown.SplitFront(p.article().Markdown())
		if again := newArticle(a.Path, front, body, ""); again.Title != "A \"quoted\": title" ||
			!slices.ContainsFunc(again.links(), func(link string) bool { return s.resolve(link) != "" }) {
			t.Errorf("%q became %q", text, again.Markdown())
		}
	})
}

func FuzzPaths(f *testing.F) {
	fuzz(f, func(t *testing.T, text string) {
		if name := safePath(pageName(text), validPath); name != "" && !filepath.IsLocal(name) {
			t.Errorf("%q became the path %q", text, name)
		}
		if slug := slugOf(text); slug != "" && !validPath(concepts+"/"+slug) {
			t.Errorf("%q became the slug %q", text, slug)
		}
		for name := range summariesIn(text) {
			if strings.HasPrefix(name, "../") {
				t.Errorf("the index %q names %q", text, name)
			}
		}
	})
}

// An export of a log must give the same entries again, or each import of it would add some.
func FuzzLog(f *testing.F) {
	fuzz(f, func(t *testing.T, text string) {
		entries := entriesIn(text)
		exported := "# Daily Log: 1\n\n## Sessions\n"
		for _, entry := range entries {
			exported += "\n### " + entry + "\n"
		}
		if again := entriesIn(exported); !slices.Equal(again, entries) {
			t.Errorf("%q gave %q, and then %q", text, entries, again)
		}
	})
}

func TestOnlyARealHeadingGivesATitle(t *testing.T) {
	cases, err := txtar.ParseFile("../text/markdown/testdata/false-headings.txtar")
	if err != nil || len(cases.Files) == 0 {
		t.Fatalf("there are no cases: %v", err)
	}
	for _, file := range cases.Files {
		name, before := file.Name, string(file.Data)
		for _, title := range []string{"# Right\n", "Right\n=====\n"} {
			if a := newArticle("concepts/a", "", before+"\n"+title, ""); a.Title != "Right" {
				t.Errorf("%s before %q: the title is %q", name, title, a.Title)
			}
		}
	}
}

func TestAnUnderlinedTitleIsReplacedAndNotRepeated(t *testing.T) {
	p := pageOf(newArticle("concepts/a", "", "Old\n===\n\nIntro.\n", ""))
	p.setLead("New", "")
	if got := p.article().body; got != "# New\n\nIntro.\n" {
		t.Errorf("got %q", got)
	}
}

func TestParagraphs(t *testing.T) {
	got := paragraphs("# T\n<!-- draft -->\nRun\nthis:\n```sh\nmake\n```\n\n- a\n  b\n- c\n\nThen:\n1. d\n2. e\n")
	if want := []string{"Run this: make", "a b", "c", "Then: 1. d 2. e"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnUnreadableIndexIsNamedOnce(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"knowledge/index.md":      {Data: []byte("|\x00\n\x00")},
		"knowledge/concepts/a.md": {Data: []byte("Text.")},
		"scripts/state.json":      {Data: []byte("{\x00}\x00")},
	})
	if err != nil {
		t.Fatal(err)
	}
	found, err := readTree(dir)
	want := []string{"scripts/state.json: " + plain.ErrNotText.Error(), "knowledge/index.md: " + plain.ErrNotText.Error()}
	if err != nil || len(found.articles) != 1 || !slices.Equal(found.skipped, want) {
		t.Errorf("got %d articles, %q, %v", len(found.articles), found.skipped, err)
	}
}
