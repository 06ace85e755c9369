package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/git-know/git-know/internal/plain"
)

// maxInput is the most characters on a line, which is room for the longest text and reason.
const maxInput = 10000

// An editor is one line of input, with a shell's keys. The text input of
// Bubbles searches PATH for a clipboard when it is linked in, which every hook
// call would wait for.
type editor struct {
	runes  []rune
	cursor int
}

func (e *editor) String() string { return string(e.runes) }

func (e *editor) insert(typed string) {
	runes := []rune(strings.NewReplacer("\n", " ", "\t", " ").Replace(plain.Text(typed)))
	runes = runes[:min(len(runes), maxInput-len(e.runes))]
	e.runes = slices.Insert(e.runes, e.cursor, runes...)
	e.cursor += len(runes)
}

func (e *editor) cut(from, to int) {
	e.runes, e.cursor = slices.Delete(e.runes, from, to), from
}

// skip returns where the run of spaces, or of other characters, that the cursor would cross next ends.
func (e *editor) skip(at, direction int, space bool) int {
	for next := at + min(direction, 0); next >= 0 && next < len(e.runes) && e.runes[next] == ' ' == space; next += direction {
		at += direction
	}
	return at
}

func (e *editor) word(direction int) int {
	return e.skip(e.skip(e.cursor, direction, true), direction, false)
}

func (e *editor) press(key tea.KeyPressMsg) {
	before, after := max(e.cursor-1, 0), min(e.cursor+1, len(e.runes))
	switch key.String() {
	case "left", "ctrl+b":
		e.cursor = before
	case "right", "ctrl+f":
		e.cursor = after
	case "alt+b", "alt+left", "ctrl+left":
		e.cursor = e.word(-1)
	case "alt+f", "alt+right", "ctrl+right":
		e.cursor = e.word(1)
	case "home", "ctrl+a":
		e.cursor = 0
	case "end", "ctrl+e":
		e.cursor = len(e.runes)
	case "backspace", "ctrl+h":
		e.cut(before, e.cursor)
	case "delete", "ctrl+d":
		e.cut(e.cursor, after)
	case "ctrl+w", "alt+backspace":
		e.cut(e.word(-1), e.cursor)
	case "ctrl+u":
		e.cut(0, e.cursor)
	case "ctrl+k":
		e.cut(e.cursor, len(e.runes))
	default:
		e.insert(key.Text)
	}
}

// window returns the part of the line that shows in a width, and the cursor's column in it.
func (e *editor) window(width int) (shown string, column int) {
	column = ansi.StringWidth(flatten(string(e.runes[:e.cursor])))
	hidden := max(0, column-width+1)
	return ansi.Cut(flatten(e.String()), hidden, hidden+width), column - hidden
}
