package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/llm"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

const maxArticleBytes = 400 << 10

// An edit is what a model wants changed in one article. prompts/compile.md says what each field means.
type edit struct {
	Path, Title, Summary, Intro     string
	Aliases, Tags, Related, Sources texts
	Sections                        []section
}

func (e edit) hasText() bool {
	return strings.TrimSpace(e.Intro) != "" || slices.ContainsFunc(e.Sections, func(s section) bool {
		return strings.TrimSpace(s.Text) != "" && !isKept(s.Heading)
	})
}

// A workbench applies a model's edits to the base as it is now, with the write lock held.
type workbench struct {
	b        *Base
	shelf    *shelf
	sharing  sharing
	shown    map[gitstore.ID]bool // the revisions that the model has read in full
	pages    []*page
	repaired []string
}

func (b *Base) newWorkbench(ctx context.Context, shown map[gitstore.ID]bool) (*workbench, error) {
	s, err := b.shelf(ctx)
	sharing, sharingErr := b.sharing(ctx)
	return &workbench{b: b, shelf: s, sharing: sharing, shown: shown}, errors.Join(err, sharingErr)
}

func (w *workbench) repair(format string, args ...any) {
	w.repaired = distinct(append(w.repaired, oneLine(fmt.Sprintf(format, args...), 300)))
}

func (w *workbench) page(ctx context.Context, path string) (*page, error) {
	if i := slices.IndexFunc(w.pages, func(p *page) bool { return p.was.Path == path }); i >= 0 {
		return w.pages[i], nil
	}
	found, err := w.b.articlesAt(ctx, path)
	p := pageOf(append(found, newArticle(path, "", "", ""))[0])
	w.pages = append(w.pages, p)
	return p, err
}

func (w *workbench) apply(ctx context.Context, edits []edit, sources []index.Entry) error {
	// Every article has its place before any link is checked, and concepts before what connects them.
	for _, connecting := range []bool{false, true} {
		for i := range edits {
			if e := &edits[i]; strings.HasPrefix(pageName(e.Path), connections+"/") == connecting {
				if err := w.place(e); err != nil {
					return err
				}
			}
		}
	}
	for _, e := range edits {
		p, err := w.page(ctx, e.Path)
		if err != nil {
			return err
		}
		w.edit(p, e)
		if err := w.cite(ctx, p, e.Sources, sources); err != nil {
			return err
		}
	}
	w.sharing.holdBack(w.pages)
	return w.linkBack(ctx)
}

// place gives an edit the path of an article that exists, or a safe one for a new article.
func (w *workbench) place(e *edit) error {
	given := e.Path
	if e.Path = w.shelf.resolve(given); e.Path != "" {
		return nil
	}
	slug := cmp.Or(slugOf(path.Base(pageName(given))), slugOf(e.Title))
	if e.Path = concepts + "/" + slug; strings.HasPrefix(pageName(given), connections+"/") && len(w.resolveAll(e.Related)) >= 2 {
		e.Path = connections + "/" + slug
	}
	existing := w.shelf.resolve(e.Path)
	if !validPath(e.Path) || existing == "" && !e.hasText() {
		return fmt.Errorf("%w: its new article %q has no name or no text", llm.ErrBadReply, oneLine(given, 80))
	}
	if e.Path = cmp.Or(existing, e.Path); e.Path != strings.TrimSuffix(given, ".md") {
		w.repair("%q is filed as %s", given, e.Path)
	}
	w.shelf.add(e.Path)
	return nil
}

func (w *workbench) resolveAll(targets []string) (paths []string) {
	for _, target := range targets {
		paths = append(paths, w.shelf.guess(target))
	}
	return distinct(paths)
}

// clean makes a model's text fit to store, and to share later. A link to nothing becomes plain words.
func (w *workbench) clean(p *page, text string) string {
	return rewriteLinks(w.b.m.Repo.Portable(plain.Text(text)), func(l link, written string) string {
		if found := w.shelf.guess(l.target); found != "" {
			l.target = found
			return l.String()
		} else if outsideArticles(l.target) {
			return written
		}
		w.repair("%s linked to %q, which does not exist", p.was.Path, l.target)
		return cmp.Or(l.label, strings.ReplaceAll(path.Base(pageName(l.target)), "-", " "))
	})
}

func (w *workbench) edit(p *page, e edit) {
	line := func(text string, limit int) string { return oneLine(w.clean(p, text), limit) }
	// What the model has not read, it may add to, but not replace.
	mayReplace := !p.edited && (p.isNew() || w.shown[p.was.Entry.ID])
	_, intro, _ := markdown.SplitFront(e.Intro) // it should have none
	if intro = asSection("", w.clean(p, intro)); mayReplace {
		p.setLead(line(e.Title, 120), intro)
		if summary := line(e.Summary, maxSummary); summary != "" || p.isNew() {
			p.summary = summary
		}
	} else if p.setLead(p.front.text("title"), ""); intro != "" && !strings.Contains(p.sections[0].Text, intro) {
		p.section("Details").extend(intro)
	}
	written := map[string]bool{}
	for _, s := range e.Sections {
		heading := cmp.Or(strings.Trim(line(s.Heading, 100), "# "), "Details")
		if isKept(heading) {
			e.Related = append(e.Related, linksIn(s.Text)...)
			continue
		}
		if text := asSection(heading, w.clean(p, s.Text)); mayReplace && !written[heading] {
			p.section(heading).Text = text
		} else if text != "" {
			p.section(heading).extend(text)
		}
		written[heading] = true
	}
	for _, alias := range first(e.Aliases, 8) {
		p.addTo("aliases", line(alias, 60))
	}
	for _, tag := range first(e.Tags, 8) {
		p.addTo("tags", slugOf(tag))
	}
	for _, target := range first(e.Related, 20) {
		switch found := w.shelf.guess(target); {
		case found == "" && !outsideArticles(target):
			w.repair("%s linked to %q, which does not exist", p.was.Path, pageName(target))
		case found != "" && found != p.was.Path:
			if p.relate(w.shelf, found); strings.HasPrefix(p.was.Path, connections+"/") {
				p.addTo("connects", found)
			}
		}
	}
	p.edited = true
}

// cite records what an edit drew on. If the model does not say, that is the whole batch.
func (w *workbench) cite(ctx context.Context, p *page, names []string, batch []index.Entry) error {
	used := slices.DeleteFunc(slices.Clone(batch), func(source index.Entry) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, source.ID.Short()) })
	})
	if len(used) == 0 {
		used = batch
	}
	listed := p.section(sourcesHeading)
	// The model has been shown the replacements of these, so the article no longer rests on them.
	replacing := slices.ContainsFunc(batch, func(source index.Entry) bool { return len(source.Replaces) > 0 })
	cited, err := w.b.byIDs(ctx, p.was.records())
	for id, old := range cited {
		if w.shown[p.was.Entry.ID] && replacing && !old.Live() && !old.Forgotten {
			p.front.setList("records", slices.DeleteFunc(p.front.names("records"), func(name string) bool { return name == string(id) }))
			listed.Text = markdown.TrimLines(strings.ReplaceAll(listed.Text+"\n", sourceLine(old)+"\n", ""))
		}
	}
	for _, source := range used {
		if source.Kind != gitstore.LogEntry {
			p.addTo("records", string(source.ID))
			listed.extend(sourceLine(source))
		} else if p.addTo("sources", source.Key+".md"); !slices.ContainsFunc(linksIn(listed.Text), func(link string) bool { return pageName(link) == source.Key }) {
			listed.extend("- " + linkTo(source.Key))
		}
	}
	today := dayOf(time.Now())
	if p.isNew() {
		p.front.setDate("created", today)
	}
	p.front.setDate("updated", today)
	return err
}

// sourceLine names a finding and does not quote it, so that forgetting it leaves no copy here.
func sourceLine(finding index.Entry) string {
	return "- " + string(finding.Kind) + " " + finding.ID.Short()
}

// linkBack makes each article that an edited one links to link back to it.
func (w *workbench) linkBack(ctx context.Context) error {
	for _, from := range slices.Clone(w.pages) {
		for _, link := range from.article().links() {
			target := w.shelf.resolve(link)
			if target == "" || strings.HasPrefix(target, answers+"/") || from.was.isAnswer() {
				continue
			}
			to, err := w.page(ctx, target)
			if err != nil {
				return err
			}
			if w.sharing.mayLinkBack(to, from.was.Path) {
				to.relate(w.shelf, from.was.Path)
			}
		}
	}
	return nil
}

// save adds a revision for each page that has changed.
func (w *workbench) save(d *memory.Draft) (created, updated []string, err error) {
	for _, p := range w.pages {
		a := p.article()
		switch {
		case len(a.Markdown()) > maxArticleBytes:
			return nil, nil, fmt.Errorf("%w: %s would be over the limit of %d KiB", llm.ErrBadReply, a.Path, maxArticleBytes>>10)
		case p.isNew():
			created = append(created, a.Path)
		case a.body == pageOf(p.was).article().body && a.rawFront == p.was.rawFront && a.Summary == p.was.Summary:
			continue
		case p.edited:
			updated = append(updated, a.Path)
		}
		// Rivals stay, since nothing here has taken them in.
		p.was.Rivals = nil
		if err := w.b.revise(d, w.sharing, a, p.was.revisions()); err != nil {
			return nil, nil, err
		}
	}
	return created, updated, nil
}
