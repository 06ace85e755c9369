package tui

import (
	"image/color"

	"charm.land/lipgloss/v2"
)

// A role is what a piece of text is for. Nothing is told by colour alone.
type role int

const (
	normalRole role = iota
	dimRole
	strongRole
	headingRole
	nameRole // an id, a path or code
	goodRole
	warningRole
	badRole
	borderRole
	activeBorderRole
	roles
)

// A theme is the style of each role. It leaves the terminal its own background and text colour.
type theme struct {
	styles    [roles]lipgloss.Style
	selection color.Color // behind the chosen row
}

// terminalTheme uses the terminal's own palette, for one that has few colours or has not said what its background is.
func terminalTheme() *theme {
	t := newTheme(lipgloss.Magenta, lipgloss.Cyan, lipgloss.Green, lipgloss.Yellow, lipgloss.Red)
	t.styles[dimRole], t.styles[borderRole] = lipgloss.NewStyle().Faint(true), lipgloss.NewStyle().Faint(true)
	return t
}

// themeFor takes its colours from the 256, so that most terminals show them exactly.
func themeFor(dark bool) *theme {
	pick := func(onLight, onDark lipgloss.ANSIColor) color.Color { return lipgloss.LightDark(dark)(onLight, onDark) }
	t := newTheme(pick(91, 141), pick(25, 74), pick(28, 114), pick(130, 179), pick(160, 203))
	t.styles[dimRole], t.styles[borderRole] = lipgloss.NewStyle().Foreground(pick(242, 246)), lipgloss.NewStyle().Foreground(pick(249, 240))
	t.selection = pick(254, 237)
	return t
}

func newTheme(accent, name, good, warning, bad color.Color) *theme {
	base := lipgloss.NewStyle()
	return &theme{selection: lipgloss.NoColor{}, styles: [roles]lipgloss.Style{
		strongRole:       base.Bold(true),
		headingRole:      base.Bold(true).Foreground(accent),
		nameRole:         base.Foreground(name),
		goodRole:         base.Foreground(good),
		warningRole:      base.Foreground(warning),
		badRole:          base.Foreground(bad),
		activeBorderRole: base.Foreground(accent),
	}}
}
