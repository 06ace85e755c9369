package tui

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/git-know/git-know/internal/plain"
)

// A span is text in one role. It may hold anything: [theme.draw] makes it safe.
type span struct {
	text string
	role role
	link link
	look look
}

// A look marks a span as the one that the keys act on.
type look int

const (
	usual look = iota
	inChosenRow
	chosenLink
)

// A link leads to the page of a key in a pane. The zero link leads nowhere.
type link struct {
	pane paneID
	key  string
}

func text(s string) span    { return span{text: s} }
func dim(s string) span     { return span{text: s, role: dimRole} }
func strong(s string) span  { return span{text: s, role: strongRole} }
func heading(s string) span { return span{text: s, role: headingRole} }
func name(s string) span    { return span{text: s, role: nameRole} }
func good(s string) span    { return span{text: s, role: goodRole} }
func warning(s string) span { return span{text: s, role: warningRole} }
func bad(s string) span     { return span{text: s, role: badRole} }

func linked(label string, pane paneID, key string) span {
	return span{text: label, role: nameRole, link: link{pane, key}}
}

// remark is an aside in brackets, or nothing.
func remark(parts ...string) span {
	if joined := strings.Join(parts, "; "); joined != "" {
		return dim(" (" + joined + ")")
	}
	return span{}
}

// Terminals disagree on the width of an emoji that is joined, coloured or toned, and a wrong guess breaks the frame.
var emojiJoints = plain.Pattern(`(\p{So})[\x{200D}\x{FE0F}\x{1F3FB}-\x{1F3FF}]+|\x{FE0F}`)

func flatten(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(plain.Text(s), "\n", " "), "\t", "    ")
	return emojiJoints().ReplaceAllString(s, "$1")
}

// draw is the one way to the screen, so that no stored text can send the terminal an escape code.
func (t *theme) draw(spans ...span) string {
	var out strings.Builder
	for _, s := range spans {
		style := t.styles[s.role]
		switch s.look {
		case inChosenRow:
			style = style.Background(t.selection)
			if s.role == normalRole {
				style = style.Bold(true)
			}
		case chosenLink:
			style = style.Reverse(true)
		case usual:
		}
		if s.text != "" {
			out.WriteString(style.Render(flatten(s.text)))
		}
	}
	return out.String()
}

func (t *theme) measure(spans ...span) int { return ansi.StringWidth(t.draw(spans...)) }

// fit cuts or pads what has been drawn to a width.
func fit(drawn string, width int) string {
	drawn = ansi.Truncate(drawn, max(width, 0), "…")
	return drawn + spaces(width-ansi.StringWidth(drawn))
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// A line is a paragraph. When it wraps, it hangs from the end of its lead.
type line struct {
	lead  span
	spans []span
}

// A page is what a box shows, before it has a width.
type page struct {
	title string
	lines []line
	aside *page // goes beside it in a wide window, and otherwise below
}

func (p *page) add(spans ...span) { p.item(span{}, spans...) }

func (p *page) item(lead span, spans ...span) { p.lines = append(p.lines, line{lead, spans}) }

func (p *page) gap() {
	if n := len(p.lines); n > 0 && len(p.lines[n-1].spans) > 0 {
		p.add()
	}
}

func (p *page) section(title string) {
	p.gap()
	p.add(heading(title))
}

// field adds a labelled value, unless it is empty.
func (p *page) field(label string, value ...span) {
	if len(value) > 0 && value[0].text != "" {
		p.item(dim(fmt.Sprintf("%-9s ", label)), value...)
	}
}

// paragraphs adds a text that may have several lines.
func (p *page) paragraphs(s span) {
	for s.text = range strings.SplitSeq(plain.Text(s.text), "\n") {
		p.add(s)
	}
}

// maxItems is the most that a section lists.
const maxItems = 100

// addList adds a section with a line for each item, unless there are none.
func addList[T any](p *page, title string, items []T, describe func(T) (lead span, spans []span)) {
	if len(items) > 0 {
		p.section(title)
	}
	for _, item := range items[:min(len(items), maxItems)] {
		lead, spans := describe(item)
		p.item(lead, spans...)
	}
	if len(items) > maxItems {
		p.item(text("  "), dim("and "+thousands(len(items)-maxItems)+" more"))
	}
}

func bullet(spans ...span) (span, []span) { return dim("• "), spans }

func textItem(s string) (span, []span) { return bullet(text(s)) }

func fileItem(path string) (span, []span) { return bullet(linked(path, mapPane, path)) }

func thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

// A reader is a page on the screen.
type reader struct {
	page   *page
	scroll int
	chosen int // the link that Enter follows, counting from 1

	laidOut layoutKey
	rows    []string
	links   []placedLink
}

type layoutKey struct {
	page          *page
	theme         *theme
	width, chosen int
	withAside     bool
}

// A placedLink is somewhere in the rows from first to last.
type placedLink struct {
	link
	first, last int
}

// layOut wraps the page, unless it is wrapped so already.
func (r *reader) layOut(t *theme, width int, withAside bool) {
	key := layoutKey{r.page, t, width, r.chosen, withAside}
	if key == r.laidOut {
		return
	}
	r.laidOut, r.rows, r.links = key, nil, nil
	if r.page == nil {
		return
	}
	whole := page{lines: r.page.lines[:len(r.page.lines):len(r.page.lines)]}
	if aside := r.page.aside; aside != nil && withAside {
		whole.gap()
		whole.lines = append(whole.lines, aside.lines...)
	}
	for _, l := range whole.lines {
		r.wrap(t, l, width)
	}
}

func (r *reader) wrap(t *theme, l line, width int) {
	known, body := len(r.links), ""
	for _, s := range l.spans {
		if s.link != (link{}) {
			if r.links = append(r.links, placedLink{link: s.link, first: len(r.rows)}); len(r.links) == r.chosen {
				s.look = chosenLink
			}
		}
		body += t.draw(s)
	}
	lead := t.draw(l.lead)
	if ansi.StringWidth(lead) > width*2/3 {
		lead, body = "", lead+body
	}
	indent := ansi.StringWidth(lead)
	for row := range strings.SplitSeq(lipgloss.Wrap(body, width-indent, ""), "\n") {
		r.rows, lead = append(r.rows, lead+row), spaces(indent)
	}
	for i := known; i < len(r.links); i++ {
		r.links[i].last = len(r.rows) - 1
	}
}

// window returns the rows that show in a height, and says where they are if they are not all.
func (r *reader) window(height int) (rows []string, where string) {
	r.scroll = max(0, min(r.scroll, len(r.rows)-height))
	end := min(len(r.rows), r.scroll+height)
	if len(r.rows) > height {
		where = fmt.Sprintf("lines %d–%d of %s", r.scroll+1, end, thousands(len(r.rows)))
	}
	return r.rows[r.scroll:end], where
}

// step chooses the next link, or the one before, and scrolls to it.
func (r *reader) step(by, height int) {
	n := len(r.links)
	if n == 0 {
		return
	}
	if r.chosen == 0 && by < 0 {
		r.chosen = 1
	}
	r.chosen = (r.chosen-1+by+n)%n + 1
	l := r.links[r.chosen-1]
	r.scroll = min(max(r.scroll, l.last-height+1), l.first)
}
