package ways

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
	gitsettings "github.com/git-know/git-know/internal/settings"
)

// A link to a large tree must not hold up every hook.
const maxDirectories = 2000

// A Catalog is the ways of one place, ready for matching.
type Catalog struct {
	Place
	Tuning
	// All has the ways and the checks, by id. Those that are switched off are among them.
	All []Way

	index  index
	config gitstore.Config
}

// Load reads the ways from their files, and reports what is wrong with them.
func Load(ctx context.Context, place Place) (*Catalog, []Problem, error) {
	l := load(place)
	c := l.catalog()
	scripts, _ := c.Scripts() // one that cannot be read fails when it is run, and is logged then
	for _, s := range scripts {
		if !s.Trusted {
			l.problems = append(l.problems, Problem{"trust", Warning, filepath.Join(c.Project, s.Path), 1, "it does not run; read it, and then run `git know ways trust " + s.Way + "`"})
		}
	}
	slices.SortStableFunc(l.problems, func(a, b Problem) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return c, l.problems, c.configure(ctx)
}

// configure applies git's settings, which the cache does not hold.
func (c *Catalog) configure(ctx context.Context) (err error) {
	if c.Repo == nil {
		return nil
	}
	c.config, err = c.Repo.Config(ctx)
	noWays := !gitsettings.Ways.On(c.config)
	noStrategies := !gitsettings.Think.On(c.config)
	for i := range c.All {
		w := &c.All[i]
		if noWays {
			w.Off = "know.ways is false"
		} else if noStrategies && w.Stages > 0 {
			w.Off = "know.think is false"
		}
	}
	return err
}

// Way returns the way with an id, or nil.
func (c *Catalog) Way(id string) *Way {
	for i := range c.All {
		if w := &c.All[i]; w.ID == id && !w.IsCheck {
			return w
		}
	}
	return nil
}

// Ways returns the ways without the checks, and only those at or under an id if one is given.
func (c *Catalog) Ways(under string) (found []*Way) {
	under = strings.Trim(under, "/")
	for i := range c.All {
		if w := &c.All[i]; !w.IsCheck && (under == "" || strings.HasPrefix(w.ID+"/", under+"/")) {
			found = append(found, w)
		}
	}
	return found
}

// Find returns the way with an id, or with the only id that ends so.
func (c *Catalog) Find(id string) (*Way, error) {
	id = strings.Trim(id, "/")
	var ids []string
	for _, w := range c.Ways("") {
		if w.ID == id {
			return w, nil
		} else if strings.HasSuffix(w.ID, "/"+id) {
			ids = append(ids, w.ID)
		}
	}
	switch len(ids) {
	case 0:
		return nil, fmt.Errorf("there is no way %q; see `git know ways list`, and `git know ways lint` for those that are skipped", id)
	case 1:
		return c.Way(ids[0]), nil
	}
	return nil, fmt.Errorf("%q may be %s; give the whole id", id, plain.List(ids, 5))
}

// Notice says that agent-ways delivers the ways here, if it does.
func (p Place) Notice() string {
	settingsFile := p.agentWays()
	if settingsFile == "" {
		return ""
	}
	return p.Short(settingsFile) + " has the hooks of agent-ways, so git know leaves your ways to it and delivers only its built-in ones; " +
		"take those hooks out to switch over"
}

// A loader walks the roots, strongest first.
type loader struct {
	place    Place
	settings *settings
	yields   bool // to agent-ways
	entries  []entry
	problems []Problem
	stamps   []stamp // of everything that the result depends on

	roots   []string // with links resolved
	visited map[string]bool
	walked  int
}

// An entry is a way, with the texts that only the index needs.
type entry struct {
	Way
	body, translation string
}

func load(place Place) *loader {
	l := &loader{place: place, settings: defaultSettings(), visited: map[string]bool{}}
	l.watch(place.clientFiles()...)
	l.yields = place.agentWays() != ""
	for _, file := range place.settingsFiles() {
		l.watch(file)
		l.problems = append(l.problems, l.settings.read(file)...)
	}
	roots := []string{Project, User, Framework}
	for _, root := range roots {
		l.watch(place.Dir(root))
		real, _ := filepath.EvalSymlinks(place.Dir(root)) // "" for one that does not exist
		l.roots = append(l.roots, real)
	}
	for i, root := range roots {
		if l.roots[i] != "" {
			l.walk(root, "", place.Dir(root), l.roots[i])
		}
	}
	_ = fs.WalkDir(builtinFiles, "builtin", func(file string, item fs.DirEntry, _ error) error { // embedded files cannot fail
		if !item.IsDir() {
			l.add(Way{ID: strings.TrimSuffix(strings.TrimPrefix(file, "builtin/"), ".md"), Root: Builtin, Path: file}, nil)
		}
		return nil
	})
	return l
}

func (l *loader) watch(paths ...string) {
	for _, path := range paths {
		l.stamps = append(l.stamps, stampOf(path))
	}
}

func (l *loader) complain(severity, check, file string, err error) {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	l.problems = append(l.problems, Problem{check, severity, file, lineIn(err), err.Error()})
}

// walk loads the ways in dir, which is real once its links are resolved.
func (l *loader) walk(root, id, dir, real string) {
	if l.visited[real] || l.walked > maxDirectories {
		return
	}
	if l.visited[real], l.walked = true, l.walked+1; l.walked > maxDirectories {
		l.complain(Error, "size", dir, fmt.Errorf("there are over %d directories of ways; this one and the rest are skipped", maxDirectories))
		return
	}
	if id != "" {
		l.watch(dir)
	}
	items, err := os.ReadDir(dir)
	if err != nil {
		l.complain(Error, "unreadable", dir, err)
	}
	var names []string
	for _, item := range items {
		names = append(names, item.Name())
	}
	// Of two ways in one directory, the one named after it wins.
	if i := slices.Index(names, path.Base(id)+".md"); i > 0 {
		items[0], items[i] = items[i], items[0]
	}
	for _, item := range items {
		name := item.Name()
		file, target, isDir := filepath.Join(dir, name), filepath.Join(real, name), item.IsDir()
		if strings.HasPrefix(name, ".") {
			continue
		}
		if item.Type()&fs.ModeSymlink != 0 {
			if target, isDir = l.follow(file); target == "" {
				continue
			}
		}
		switch {
		case isDir:
			l.walk(root, path.Join(id, name), file, target)
		case !strings.EqualFold(filepath.Ext(name), ".md") || l.visited[target]:
		case id != "":
			l.visited[target] = true
			l.add(Way{ID: id, Root: root, Path: file, IsCheck: name == "check.md" && path.Base(id) != "check" || strings.Contains(name, ".check.")}, names)
		case name == "core.md" && root == Framework:
			l.add(Way{ID: "core", Root: root, Path: file, State: SessionStart}, names)
		case !strings.HasPrefix(name, "_"):
			if text, _ := readText(file); strings.HasPrefix(text, "---") {
				l.complain(Warning, "misplaced", file, fmt.Errorf("a way needs a directory of its own, such as %s/%s; this file is ignored", strings.TrimSuffix(name, ".md"), name))
			}
		}
	}
}

// follow resolves a link. It returns "" for one into a root, whose target loads under its own id.
func (l *loader) follow(link string) (target string, isDir bool) {
	l.watch(link)
	target, err := filepath.EvalSymlinks(link)
	info, statErr := os.Stat(link)
	if err = cmp.Or(err, statErr); err != nil {
		l.complain(Warning, "unreadable", link, err)
		return "", false
	}
	for _, root := range l.roots {
		// A template directly in a root does not load by itself, so a link to it counts.
		if rel, err := filepath.Rel(root, target); root != "" && err == nil && filepath.IsLocal(rel) && (info.IsDir() || filepath.Dir(rel) != ".") {
			return "", false
		}
	}
	return target, info.IsDir()
}

// add loads one file, given the names beside it.
func (l *loader) add(w Way, beside []string) {
	if w.Root != Builtin {
		l.watch(w.Path)
	}
	text, err := w.Source()
	if err != nil {
		l.complain(Error, "unreadable", w.Path, err)
		return
	}
	doc, err := parseDocument(text)
	if name := filepath.Base(w.Path); errors.Is(err, errNoFrontMatter) {
		if w.IsCheck || name == "way.md" || name == path.Base(w.ID)+".md" {
			l.complain(Warning, "front-matter", w.Path, err)
		}
		return
	} else if err != nil {
		l.complain(Error, "front-matter", w.Path, err)
		return
	}
	p := parser{way: &w, settings: l.settings}
	p.parse(doc)
	if w.Macro != "" && !slices.Contains(beside, macroFile) {
		p.report(Warning, "macro", p.lines["macro"], "there is no %s beside it", macroFile)
		w.Macro = ""
	}
	w.Postcheck = !w.IsCheck && slices.Contains(beside, postcheckFile)
	if !p.broken() {
		p.review(doc.body)
	}
	i := slices.IndexFunc(l.entries, func(e entry) bool { return e.ID == w.ID && e.IsCheck == w.IsCheck })
	if i >= 0 && l.entries[i].Root == w.Root {
		p.report(Warning, "duplicate", 1, "%s has the same id, and is used instead; give this one a directory of its own", filepath.Base(l.entries[i].Path))
	}
	if l.problems = append(l.problems, p.problems...); i < 0 && !p.broken() {
		l.entries = append(l.entries, entry{w, doc.body, l.translation(&w, beside)})
	}
}

// translation returns the way's alias in the configured language, if it has one.
func (l *loader) translation(w *Way, beside []string) string {
	name := strings.TrimSuffix(filepath.Base(w.Path), ".md") + ".locales.jsonl"
	if l.settings.language == "" || !slices.Contains(beside, name) {
		return ""
	}
	file := filepath.Join(filepath.Dir(w.Path), name)
	l.watch(file)
	text, err := readText(file)
	if err != nil {
		l.complain(Warning, "unreadable", file, err)
	}
	for line := range strings.Lines(text) {
		var locale struct{ Lang, Description, Vocabulary string }
		if json.Unmarshal([]byte(line), &locale) == nil && strings.EqualFold(locale.Lang, l.settings.language) {
			return locale.Description + " " + locale.Vocabulary
		}
	}
	return ""
}

func (l *loader) catalog() *Catalog {
	slices.SortStableFunc(l.entries, func(a, b entry) int { return strings.Compare(a.ID, b.ID) })
	c := &Catalog{Place: l.place, Tuning: l.settings.Tuning}
	for i := range l.entries {
		w := &l.entries[i].Way
		if w.Off = l.settings.whyOff(w); w.Off == "" && l.yields && w.Root != Builtin {
			w.Off = "agent-ways delivers it"
		}
		c.All = append(c.All, *w)
	}
	c.index = buildIndex(l.entries)
	return c
}
