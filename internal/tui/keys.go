package tui

import (
	"math"

	tea "charm.land/bubbletea/v2"
)

func (d *dashboard) press(key tea.KeyPressMsg) tea.Cmd {
	switch pressed := key.String(); {
	case pressed == "ctrl+z":
		return tea.Suspend
	case pressed == "ctrl+l":
		d.refresh()
		return tea.ClearScreen
	case d.prompt != nil:
		return d.pressInPrompt(key)
	case d.search != nil:
		d.pressInSearch(key)
	case pressed == "ctrl+c":
		return tea.Quit
	default:
		d.pressInPane(pressed)
	}
	return nil
}

func (d *dashboard) paste(pasted string) {
	if d.prompt != nil {
		d.prompt.insert(pasted)
		d.prompt.edited(d.commands)
	} else if d.search != nil {
		d.search.insert(pasted)
		d.pane().find(d.search.String())
	}
}

func (d *dashboard) pressInSearch(key tea.KeyPressMsg) {
	switch p := d.pane(); key.String() {
	case "esc", "ctrl+c":
		d.search = nil
		p.find("")
	case "enter":
		d.search = nil
	case "up":
		p.move(-1)
	case "down":
		p.move(1)
	default:
		d.search.press(key)
		p.find(d.search.String())
	}
}

// focus returns the page that has the keys, or nil if a list has them.
func (d *dashboard) focus() *reader {
	if p := d.pane(); d.output == nil && (p.list == nil || p.reading) {
		return &p.page
	}
	return d.output
}

func (d *dashboard) pressInPane(key string) {
	p, r, screenful := d.pane(), d.focus(), d.layout().page.height-frameRows
	if r == nil {
		screenful = d.layout().list.height - frameRows
	}
	moves := map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -screenful, "pgdown": screenful,
		"home": -math.MaxInt32 / 2, "g": -math.MaxInt32 / 2, "end": math.MaxInt32 / 2, "G": math.MaxInt32 / 2,
	}
	if by, isMove := moves[key]; isMove && r != nil {
		r.scroll += by
		p.aside.scroll += by
	} else if isMove {
		p.move(by)
	}
	switch key {
	case "1", "2", "3", "4", "5", "6", "7", "8":
		d.switchTo(int(key[0] - '1'))
	case "right", "l":
		d.switchTo(int(d.current) + 1)
	case "left", "h":
		d.switchTo(int(d.current) - 1)
	case "tab", "shift+tab":
		d.tab(r, map[string]int{"tab": 1, "shift+tab": -1}[key], screenful)
	case "enter":
		d.enter(r)
	case "esc", "backspace":
		d.back()
	case "f", "ctrl+f":
		d.startSearch()
	case "space", "m":
		if at := p.keyAt(p.cursor); p.compares && at == p.marked {
			p.marked = ""
		} else if p.compares {
			p.marked = at
		}
	case "/", ":":
		d.openPrompt("", "")
	case "?":
		d.output = &reader{page: d.help()}
	case "q":
		d.quitting, d.output = d.output == nil, nil
	}
}

func (d *dashboard) switchTo(n int) {
	d.current, d.output, d.trail = paneID((n+len(d.panes))%len(d.panes)), nil, nil
}

// tab steps through the links of a page that was opened, and otherwise through the panes.
func (d *dashboard) tab(r *reader, by, screenful int) {
	if d.followsLinks() {
		r.step(by, screenful)
	} else {
		d.switchTo(int(d.current) + by)
	}
}

func (d *dashboard) followsLinks() bool {
	return (d.output != nil || d.pane().reading) && len(d.focus().links) > 0
}

func (d *dashboard) enter(r *reader) {
	switch p := d.pane(); {
	case r == nil:
		p.reading = p.selection().key != ""
	case r.chosen > 0 && r.chosen <= len(r.links):
		d.follow(r.links[r.chosen-1].link)
	case d.output != nil:
		d.output = nil
	case len(r.links) > 0:
		p.reading = true
		r.step(1, d.layout().page.height-frameRows)
	}
}

func (d *dashboard) back() {
	switch p := d.pane(); {
	case d.output != nil:
		d.output = nil
	case len(d.trail) > 0:
		p.reading, p.followed = false, ""
		d.visit(d.trail[len(d.trail)-1])
		d.trail = d.trail[:len(d.trail)-1]
	case p.reading:
		p.reading, p.followed, p.page.chosen = false, "", 0
	case p.words != "":
		p.find("")
	default:
		p.marked = ""
	}
}

// startSearch filters the pane's list, or from a pane with none the decisions.
func (d *dashboard) startSearch() {
	if d.pane().list == nil {
		d.current = decisionsPane
	}
	d.switchTo(int(d.current))
	d.pane().reading, d.search = false, &editor{}
	d.search.insert(d.pane().words)
}
