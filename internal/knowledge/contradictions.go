package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/llm"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/text"
)

const (
	maxComparison  = 48000 // characters in one call
	maxComparisons = 10    // calls in one lint
	maxNeighbours  = 4
	maxItem        = 6000
)

// A conflict is a contradiction between two records. It stands for as long as both do.
type conflict struct {
	First  gitstore.ID `json:"first"`
	Second gitstore.ID `json:"second"`
	Detail string      `json:"detail"`
}

// A comparison is what one call checks: some subjects, each against its neighbours.
type comparison struct {
	items    prompt
	itemSize int // the most characters of each
	byName   map[string]gitstore.ID
	groups   []string
	subjects []gitstore.ID
}

// itemOf returns an article's path or a decision's short id, and what it claims.
func itemOf(e index.Entry) (name, text string) {
	if a, ok := articleOf(e); ok {
		return a.Path, plain.Clip(a.prose(), maxItem)
	}
	return e.Short, plain.Clip(describe(e.Record), maxItem)
}

func (c *comparison) add(subject index.Entry, neighbours []index.Entry) {
	var names []string
	for _, e := range append([]index.Entry{subject}, neighbours...) {
		name, text := itemOf(e)
		if names = append(names, name); c.byName[name] == "" {
			branch := ""
			if e.Kind == gitstore.Decision && !e.Global {
				branch = e.Branch
			}
			c.items.part("item", plain.Clip(text, c.itemSize), "name", name, "kind", string(e.Kind), "day", dayOf(e.Time), "branch", branch)
			c.byName[name] = e.ID
		}
	}
	c.groups = append(c.groups, strings.Join(names, ", "))
}

// checkContradictions compares each article and decision with its few nearest
// neighbours, once for each revision. What an earlier lint found costs nothing again.
func (b *Base) checkContradictions(ctx context.Context, r *Report, articles []Article, s *shelf) error {
	model, err := b.model()
	if model == nil && err == nil {
		r.Unchecked = "contradictions, since there is no model"
	} else if err == nil {
		err = b.exclusively(ctx, func() error { return b.compareNew(ctx, model, r, articles, s) })
	}
	if err != nil {
		r.Unchecked = "contradictions, since the search failed"
	}
	receipts, receiptsErr := b.receipts(ctx, index.Query{Keys: []string{opCompare}})
	var conflicts []conflict
	var ids []gitstore.ID
	for _, done := range slices.Backward(receipts) {
		for _, c := range done.Conflicts {
			conflicts, ids = append(conflicts, c), append(ids, c.First, c.Second)
		}
	}
	records, recordsErr := b.byIDs(ctx, distinct(ids))
	reported := map[[2]gitstore.ID]bool{}
	for _, c := range conflicts {
		one, other, pair := records[c.First], records[c.Second], [2]gitstore.ID{min(c.First, c.Second), max(c.First, c.Second)}
		if !one.Live() || !other.Live() || reported[pair] {
			continue
		}
		if reported[pair] = true; one.Kind != gitstore.Article {
			one, other = other, one
		}
		file, _ := itemOf(one)
		if one.Kind == gitstore.Article {
			file += ".md"
		}
		name, _ := itemOf(other)
		r.add("contradiction", Warning, file, "it conflicts with %s: %s", name, c.Detail)
	}
	return errors.Join(err, receiptsErr, recordsErr)
}

func (b *Base) compareNew(ctx context.Context, model *llm.Model, r *Report, articles []Article, s *shelf) error {
	receipts, err := b.receipts(ctx, index.Query{Keys: []string{opCompare}})
	subjects, decisionsErr := b.recall.Find(ctx, index.Query{Kinds: kind(gitstore.Decision)})
	if err := errors.Join(err, decisionsErr); err != nil {
		return err
	}
	checked, byPath := map[gitstore.ID]bool{}, map[string]Article{}
	for _, done := range receipts {
		for _, id := range done.Covers {
			checked[id] = true
		}
	}
	for _, a := range articles {
		subjects, byPath[a.Path] = append(subjects, a.Entry), a
	}
	subjects = slices.DeleteFunc(subjects, func(e index.Entry) bool { return checked[e.ID] || !mayCompare(e) })
	slices.SortStableFunc(subjects, func(a, b index.Entry) int { return b.Time.Compare(a.Time) })
	calls := 0
	err = b.withinContext(ctx, model, "lint", func(room int) error {
		for ; calls < maxComparisons; calls++ {
			c, err := b.nextComparison(ctx, subjects, byPath, s, room)
			if err == nil && len(c.groups) > 0 {
				err = b.compare(ctx, model, c)
			}
			if err != nil {
				return err
			}
			subjects = subjects[len(c.subjects):]
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(subjects) > 0 {
		r.Unchecked = fmt.Sprintf("contradictions in %d older articles and decisions, which the next lint goes on with", len(subjects))
	}
	return nil
}

// nextComparison takes as many of the first subjects as one call has room for.
func (b *Base) nextComparison(ctx context.Context, subjects []index.Entry, byPath map[string]Article, s *shelf, room int) (*comparison, error) {
	const largestGroup = 1 + maxNeighbours + 2
	// The last group may begin just short of the limit, so that is half of the room.
	c := &comparison{byName: map[string]gitstore.ID{}, itemSize: room / 2 / largestGroup}
	for _, subject := range subjects {
		if c.items.Len() >= min(maxComparison, room/2) || len(c.groups) == 40 {
			break
		}
		neighbours, err := b.neighbours(ctx, subject, byPath, s)
		if err != nil {
			return nil, err
		}
		if len(neighbours) > 0 {
			c.add(subject, neighbours)
		}
		c.subjects = append(c.subjects, subject.ID)
	}
	return c, nil
}

// mayCompare leaves out the decisions that were made with --private, which no model is shown.
func mayCompare(e index.Entry) bool {
	if e.Kind == gitstore.Article {
		return validPath(e.Key)
	}
	return !e.Private || e.Inferred
}

// neighbours returns the articles that a subject links to, and what search finds nearest to it.
func (b *Base) neighbours(ctx context.Context, subject index.Entry, byPath map[string]Article, s *shelf) ([]index.Entry, error) {
	var near []index.Entry
	name, claims := itemOf(subject)
	if a, ok := articleOf(subject); ok {
		for _, link := range a.links() {
			if to, found := byPath[s.resolve(link)]; found && to.Path != a.Path && len(near) < maxNeighbours/2 {
				near = append(near, to.Entry)
			}
		}
	}
	terms := text.TermsOf(claims)
	for _, k := range []gitstore.Kind{gitstore.Decision, gitstore.Article} {
		found, err := b.recall.Nearest(ctx, claims, maxNeighbours/2+1, k)
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			otherName, other := itemOf(e)
			if otherName != name && mayCompare(e) && recall.SameSubject(terms, other) &&
				!slices.ContainsFunc(near, func(n index.Entry) bool { return n.ID == e.ID }) {
				near = append(near, e)
			}
		}
	}
	return first(near, maxNeighbours+2), nil
}

func (b *Base) compare(ctx context.Context, model *llm.Model, c *comparison) error {
	c.items.part("group", strings.Join(c.groups, "\n"))
	b.progress("Comparing %s with %s", plain.Count(len(c.byName), "item"), model.Name)
	reply, err := ask[struct {
		Contradictions []struct{ First, Second, Detail string }
	}](ctx, b, model, "lint", c.items.String())
	if err != nil {
		return err
	}
	done := receipt{op: opCompare, text: "compare " + plain.Count(len(c.subjects), "item"), Covers: c.subjects}
	id := func(name string) gitstore.ID {
		return cmp.Or(c.byName[pageName(name)], c.byName[strings.Trim(name, "[]")])
	}
	for _, found := range first(reply.Contradictions, 100) {
		if one, other := id(found.First), id(found.Second); one != "" && other != "" && one != other {
			done.Conflicts = append(done.Conflicts, conflict{one, other, oneLine(found.Detail, 400)})
		}
	}
	return b.write(ctx, b.m, func(_ context.Context, d *memory.Draft) error { return done.addTo(d) })
}
