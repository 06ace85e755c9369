package depmap

import (
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/plain"
)

type tree struct {
	*scratch.World
	t    *testing.T
	repo *gitstore.Repo
}

func newTree(t *testing.T, withGo bool) tree {
	goProgram, err := exec.LookPath("go")
	w := scratch.New(t, t.TempDir(), "")
	if w.Check(err); withGo {
		w.Link("go", goProgram)
	}
	w.Adopt(t.Setenv)
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	return tree{w, t, repo}
}

// unpack writes an archive's files, and returns its comment, which lists the edges that it has.
func (tr tree) unpack(name string) []string {
	archive, err := txtar.ParseFile(name)
	tr.Check(err)
	for _, f := range archive.Files {
		tr.Write(f.Name, string(f.Data))
	}
	return slices.Sorted(strings.SplitSeq(strings.TrimSpace(string(archive.Comment)), "\n"))
}

func (tr tree) build(opts Options) (*Map, []string) {
	opts.Details = true
	m, err := Build(tr.t.Context(), tr.repo, opts)
	tr.Check(err)
	lines := describe(m.Edges)
	for file, external := range m.External {
		lines = append(lines, file+" external "+strings.Join(external, " "))
	}
	slices.Sort(lines)
	return m, lines
}

func describe(edges []Edge) (lines []string) {
	for _, e := range edges {
		line := strings.Join(append([]string{e.From, "->", e.To}, e.Symbols...), " ")
		if e.Broken {
			line += " BROKEN"
		}
		lines = append(lines, line)
	}
	return lines
}

func (tr tree) same(got, want []string) {
	tr.t.Helper()
	if !slices.Equal(got, want) {
		tr.t.Fatalf("extra: %q\nmissing: %q", without(got, want), without(want, got))
	}
}

var waysToSave = map[string]func(string) string{
	"plain":           func(text string) string { return text },
	"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"BOM and CRLF":    func(text string) string { return plain.ByteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") },
	"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
}

func TestLanguages(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, archive := range archives {
		for way, save := range waysToSave {
			t.Run(filepath.Base(archive)+" "+way, func(t *testing.T) {
				tr := newTree(t, way == "plain") // so Go is tried with the go command, and without
				want := tr.unpack(archive)
				for _, file := range strings.Fields(tr.Git("ls-files", "-o")) {
					data, err := os.ReadFile(tr.Path(file))
					tr.Check(err)
					tr.Write(file, save(string(data)))
				}
				_, got := tr.build(Options{})
				tr.same(got, want)
			})
		}
	}
}

// A cache of other rules would go on giving their answers for every file that has not changed.
func TestVersionChangesWithTheRules(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	edges := crc32.NewIEEE()
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(edges, strings.Fields(string(archive.Comment)))
	}
	const want = "version 5 finds 34240c57"
	if got := fmt.Sprintf("version %d finds %08x", version, edges.Sum32()); got != want {
		t.Errorf("%s, and not %q: if a rule has changed, raise version in cache.go; then put the new words here", got, want)
	}
}

func TestTiesOfALanguageAreNoCycles(t *testing.T) {
	tr := newTree(t, false)
	for _, language := range []string{"c", "dart", "swift"} {
		tr.unpack("testdata/" + language + ".txtar")
	}
	tr.Write("app/lib/io.dart", "import 'main.dart';")
	m, _ := tr.build(Options{})
	if cycles := m.Cycles(); len(cycles) != 1 || strings.Join(cycles[0].Files, " ") != "app/lib/io.dart app/lib/main.dart" {
		t.Errorf("the cycles are %v", cycles)
	}
}

func TestDoubt(t *testing.T) {
	for _, c := range []struct {
		asked, other, content string
		want                  string // in the doubt about what needs the file that is asked about
	}{
		{"db.py", "app.py", "import os # import_module(", ""},
		{"db.py", "app.py", "importlib.import_module(name)", "app.py may import it by a name"},
		{"lib/x/db.py", "app.py", "import shared.db", "app.py may mean it"},
		{"db.py", "huge.ts", strings.Repeat(" ", maxFileBytes+1), ""},
		{"db.js", "huge.ts", strings.Repeat(" ", maxFileBytes+1), "huge.ts could not be read whole"},
		{"db.js", "app.js", "require('fs'); import(\n'os'); a.require(b)", ""},
		{"db.js", "app.js", "require('./' + name)", "app.js may import it by a name"},
		{"db.js", "app.js", "import(`./${name}.js`)", "app.js may import it by a name"},
		{"src/db/index.js", "app.js", "import 'alias/db'", "app.js may mean it"},
		{"db.js", "index.html", "<script src=db.js></script>", "HTML"},
		{"db.go", "db.go", "package p\nfunc Close() {}", ""},
		{"db.go", "db.go", "package p\nfunc (DB) Close() {}", "--types"},
	} {
		t.Run(c.other, func(t *testing.T) {
			tr := newTree(t, false)
			tr.Write(c.asked, "")
			tr.Write(c.other, c.content)
			m, _ := tr.build(Options{})
			if got := m.Doubt(c.asked, true); !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("%s beside %s with %.40q: the doubt is %q, and not %q", c.asked, c.other, c.content, got, c.want)
			}
		})
	}
}

func TestTypesResolveMethodsAndFallBack(t *testing.T) {
	tr := newTree(t, true)
	tr.Write("go.mod", "module m\n\ngo 1.22\n")
	tr.Write("a.go", "package m\n\ntype A struct{}\n\nfunc get() A { return A{} }\n")
	tr.Write("close.go", "package m\n\nfunc (A) Close() {}\n")
	tr.Write("use.go", "package m\n\nfunc f() { get().Close() }\n")
	tr.Write("bad/bad.go", "package bad\n\nimport (\n\t\"m\"\n\t\"example.com/absent\"\n)\n\nvar _ m.A = absent.X\n")
	parsed := []string{"bad/bad.go -> a.go A", "bad/bad.go external example.com/absent", "close.go -> a.go A", "use.go -> a.go get"}
	_, got := tr.build(Options{})
	tr.same(got, parsed)
	m, got := tr.build(Options{Types: true})
	tr.same(got, append(parsed, "use.go -> close.go Close"))
	if len(m.Notices) != 1 || !strings.Contains(m.Notices[0], "did not compile") {
		t.Errorf("notices: %q", m.Notices)
	}

	tr.Write("go.mod", "module m\n<<<<<<< HEAD\n")
	m, got = tr.build(Options{Types: true})
	tr.same(got, parsed)
	if len(m.Notices) != 1 || !strings.Contains(m.Notices[0], "go cannot load go.mod") {
		t.Errorf("notices: %q", m.Notices)
	}
}

func TestABadFileCostsOnlyItsOwnEdges(t *testing.T) {
	tr := newTree(t, false)
	tr.Write("db.py", "")
	tr.Write("latin1.py", "# caf\xe9\nimport db\n")
	tr.Write("utf16.py", "\xff\xfei\x00m\x00p\x00o\x00r\x00t\x00 \x00d\x00b\x00")
	tr.Write("cr.py", "# old\rimport\u00a0db\r")
	tr.Write("package.json", "<<<<<<< HEAD\n{}")
	tr.Write("binary.py", "import db\n\x00")
	tr.Write("huge.py", "import db\n"+strings.Repeat("#", maxFileBytes))
	tr.Write("ignored.py", "import db\n")
	tr.Write(".gitignore", "ignored.py\n")
	tr.Write("a.go", "package p\n\nfunc A() { B( }\n")
	tr.Write("b.go", "package p\n\nfunc B() { A() }\n")
	tr.Check(os.Symlink("loop.py", tr.Path("loop.py")))
	tr.Check(os.Symlink(".", tr.Path("dir")))
	m, got := tr.build(Options{})
	tr.same(slices.DeleteFunc(got, func(line string) bool { return strings.HasPrefix(line, "a.go") }),
		[]string{"b.go -> a.go A", "cr.py -> db.py", "latin1.py -> db.py", "utf16.py -> db.py"})
	for _, want := range []string{"go is not on PATH", "malformed settings, ignored: package.json", "over 1 MiB, left out: huge.py", "syntax errors, parsed as far as possible: a.go"} {
		if !strings.Contains(strings.Join(m.Notices, "\n"), want) {
			t.Errorf("%q is not among the notices %q", want, m.Notices)
		}
	}
}

// A scanner must not go back over the line for each thing that it finds there.
func TestOneLongLine(t *testing.T) {
	for file, c := range map[string]struct{ unit, last string }{
		"a.kt": {"val a = b; ", "import last"}, "a.rb": {"a <<b; ", `require "last"`}, "a.jsx": {"a = <b>; ", `import "last"`},
		"a.dart": {"'${a}'; ", "import 'last';"}, "a.swift": {`"\(a)"; `, "import last"}, "a.c": {"int a; ", "#include <last>"},
		"a.rs": {"use {a ", "@ use last;"}, "a.scala": {"val a; ", "import last"},
	} {
		f, _ := scanFile(file, []byte(strings.Repeat(c.unit, maxFileBytes/12)+"\n"+c.last))
		if len(f.Imports) != 1 || f.Imports[0].Spec != "last" {
			t.Errorf("%s imports %v", file, f.Imports)
		}
	}
}

func TestOnlyWhatChangedIsRead(t *testing.T) {
	tr := newTree(t, false)
	tr.unpack("testdata/python.txtar")
	old := time.Now().Add(-time.Hour)
	for _, file := range strings.Fields(tr.Git("ls-files", "-o")) {
		tr.Check(os.Chtimes(tr.Path(file), old, old))
	}
	tr.build(Options{})
	tr.Write("scripts/helper.py", "import run\n")
	read := 0
	m, _ := tr.build(Options{Progress: func(_, total int) { read = total }})
	if cycles := m.Cycles(); read != 1 || len(cycles) != 1 || strings.Join(cycles[0].Loop, " ") != "scripts/helper.py scripts/run.py scripts/helper.py" {
		t.Errorf("read %d files, and found the cycles %v", read, cycles)
	}
}

// However files come, go and change, and whether a hook or the command sees it
// first, the cached map must be the one that a fresh start gives.
func TestCacheAgreesWithAFreshMap(t *testing.T) {
	tr := newTree(t, false)
	archives, _ := filepath.Glob("testdata/*.txtar")
	contents := map[string]string{}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		tr.Check(err)
		for _, f := range archive.Files {
			contents[f.Name] = string(f.Data)
		}
		tr.unpack(name)
	}
	files, random := slices.Sorted(maps.Keys(contents)), rand.New(rand.NewPCG(1, 2))
	dir := filepath.Join(tr.repo.TreeStateDir(), "cache")
	for range 60 {
		var changed []string
		for range 1 + random.IntN(2) {
			file := files[random.IntN(len(files))]
			switch changed = append(changed, file); random.IntN(4) {
			case 0:
				tr.Check(os.RemoveAll(tr.Path(file)))
			case 1:
				tr.Write(file, contents[file][:len(contents[file])/2])
			default:
				for _, other := range files { // mend them all, or the tree would soon be empty
					if filepath.Ext(other) == filepath.Ext(file) {
						tr.Write(other, contents[other])
					}
				}
			}
		}
		c, err := openCache(t.Context(), tr.repo, func(c *cache) error { return c.refreshSome(t.Context(), changed[1:], false) })
		tr.Check(err)
		tr.Check(c.db.Close())
		cached, _ := tr.build(Options{})
		tr.Check(os.Rename(dir, dir+".kept"))
		fresh, _ := tr.build(Options{})
		tr.same(describe(cached.Edges), describe(fresh.Edges))
		tr.Check(os.RemoveAll(dir))
		tr.Check(os.Rename(dir+".kept", dir))
	}
}

func TestAroundALargeRepository(t *testing.T) {
	tr := newTree(t, false)
	tr.Write("go.mod", "module m\n")
	for n := range maxQuickFiles {
		tr.Write(fmt.Sprintf("pad/f%d.py", n), "")
	}
	tr.Write("rows.go", "package m\n\nfunc Rows() {}\n")
	tr.Write("api.go", "package m\n\nfunc api() { Rows() }\n")
	around := func(stale bool, want ...string) {
		t.Helper()
		n, err := Around(t.Context(), tr.repo, []string{"rows.go"}, nil)
		if tr.Check(err); n.Stale != stale {
			t.Errorf("stale is %v", n.Stale)
		}
		tr.same(describe(n.Edges), want)
	}
	around(true) // it does not wait for a whole map
	tr.build(Options{})
	around(false, "api.go -> rows.go Rows")
	tr.Write("rows.go", "package m\n\nfunc AllRows() { api() }\n")
	around(true, "api.go -> rows.go Rows BROKEN", "rows.go -> api.go api")
	tr.build(Options{})
	around(false, "api.go -> rows.go Rows BROKEN", "rows.go -> api.go api")
}

func FuzzScanners(f *testing.F) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range archives {
		archive, _ := txtar.ParseFile(name)
		for _, file := range archive.Files {
			f.Add(filepath.Ext(file.Name), file.Data)
		}
	}
	f.Fuzz(func(t *testing.T, extension string, data []byte) {
		facts, _ := scanFile("dir/file"+extension, data)
		if facts.Problem == scannerFault {
			t.Error("the scanner panicked")
		}
		for _, names := range facts.Declares {
			if !slices.IsSorted(names) {
				t.Errorf("the declarations are not sorted: %q", names)
			}
		}
	})
}

// FuzzResolvers puts other content in one file of a fixture, which may be a manifest, and resolves them all.
func FuzzResolvers(f *testing.F) {
	archives := map[string]*txtar.Archive{}
	for _, name := range []string{"c", "dart", "elixir", "rails", "rust", "rust-exports", "scala", "swift"} {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			archives[file.Name] = archive
			f.Add(file.Name, file.Data)
		}
	}
	db, err := cachedb.Open(f.Context(), "", schema, func(*cachedb.DB) error { return nil })
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, changed string, data []byte) {
		if archives[changed] == nil {
			return
		}
		r := (&cache{repo: &gitstore.Repo{}}).resolver(t.Context(), db)
		r.past = map[string]pastFile{}
		for _, file := range archives[changed].Files {
			if file.Name == changed {
				file.Data = data
			}
			scanned, _ := scanFile(file.Name, file.Data)
			r.past[file.Name] = pastFile{append([]byte{}, file.Data...), scanned}
		}
		for name, file := range r.past {
			for _, e := range r.resolve(name, file.facts).Edges {
				if _, exists := r.past[e.To]; !exists || e.To == name || e.Broken {
					t.Errorf("%s has the edge %v", name, e)
				}
			}
		}
	})
}
