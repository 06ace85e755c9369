package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

const (
	minWidth, minHeight = 40, 12
	wideWidth           = 110 // from here, boxes stand side by side
	maxMeasure          = 120 // a longer line of prose is hard to read
	chromeRows          = 3   // the header, the tabs and the footer
	frameRows           = 2
	frameColumns        = 4
)

type size struct{ width, height int }

// A layout is the sizes of the boxes. One that does not show has the zero size.
type layout struct{ list, page, aside size }

func (d *dashboard) layout() layout {
	p, all := d.pane(), size{d.width, d.height - chromeRows}
	left := size{min(d.width/2, 90), all.height}
	right, wide := size{d.width - left.width, all.height}, d.width >= wideWidth
	switch {
	case d.output != nil || !d.state.enabled:
		return layout{page: all}
	case p.list == nil && wide && p.page.page != nil && p.page.page.aside != nil:
		return layout{page: left, aside: right}
	case p.list == nil || p.reading && (!wide || len(p.rows) == 0):
		return layout{page: all}
	case len(p.rows) == 0:
		return layout{list: all}
	case wide:
		return layout{list: left, page: right}
	}
	top := min(len(p.rows)+frameRows, all.height*9/20)
	return layout{list: size{d.width, top}, page: size{d.width, all.height - top}}
}

// View implements [tea.Model].
func (d *dashboard) View() tea.View {
	view := tea.View{AltScreen: true}
	switch {
	case d.width == 0 || d.generation == 0:
	case d.width < minWidth || d.height < minHeight:
		view.Content = ansi.Wrap(fmt.Sprintf("The dashboard needs %dx%d; q quits.", minWidth, minHeight), d.width, "")
	default:
		body := d.body()
		if d.prompt != nil {
			menu := d.menu(len(body) - 3)
			copy(body[len(body)-len(menu):], menu)
		}
		var footer string
		footer, view.Cursor = d.footer()
		view.Content = strings.Join(slices.Concat([]string{d.header(), d.tabs()}, body, []string{footer}), "\n")
	}
	return view
}

// apart puts one text at each end of a width. The first gives way.
func apart(left, right string, width int) string {
	return fit(left, width-ansi.StringWidth(right)) + right
}

func (d *dashboard) header() string {
	branch := cmp.Or(d.state.Branch, fmt.Sprintf("detached at %.7s", d.state.Head))
	return apart(d.theme.draw(heading(" git know  "), strong(filepath.Base(d.Repo.Root())), dim(" on "), name(branch)),
		d.theme.draw(text(" "), d.state.agent, text(" ")), d.width)
}

func (d *dashboard) tabs() string {
	var long, short []span
	for i, p := range d.panes {
		number := fmt.Sprintf(" %d ", i+1)
		if paneID(i) == d.current && d.output == nil {
			current := span{text: number + p.name + " ", role: headingRole, look: chosenLink}
			long, short = append(long, current), append(short, current)
		} else {
			long, short = append(long, dim(number), text(p.name+" ")), append(short, dim(number))
		}
	}
	if d.theme.measure(long...) >= d.width {
		long = short
	}
	return fit(" "+d.theme.draw(long...), d.width)
}

func (d *dashboard) body() []string {
	p, l := d.pane(), d.layout()
	switch {
	case d.output != nil:
		return d.pageBox(d.output, l.page, true, true)
	case !d.state.enabled:
		return d.pageBox(&reader{page: welcome()}, l.page, true, true)
	case l.aside != size{}:
		p.aside.page = p.page.page.aside
		return beside(d.pageBox(&p.page, l.page, p.reading, false), d.pageBox(&p.aside, l.aside, false, false))
	case l.list == size{}:
		return d.pageBox(&p.page, l.page, p.reading, true)
	case l.page == size{}:
		return d.emptyBox(p, l.list)
	case l.list.width == d.width:
		return append(d.listBox(p, l.list), d.pageBox(&p.page, l.page, false, true)...)
	}
	return beside(d.listBox(p, l.list), d.pageBox(&p.page, l.page, p.reading, true))
}

func beside(left, right []string) []string {
	for i := range left {
		left[i] += right[i]
	}
	return left
}

// box frames rows that have been drawn, with a title on its top edge and a note on its bottom one.
func (d *dashboard) box(title, note string, rows []string, s size, active bool) []string {
	border, titleRole := borderRole, normalRole
	if active {
		border, titleRole = activeBorderRole, strongRole
	}
	edge := func(line string) string { return d.theme.draw(span{text: line, role: border}) }
	label := func(l span) (drawn, rule string) {
		if l.text != "" {
			drawn = " " + ansi.Truncate(d.theme.draw(l), s.width-6, "…") + " "
		}
		return drawn, strings.Repeat("─", s.width-3-ansi.StringWidth(drawn))
	}
	drawn, rule := label(span{text: title, role: titleRole})
	lines, side := []string{edge("╭─") + drawn + edge(rule+"╮")}, edge("│")
	for i := range s.height - frameRows {
		row := ""
		if i < len(rows) {
			row = rows[i]
		}
		lines = append(lines, side+fit(row, s.width-2)+side)
	}
	drawn, rule = label(dim(note))
	return append(lines, edge("╰"+rule)+drawn+edge("─╯"))
}

func (d *dashboard) pageBox(r *reader, s size, active, withAside bool) []string {
	if r.page == nil {
		return d.box("", "", []string{d.theme.draw(dim(" Reading…"))}, s, active)
	}
	r.layOut(d.theme, min(s.width-frameColumns, maxMeasure), withAside)
	rows, where := r.window(s.height - frameRows)
	padded := make([]string, len(rows))
	for i, row := range rows {
		padded[i] = " " + row
	}
	return d.box(r.page.title, where, padded, s, active)
}

func (p *pane) title() string {
	if p.words != "" {
		return p.name + " with “" + strings.TrimSpace(p.words) + "”"
	}
	return p.name
}

func (d *dashboard) emptyBox(p *pane, s size) []string {
	empty := &page{title: p.title()}
	switch {
	case p.listErr != nil:
		empty = errorPage(p.listErr)
	case p.listed == query{} || p.listed.words != "" && p.words == "":
		empty.add(dim("Reading…"))
	case p.words != "":
		empty.add(dim("Nothing matches."))
	default:
		empty.markdown(p.listing.empty)
	}
	return d.pageBox(&reader{page: empty}, s, false, false)
}

func (d *dashboard) listBox(p *pane, s size) []string {
	height := s.height - frameRows
	p.top = max(0, min(max(p.top, p.cursor-height+1), p.cursor, len(p.rows)-height))
	var rows []string
	for i := p.top; i < min(len(p.rows), p.top+height); i++ {
		r := p.rows[i]
		if r.key == p.marked {
			r.tail = warning("◆ compared with")
		}
		rows = append(rows, d.drawRow(r, s.width-2, i == p.cursor && r.key == p.selection().key))
	}
	total := thousands(len(p.rows))
	if !p.listsAll && p.listing.total < 0 {
		total += "+"
	} else if !p.listsAll {
		total = thousands(p.listing.total)
	}
	return d.box(p.title(), thousands(p.cursor+1)+" of "+total, rows, s, !p.reading)
}

func (d *dashboard) drawRow(r row, width int, chosen bool) string {
	paint := func(spans ...span) string {
		for i := range spans {
			if chosen {
				spans[i].look = inChosenRow
			}
		}
		return d.theme.draw(spans...)
	}
	mark, tail := text(" "), paint(text(" "), r.tail, text(" "))
	if chosen {
		mark = heading("▌")
	}
	if ansi.StringWidth(tail) > width/2 {
		tail = paint(text(" "))
	}
	room := width - ansi.StringWidth(tail)
	head := ansi.Truncate(paint(append([]span{mark}, r.spans...)...), room, "…")
	return head + paint(text(spaces(room-ansi.StringWidth(head)))) + tail
}

// menu is the box above the prompt: what went wrong, the completions, or the command's usage.
func (d *dashboard) menu(maxHeight int) []string {
	p, about := d.prompt, &page{}
	switch {
	case p.problem != "":
		about.paragraphs(bad("✗ " + p.problem))
	case len(p.choices) > 0:
		height, column := min(len(p.choices), maxHeight-frameRows, 10), 0
		for _, c := range p.choices {
			column = max(column, ansi.StringWidth(c.word))
		}
		top, rows, slash := max(0, p.chosen-height+1), []string{}, ""
		if p.command == nil {
			slash = "/"
		}
		for i, c := range p.choices[top : top+height] {
			spans := []span{name(slash + c.word), dim(spaces(column+2-ansi.StringWidth(c.word)) + c.about)}
			rows = append(rows, d.drawRow(row{spans: spans}, d.width-2, top+i == p.chosen))
		}
		return d.box("", fmt.Sprintf("%d of %d · tab completes", p.chosen+1, len(p.choices)), rows, size{d.width, height + frameRows}, true)
	case p.command != nil:
		about = p.command.usage()
	default:
		about.add(dim("No command starts so."))
	}
	r := &reader{page: about}
	r.layOut(d.theme, min(d.width-frameColumns, maxMeasure), false)
	return d.pageBox(r, size{d.width, min(len(r.rows)+frameRows, maxHeight)}, true, false)
}

func (d *dashboard) footer() (string, *tea.Cursor) {
	input := func(label string, e *editor) (string, *tea.Cursor) {
		shown, column := e.window(d.width - len(label) - 1)
		return d.theme.draw(heading(label), text(shown)), tea.NewCursor(len(label)+column, d.height-1)
	}
	status := d.status
	switch {
	case d.prompt != nil:
		return input(" /", &d.prompt.editor)
	case d.search != nil:
		return input(" Find: ", d.search)
	case len(d.queue) > 0:
		status = dim("Running /" + d.queue[0].line + "…")
	case status.text == "" && len(d.warnings) > 0 && d.output == nil:
		return apart(" "+d.theme.draw(warning(d.warnings.String())), d.theme.draw(strong("  ?"), dim(" more ")), d.width), nil
	}
	if status.text != "" {
		return fit(" "+d.theme.draw(status), d.width), nil
	}
	// In a narrow window the first hints go, since the last lead to all the others.
	var spans []span
	for hint := range slices.Chunk(d.hints(), 2) {
		spans = append(spans, strong(" "+hint[0]), dim(" "+hint[1]+" "))
	}
	for d.theme.measure(spans...) > d.width {
		spans = spans[2:]
	}
	return d.theme.draw(spans...), nil
}
