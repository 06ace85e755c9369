package knowledge

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// validPath accepts what is safe as a file's name below knowledge/ on every system, and inside a link.
func validPath(p string) bool {
	lower := strings.ToLower(p)
	if !fs.ValidPath(p) || len(p) > 200 || lower == "index" || lower == "log" || strings.HasPrefix(lower, dailyFolder) || p != plain.Line(p) ||
		strings.ContainsAny(p, "\\:*?\"<>|#[]^`") {
		return false
	}
	return !slices.ContainsFunc(strings.Split(lower, "/"), func(part string) bool {
		// Claude Code would take the last two for its instructions.
		return part[0] == '.' || strings.Trim(part, ". ") != part || strings.HasSuffix(part, ".md") || part == "claude" || part == "claude.local"
	})
}

// slugOf makes a name lower case with hyphens, and is "" if it has no letter or digit.
func slugOf(name string) string {
	slug := ""
	for _, word := range text.Words(name) {
		if len(slug)+len(word) > 70 {
			break
		}
		if strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsMark(r) }) {
			slug += "-" + word
		}
	}
	if slug == "-claude" {
		return "claude-notes"
	}
	return strings.TrimPrefix(slug, "-")
}

// A shelf knows which articles there are, and so where a link leads.
type shelf struct {
	paths     map[string]bool
	byName    map[string]string // in lower case: a path, and each of its endings
	contested []string
	invalid   []string
}

func newShelf() *shelf { return &shelf{paths: map[string]bool{}, byName: map[string]string{}} }

func (b *Base) shelf(ctx context.Context) (*shelf, error) {
	keys, err := b.m.Index.CountByKey(ctx, index.Query{Kinds: kind(gitstore.Article)})
	s := newShelf()
	for _, k := range keys {
		if !validPath(k.Key) {
			s.invalid = append(s.invalid, k.Key)
			continue
		}
		if s.add(k.Key); k.Count > 1 {
			s.contested = append(s.contested, k.Key)
		}
	}
	return s, err
}

func (s *shelf) add(p string) {
	name := strings.ToLower(p)
	s.paths[p], s.byName[name] = true, p
	for strings.Contains(name, "/") {
		if _, name, _ = strings.Cut(name, "/"); s.byName[name] == "" || strings.HasPrefix(p, concepts+"/") && !s.paths[name] {
			s.byName[name] = p
		}
	}
}

// pageName strips what people and tools add to the name of a page.
func pageName(target string) string {
	if inner, ok := strings.CutPrefix(strings.TrimSpace(target), "[["); ok {
		target = parseLink(strings.TrimSuffix(inner, "]]")).target
	}
	name := path.Clean("/" + strings.ReplaceAll(strings.TrimSpace(target), `\`, "/"))[1:]
	if strings.EqualFold(path.Ext(name), ".md") {
		name = name[:len(name)-len(".md")]
	}
	return strings.TrimPrefix(name, "knowledge/")
}

// resolve returns the path of the article that a link leads to, as Obsidian would find it, or "".
func (s *shelf) resolve(target string) string {
	name := pageName(target)
	if s.paths[name] {
		return name
	}
	return s.byName[strings.ToLower(name)]
}

// guess is resolve for a model's link, which may have the wrong folder or a title for a slug.
func (s *shelf) guess(target string) string {
	return cmp.Or(s.resolve(target), s.byName[slugOf(path.Base(pageName(target)))])
}

var startsWithDate = plain.Pattern(`^\d{4}-\d\d-\d\d`)

// outsideArticles reports whether a link leads to a page that is no article: a daily log, the index or the build log.
func outsideArticles(target string) bool {
	name := strings.ToLower(pageName(target))
	return strings.HasPrefix(name, dailyFolder) || startsWithDate().MatchString(name) || name == "index" || name == "log"
}
