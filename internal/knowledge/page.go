package knowledge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/text/markdown"
)

// A page is an article that is being changed.
type page struct {
	was      Article // it has no record if the page is new
	front    frontMatter
	summary  string
	sections []section
	edited   bool // in more than its links back
}

func pageOf(a Article) *page {
	return &page{was: a, front: slices.Clone(a.front), summary: a.Summary, sections: sectionsOf(a.body)}
}

func (p *page) isNew() bool { return p.was.Entry.ID == "" }

func (p *page) article() Article {
	front := p.was.rawFront
	if p.edited {
		front = p.front.String()
	}
	return newArticle(p.was.Path, front, joinSections(p.sections), p.summary)
}

// section returns the one with this heading. A new one goes before the links, and those before the sources.
func (p *page) section(heading string) *section {
	at := sectionAt(p.sections, heading)
	if at < 0 {
		at = slices.IndexFunc(p.sections, func(s section) bool { return isKept(s.Heading) })
		if isKept(heading) {
			at = sectionAt(p.sections, sourcesHeading)
		}
		if at < 0 {
			at = len(p.sections)
		}
		p.sections = slices.Insert(p.sections, at, section{Heading: heading})
	}
	return &p.sections[at]
}

// extend adds a text to the end of a section, unless it is there.
func (s *section) extend(text string) {
	if strings.Contains(s.Text+"\n", text+"\n") {
		return
	}
	gap := "\n\n"
	if strings.HasPrefix(text, "- ") && strings.HasPrefix(s.Text[strings.LastIndex(s.Text, "\n")+1:], "- ") {
		gap = "\n"
	}
	s.Text = markdown.TrimLines(markdown.Closed(s.Text) + gap + text)
}

// setLead gives the page a title and the text under it. An empty one keeps what is there.
func (p *page) setLead(title, intro string) {
	lead := p.sections[0].Text
	if blocks := markdown.Blocks(lead); len(blocks) > 0 && blocks[0].Level == 1 {
		lead = strings.TrimPrefix(lead, blocks[0].Source)
	}
	title = cmp.Or(title, p.was.Title)
	p.sections[0].Text = markdown.TrimLines("# " + title + "\n\n" + cmp.Or(intro, lead))
	p.front.setText("title", title)
}

func (p *page) addTo(field string, values ...string) {
	if had := p.front.names(field); len(distinct(append(slices.Clone(had), values...))) > len(had) {
		p.front.setList(field, append(had, values...))
	}
}

// relate lists an article under the related ones, unless the page links to it already.
func (p *page) relate(s *shelf, target string) {
	if target != p.was.Path && !slices.ContainsFunc(linksIn(joinSections(p.sections)), func(link string) bool { return s.resolve(link) == target }) {
		p.section(relatedHeading).extend("- " + linkTo(target))
	}
}

// asSection fits a model's text under a heading. It may have repeated that
// heading, or added others of its level, which would start new sections.
func asSection(heading, text string) string {
	var kept strings.Builder
	for _, b := range markdown.Blocks(markdown.TrimLines(text)) {
		isRepeated := kept.Len() == 0 && (b.Level == 1 || strings.EqualFold(b.Text, heading))
		switch {
		case b.Level == 0 || b.Level > 2:
			kept.WriteString(b.Source)
		case isRepeated:
		case b.HasGapAfter():
			kept.WriteString("### " + b.Text + "\n\n")
		default:
			kept.WriteString("### " + b.Text + "\n")
		}
	}
	return markdown.Closed(markdown.TrimLines(kept.String()))
}
