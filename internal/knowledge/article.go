package knowledge

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

// The folders that git know writes to. An imported base may have others.
const (
	concepts    = "concepts"
	connections = "connections"
	answers     = "qa"
)

// The sections that are kept here, and not by the model.
const (
	relatedHeading = "Related Concepts"
	sourcesHeading = "Sources"
)

const maxSummary = 160

// An Article is one revision of a page. Its record's key is its path, its text
// is the body, and its reason is the summary with the names that search needs.
type Article struct {
	Entry   index.Entry
	Path    string // such as concepts/token-refresh
	Title   string
	Summary string
	Rivals  []Article // other live revisions, which were made without knowing of this one

	rawFront string
	front    frontMatter
	body     string
	twins    []index.Entry // live revisions with the same text
}

type articleDetail struct {
	Front string `json:"front,omitempty"` // as it was written, with its rules
}

// articleOf reads a record, which may be a stranger's.
func articleOf(e index.Entry) (Article, bool) {
	if e.Kind != gitstore.Article || e.Text == "" || !validPath(e.Key) {
		return Article{}, false
	}
	var detail articleDetail
	_ = json.Unmarshal(e.Detail, &detail) // it then has no front matter
	summary, _, _ := strings.Cut(e.Reason, "\n")
	a := newArticle(e.Key, plain.Text(detail.Front), plain.Text(e.Text), summary)
	a.Entry = e
	return a, true
}

func newArticle(where, front, body, summary string) Article {
	a := Article{Path: where, rawFront: front, front: markdown.Fields(front), body: body}
	a.Title = a.front.text("title")
	if a.Title == "" {
		a.Title = cmp.Or(markdown.Title(body), path.Base(where))
	}
	if summary == "" {
		summary = cmp.Or(a.front.text("summary"), a.front.text("description"), strings.Join(first(paragraphs(body), 1), ""), a.Title)
	}
	a.Title, a.Summary = oneLine(a.Title, 120), oneLine(summary, maxSummary)
	return a
}

// Markdown is the article as a file.
func (a Article) Markdown() string { return a.rawFront + a.body }

// Updated is the day of its last change.
func (a Article) Updated() string {
	return oneLine(cmp.Or(a.front.text("updated"), a.front.text("filed"), a.front.text("created"), dayOf(a.Entry.Time)), 25)
}

// Sources are the daily logs that it was compiled from.
func (a Article) Sources() []string { return a.front.names("sources") }

// records are the decisions, rejections and lessons that it was compiled from.
func (a Article) records() (ids []gitstore.ID) {
	for _, id := range a.front.names("records") {
		ids = append(ids, gitstore.ID(id))
	}
	return ids
}

// names are the ways in which someone might call its subject.
func (a Article) names() []string {
	return distinct(append([]string{a.Title, strings.ReplaceAll(path.Base(a.Path), "-", " ")}, first(a.front.names("aliases"), 12)...))
}

// prose is the body without the sections that only point elsewhere.
func (a Article) prose() string {
	return joinSections(slices.DeleteFunc(sectionsOf(a.body), func(s section) bool { return isKept(s.Heading) }))
}

func isKept(heading string) bool {
	return strings.EqualFold(heading, relatedHeading) || strings.EqualFold(heading, sourcesHeading)
}

// links are the pages that it points to, as they are written.
func (a Article) links() []string {
	return distinct(slices.Concat(linksIn(a.body), a.front.names("connects"), a.front.names("consulted")))
}

func (a Article) isAnswer() bool { return strings.HasPrefix(a.Path, answers+"/") }

// revisions are its live records.
func (a Article) revisions() (entries []index.Entry) {
	if a.Entry.ID != "" {
		entries = append([]index.Entry{a.Entry}, a.twins...)
	}
	for _, rival := range a.Rivals {
		entries = append(entries, rival.Entry)
	}
	return entries
}

// row is its line in the part of the index that a model or an agent is given.
func (a Article) row() string { return "- " + linkTo(a.Path) + " " + a.Summary }

// addTo adds the article as a new revision, in place of some earlier ones. R says where it came from.
func (a Article) addTo(d *memory.Draft, r gitstore.Record, private bool, replaces ...index.Entry) (err error) {
	r.Kind, r.Key, r.Text = gitstore.Article, a.Path, a.body
	r.Reason = a.Summary + "\n" + oneLine(strings.Join(append(a.names(), a.front.names("tags")...), "; "), 600)
	if r.Detail, err = json.Marshal(articleDetail{a.rawFront}); err == nil {
		_, err = d.Add(r, private, replaces...)
	}
	return err
}

// articles returns the live articles that q selects, in its order, each in its newest revision.
func (b *Base) articles(ctx context.Context, q index.Query) ([]Article, error) {
	q.Kinds = kind(gitstore.Article)
	found, err := b.m.Index.Find(ctx, q)
	return gather(found), err
}

func gather(entries []index.Entry) (articles []Article) {
	at, taken := map[string]int{}, map[gitstore.ID]bool{}
	for _, e := range entries {
		if taken[e.ID] {
			continue
		}
		taken[e.ID] = true
		a, ok := articleOf(e)
		if i, seen := at[a.Path]; ok && seen {
			if a.Markdown() != articles[i].Markdown() { // two people may import one base
				articles[i].Rivals = append(articles[i].Rivals, a)
			} else {
				articles[i].twins = append(articles[i].twins, a.Entry)
			}
		} else if ok {
			at[a.Path], articles = len(articles), append(articles, a)
		}
	}
	return articles
}

// Articles returns every article, by path.
func (b *Base) Articles(ctx context.Context) ([]Article, error) {
	all, err := b.articles(ctx, index.Query{})
	slices.SortFunc(all, func(a, b Article) int { return strings.Compare(a.Path, b.Path) })
	return all, err
}

// articlesAt returns the articles that have these paths, in that order.
func (b *Base) articlesAt(ctx context.Context, paths ...string) ([]Article, error) {
	found, err := b.articles(ctx, index.Query{Keys: distinct(paths)})
	slices.SortFunc(found, func(a, b Article) int { return slices.Index(paths, a.Path) - slices.Index(paths, b.Path) })
	return found, err
}
