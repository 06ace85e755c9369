package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/trace"
)

// A Severity says how much a problem matters.
type Severity string

// The severities, worst first.
const (
	Error      Severity = "error"
	Warning    Severity = "warning"
	Suggestion Severity = "suggestion"
)

var severities = []Severity{Error, Warning, Suggestion}

const minWords = 200

// A Problem is something that lint found.
type Problem struct {
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"` // an article's or a log's, or the repository's file that a decision is about
	Detail   string   `json:"detail"`
}

// A Report is the outcome of [Base.Lint].
type Report struct {
	Problems  []Problem // worst first
	Unchecked string    // why the search for contradictions is not complete, if it was asked for
}

func (r *Report) add(check string, severity Severity, file, format string, args ...any) {
	r.Problems = append(r.Problems, Problem{check, severity, plain.Line(file), oneLine(fmt.Sprintf(format, args...), 600)})
}

// Count returns how many problems have a severity.
func (r Report) Count(severity Severity) (n int) {
	for _, p := range r.Problems {
		if p.Severity == severity {
			n++
		}
	}
	return n
}

// Summary counts the problems in words.
func (r Report) Summary() string {
	var counts []string
	for _, severity := range severities {
		counts = append(counts, plain.Count(r.Count(severity), string(severity)))
	}
	return strings.Join(counts, ", ")
}

// Markdown is the report as a file.
func (r Report) Markdown(now time.Time) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Lint Report - %s\n\n%s.\n", dayOf(now), r.Summary())
	if r.Unchecked != "" {
		fmt.Fprintf(&text, "\nNot checked: %s.\n", r.Unchecked)
	}
	for i, p := range r.Problems {
		if i == 0 || p.Severity != r.Problems[i-1].Severity {
			fmt.Fprintf(&text, "\n## %s%ss\n\n", strings.ToUpper(string(p.Severity[:1])), p.Severity[1:])
		}
		fmt.Fprintf(&text, "- `%s` (%s): %s\n", p.File, p.Check, p.Detail)
	}
	return text.String()
}

// Lint checks the base. Unless structuralOnly is set, a model also looks for
// contradictions. If that fails, the report still has everything else.
func (b *Base) Lint(ctx context.Context, structuralOnly bool) (Report, error) {
	r := Report{Problems: []Problem{}}
	articles, err := b.Articles(ctx)
	s, shelfErr := b.shelf(ctx)
	if err := errors.Join(err, shelfErr); err != nil {
		return r, err
	}
	canCompile := b.CanCompile()
	r.checkArticles(articles, s, canCompile)
	if canCompile {
		if err := b.checkUncompiled(ctx, &r, articles); err != nil {
			return r, fmt.Errorf("checking the logs: %w", err)
		}
	}
	if err := b.checkSources(ctx, &r, articles, canCompile); err != nil {
		return r, fmt.Errorf("checking the articles' sources: %w", err)
	}
	if err := b.checkCode(ctx, &r); err != nil {
		return r, fmt.Errorf("checking the decisions' files: %w", err)
	}
	if !structuralOnly {
		err = b.checkContradictions(ctx, &r, articles, s)
	}
	slices.SortStableFunc(r.Problems, func(a, b Problem) int {
		return cmp.Or(slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity), strings.Compare(a.File, b.File))
	})
	return r, errors.Join(err, unlessAnonymous(b.write(ctx, b.m, func(_ context.Context, d *memory.Draft) error {
		return receipt{op: opLint, text: r.Summary()}.addTo(d)
	})))
}

func (r *Report) checkArticles(articles []Article, s *shelf, canCompile bool) {
	type edge struct{ from, to string }
	var edges []edge
	linked := map[string]bool{}
	for _, a := range articles {
		var broken []string
		for _, link := range a.links() {
			if to := s.resolve(link); to == "" && !outsideArticles(link) {
				broken = append(broken, pageName(link))
			} else if to != "" && to != a.Path {
				edges, linked[to] = append(edges, edge{a.Path, to}), true
			}
		}
		for _, name := range distinct(broken) {
			r.add("broken_link", Error, a.Path+".md", "%s leads to no article", linkTo(name))
		}
		if words := len(strings.Fields(a.body)); words < minWords && !a.isAnswer() {
			r.add("sparse_article", Suggestion, a.Path+".md", "it has %s, under %d", plain.Count(words, "word"), minWords)
		}
		if len(a.Rivals) > 0 {
			var by []string
			for _, e := range a.revisions() {
				by = append(by, e.Short+" by "+oneLine(e.Author.Email, 80))
			}
			detail := "it was revised separately (" + plain.List(by, 4) + ")"
			if canCompile {
				detail += "; `git know compile` merges them"
			}
			r.add("concurrent_revision", Warning, a.Path+".md", "%s", detail)
		}
	}
	// A filed answer cites articles as a footnote does, and is found through the index.
	for _, a := range articles {
		if !linked[a.Path] && !a.isAnswer() {
			r.add("orphan_page", Warning, a.Path+".md", "no article links to it")
		}
	}
	exists := setOf(edges)
	for _, e := range distinct(edges) {
		if !exists[edge{e.to, e.from}] && !strings.HasPrefix(e.from, answers+"/") && !strings.HasPrefix(e.to, answers+"/") {
			r.add("missing_backlink", Suggestion, e.from+".md", "it links to %s, which does not link back", linkTo(e.to))
		}
	}
	for _, key := range s.invalid {
		r.add("invalid_path", Warning, oneLine(key, 80), "an article has this path, which is not safe as a file's name, so it is ignored; `git know log --kind article` has its id")
	}
}

// checkUncompiled finds the logs that are not compiled, and the articles that came from them.
func (b *Base) checkUncompiled(ctx context.Context, r *Report, articles []Article) error {
	h, err := b.compiled(ctx)
	if err != nil {
		return err
	}
	sources, err := b.sources(ctx, h)
	waiting := map[string]int{}
	for _, source := range sources {
		if source.Kind == gitstore.LogEntry {
			waiting[source.Key]++
		}
	}
	for _, a := range articles {
		for _, name := range a.Sources() {
			if log := pageName(name); waiting[log] > 0 {
				r.add("stale_article", Warning, a.Path+".md", "%s has changed since it was compiled; run `git know compile`", log)
			}
		}
	}
	for _, log := range slices.Sorted(maps.Keys(waiting)) {
		r.add("orphan_source", Warning, log+".md", "%d of its entries %s not compiled; run `git know compile`", waiting[log], isOrAre(waiting[log]))
	}
	return err
}

// checkSources finds the articles that came from records which no longer stand.
func (b *Base) checkSources(ctx context.Context, r *Report, articles []Article, canCompile bool) error {
	const byHand = "edit it in an export, and import that"
	remedy := byHand
	if canCompile {
		remedy = "run `git know compile`"
	}
	var cited []gitstore.ID
	for _, a := range articles {
		cited = append(cited, a.records()...)
	}
	records, err := b.byIDs(ctx, distinct(cited))
	for _, a := range articles {
		for _, id := range a.records() {
			if e, found := records[id]; found && e.Forgotten {
				r.add("stale_article", Warning, a.Path+".md", "it was compiled from %s, which has been forgotten; %s", e.Short, byHand)
			} else if found && !e.Live() {
				r.add("stale_article", Warning, a.Path+".md", "it was compiled from %s, which has been replaced; %s", e.Short, remedy)
			}
		}
	}
	return err
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}

// checkCode finds the decisions whose files have been deleted or mostly rewritten.
func (b *Base) checkCode(ctx context.Context, r *Report) error {
	decisions, err := b.m.Index.Find(ctx, index.Query{Kinds: kind(gitstore.Decision)})
	if err != nil {
		return err
	}
	changed, err := trace.Changed(ctx, b.m, decisions)
	for _, e := range decisions {
		if files := changed[e.ID]; len(files) > 0 {
			r.add("code_changed", Warning, files[0], "%s changed after [%s] %s; if it still holds, run `git know confirm %[2]s`",
				plain.List(files, 3), e.Short, oneLine(e.Text, 120))
		}
	}
	return err
}
