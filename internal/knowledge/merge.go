package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/llm"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

const maxMerge = 60000 // characters, of all the revisions together

// contested returns the articles that have concurrent revisions.
func (b *Base) contested(ctx context.Context) ([]Article, error) {
	s, err := b.shelf(ctx)
	if err != nil {
		return nil, err
	}
	found, err := b.articlesAt(ctx, s.contested...)
	return slices.DeleteFunc(found, func(a Article) bool { return len(a.Rivals) == 0 }), err
}

// ancestor returns the newest revision that all of an article's concurrent ones come from, if it is here.
func (b *Base) ancestor(ctx context.Context, a Article) (Article, error) {
	all, err := b.m.Index.Find(ctx, index.Query{Kinds: kind(gitstore.Article), Keys: []string{a.Path}, Ended: true})
	parents, descendants := map[gitstore.ID][]gitstore.ID{}, map[gitstore.ID]int{}
	for _, e := range all {
		parents[e.ID] = e.Replaces
	}
	for _, revision := range append([]Article{a}, a.Rivals...) {
		behind := distinct(revision.Entry.Replaces)
		for i := 0; i < len(behind); i++ {
			descendants[behind[i]]++
			behind = distinct(append(behind, parents[behind[i]]...))
		}
	}
	for _, e := range all {
		if common, ok := articleOf(e); ok && !e.Forgotten && descendants[e.ID] > len(a.Rivals) {
			return common, err
		}
	}
	return Article{}, err
}

// merge replaces an article's concurrent revisions with one. A revision that
// only gained links or sources has nothing to merge, so most merges need no model.
func (b *Base) merge(ctx context.Context, a Article, result *Compiled) error {
	ancestor, err := b.ancestor(ctx, a)
	if err != nil {
		return err
	}
	revisions := append([]Article{a}, a.Rivals...)
	var rewritten []Article
	for _, revision := range revisions {
		same := func(other Article) bool { return other.prose() == revision.prose() }
		if !same(ancestor) && !slices.ContainsFunc(rewritten, same) {
			rewritten = append(rewritten, revision)
		}
	}
	var merged *edit
	if len(rewritten) > 1 {
		if merged, err = b.askToMerge(ctx, rewritten, ancestor); err != nil {
			return fmt.Errorf("%s is not merged yet: %w", a.Path, err)
		}
	}
	err = b.write(ctx, b.m, func(ctx context.Context, d *memory.Draft) error {
		w, err := b.newWorkbench(ctx, nil)
		if err != nil {
			return err
		}
		p := pageOf(append(rewritten, a)[0])
		if p.edited = true; merged != nil {
			p.sections = slices.DeleteFunc(p.sections, func(s section) bool { return s.Heading != "" && !isKept(s.Heading) })
			p.summary = cmp.Or(oneLine(w.clean(p, merged.Summary), maxSummary), p.summary)
			p.setLead("", asSection("", w.clean(p, merged.Intro)))
			for _, s := range merged.Sections {
				if heading := cmp.Or(strings.Trim(oneLine(s.Heading, 100), "# "), "Details"); !isKept(heading) {
					p.section(heading).extend(asSection(heading, w.clean(p, s.Text)))
				}
			}
		}
		for _, revision := range revisions {
			p.takeLinksOf(revision)
		}
		p.front.setDate("updated", dayOf(time.Now()))
		if err := b.revise(d, w.sharing, p.article(), a.revisions()); err != nil {
			return err
		}
		result.Repaired = append(result.Repaired, w.repaired...)
		return receipt{op: opCompile, text: "merge " + a.Path, Updated: []string{a.Path}}.addTo(d)
	})
	if err == nil {
		result.Merged = append(result.Merged, a.Path)
	}
	return err
}

func (b *Base) askToMerge(ctx context.Context, revisions []Article, ancestor Article) (*edit, error) {
	model, err := b.requireModel()
	if err != nil {
		return nil, err
	}
	var material prompt
	a := revisions[0]
	for _, revision := range revisions {
		material.part("revision", revision.prose(), "path", a.Path, "by", revision.Entry.Author.Email, "summary", revision.Summary, "updated", revision.Updated())
	}
	if plain.Len(material.String()) > maxMerge {
		return nil, fmt.Errorf("%w: the revisions have over %d characters; `git know lint` names them, to merge by hand", llm.ErrBadReply, maxMerge)
	}
	if ancestor.Path != "" {
		material.article(ancestor, maxShownSize)
	}
	b.progress("Merging %s of %s with %s", plain.Count(len(revisions), "revision"), a.Path, model.Name)
	merged, err := ask[edit](ctx, b, model, "merge", material.String())
	if errors.Is(err, llm.ErrTooLong) { // a merge cannot be made in parts
		err = fmt.Errorf("%w; %s", err, needsMoreContext)
	}
	if err == nil && !merged.hasText() {
		err = fmt.Errorf("%w: the merged article is empty", llm.ErrBadReply)
	}
	return &merged, err
}

// takeLinksOf adds another revision's names, links and sources.
func (p *page) takeLinksOf(rival Article) {
	for _, field := range []string{"aliases", "tags", "connects", "consulted", "sources", "records"} {
		p.addTo(field, rival.front.names(field)...)
	}
	for _, s := range sectionsOf(rival.body) {
		for line := range strings.Lines(s.Text) {
			if line = strings.TrimSpace(line); isKept(s.Heading) && line != "" {
				p.section(s.Heading).extend(line)
			}
		}
	}
}
