package knowledge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// ErrNoPage means that a name is not that of an article or a log.
var ErrNoPage = errors.New("the knowledge base has no page")

// A Page is an article, a daily log, the index or the build log, as its file would be.
type Page struct {
	Path     string `json:"path"`
	Markdown string `json:"markdown"`

	Article *Article `json:"-"` // if it is one
}

// Page returns the page that a link with this target would lead to.
func (b *Base) Page(ctx context.Context, target string) (Page, error) {
	name := pageName(target)
	switch name {
	case "index":
		articles, err := b.Articles(ctx)
		logs, logsErr := b.logs(ctx)
		return Page{Path: name, Markdown: renderIndex(articles, logs)}, errors.Join(err, logsErr)
	case "log":
		text, err := b.buildLog(ctx)
		return Page{Path: name, Markdown: text}, err
	}
	s, err := b.shelf(ctx)
	if err != nil {
		return Page{}, err
	}
	if found, err := b.articlesAt(ctx, s.resolve(name)); err != nil {
		return Page{}, err
	} else if len(found) > 0 {
		return Page{found[0].Path, found[0].Markdown(), &found[0]}, nil
	}
	log := logNamed(name)
	if entries, err := b.entries(ctx, index.Query{Keys: []string{log}}); err != nil || len(entries) > 0 {
		return Page{Path: log, Markdown: renderLog(log, entries)}, err
	}
	return Page{}, fmt.Errorf("%w %q; `git know show index` lists them", ErrNoPage, target)
}

// IDs puts the ids of an article's live revisions in place of its path, and leaves any other name for the caller to resolve.
func (b *Base) IDs(ctx context.Context, names []string) (ids []string, err error) {
	for _, name := range names {
		if _, err := b.m.Resolve(ctx, name); !errors.Is(err, memory.ErrUnknownID) {
			ids = append(ids, name)
			continue
		}
		switch page, err := b.Page(ctx, name); {
		case errors.Is(err, ErrNoPage) && !strings.ContainsAny(name, "/-"):
			ids = append(ids, name)
		case err != nil:
			return nil, err
		case page.Article == nil:
			return nil, fmt.Errorf("%s is not an article; name a log's entries by their ids, which `git know search WORDS --kind entry` gives", page.Path)
		default:
			for _, e := range page.Article.revisions() {
				ids = append(ids, string(e.ID))
			}
		}
	}
	return ids, nil
}

func (b *Base) logs(ctx context.Context) (keys []string, err error) {
	counts, err := b.m.Index.CountByKey(ctx, index.Query{Kinds: kind(gitstore.LogEntry)})
	for _, count := range counts {
		if validLog(count.Key) {
			keys = append(keys, count.Key)
		}
	}
	return keys, err
}

func renderIndex(articles []Article, logs []string) string {
	var text strings.Builder
	text.WriteString("# Knowledge Base Index\n\n| Article | Summary | Compiled From | Updated |\n|---------|---------|---------------|---------|\n")
	cell := strings.NewReplacer("|", `\|`).Replace
	for _, a := range articles {
		sources := a.Sources()
		for _, id := range a.records() {
			sources = append(sources, id.Short())
		}
		fmt.Fprintf(&text, "| %s | %s | %s | %s |\n", linkTo(a.Path), cell(a.Summary), cell(plain.List(sources, 8)), cell(a.Updated()))
	}
	if len(logs) > 0 {
		text.WriteString("\n## Daily Logs\n\n")
	}
	for _, log := range logs {
		text.WriteString("- " + linkTo(log) + "\n")
	}
	return text.String()
}

// summariesIn reads the rows of an index.
func summariesIn(indexText string) map[string]string {
	summaries := map[string]string{}
	for line := range strings.Lines(indexText) {
		before, rest, isRow := strings.Cut(strings.ReplaceAll(line, `\|`, "\x00"), "]]")
		_, target, _ := strings.Cut(before, "[[")
		if cells := strings.Split(rest, "|"); isRow && len(cells) > 1 && strings.HasPrefix(strings.TrimSpace(line), "|") {
			name := pageName(parseLink(strings.ReplaceAll(target, "\x00", "|")).target)
			summaries[strings.ToLower(name)] = strings.TrimSpace(strings.ReplaceAll(cells[1], "\x00", "|"))
		}
	}
	return summaries
}

// buildLog lists each compile, query and lint on this machine.
func (b *Base) buildLog(ctx context.Context) (string, error) {
	receipts, err := b.receipts(ctx, index.Query{Keys: []string{opCompile, opQuery, opLint}})
	var text strings.Builder
	text.WriteString("# Build Log\n")
	item := func(label string, names []string) {
		var links []string
		for _, name := range names {
			if strings.Contains(name, "/") {
				name = linkTo(name)
			}
			links = append(links, name)
		}
		if len(links) == 0 {
			links = []string{"(none)"}
		}
		fmt.Fprintf(&text, "- %s: %s\n", label, plain.Line(strings.Join(links, ", ")))
	}
	for _, r := range receipts {
		heading := func(subject string) {
			fmt.Fprintf(&text, "\n## [%s] %s | %s\n", r.time.Local().Format("2006-01-02T15:04:05"), r.op, plain.Line(subject))
		}
		switch {
		case r.op == opQuery:
			heading(`"` + r.text + `"`)
			if item("Consulted", r.Consulted); len(r.Created) > 0 {
				item("Filed to", r.Created)
			}
		case len(r.Logs) > 0:
			heading("Daily Log " + strings.TrimPrefix(r.Logs[0], dailyFolder))
			fmt.Fprintf(&text, "- Source: %s.md\n", r.Logs[0])
			item("Articles created", r.Created)
			item("Articles updated", r.Updated)
		default:
			heading(r.text)
		}
	}
	return text.String(), err
}
