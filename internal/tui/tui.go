// Package tui is the dashboard.
//
// Each pane is a list and a page, made by two functions of the memory. They run
// in the background whenever what is wanted differs from what was last asked
// for, so a key never waits for git. A slash command runs the shell's command,
// and shows what that printed.
package tui

import (
	"context"
	"errors"
	"os"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
)

// Options connect the dashboard to the rest of the program.
type Options struct {
	Repo   *gitstore.Repo
	Colour bool
	Root   *cobra.Command // its commands, for their usage and flags
	// Command runs a command line, and returns what it printed.
	Command func(ctx context.Context, args []string, warn func(string)) (output string, err error)
}

// Run shows the dashboard on the standard streams until the user quits.
func Run(ctx context.Context, opts Options) error {
	profile := colorprofile.ASCII // which keeps bold and underline
	if opts.Colour {
		profile = max(colorprofile.Env(os.Environ()), profile)
	}
	d := &dashboard{Options: opts, ctx: ctx, profile: profile, theme: terminalTheme(), panes: newPanes(), commands: slashCommands(opts.Root)}
	_, err := tea.NewProgram(d, tea.WithContext(ctx), tea.WithColorProfile(profile)).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

// A dashboard is the whole state of the screen.
type dashboard struct {
	Options
	ctx           context.Context
	width, height int
	profile       colorprofile.Profile
	theme         *theme

	state      repoState
	generation int // counts the changes to the repository; 0 until it has been looked at
	warnings   warnings

	panes   []*pane
	current paneID
	trail   []place // where links were followed from
	output  *reader // a command's, in front of the panes

	commands []slashCommand
	prompt   *prompt
	search   *editor
	queue    []job // the first is running
	status   span  // what the last command said, until the next key
	quitting bool
}

func (d *dashboard) pane() *pane { return d.panes[d.current] }

// Init implements [tea.Model].
func (d *dashboard) Init() tea.Cmd {
	first := func() tea.Msg { return tick(readState(d.ctx, d.Repo)) }
	if d.profile < colorprofile.ANSI256 {
		return first
	}
	return tea.Batch(first, tea.RequestBackgroundColor)
}

// Update implements [tea.Model].
func (d *dashboard) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		d.width, d.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		d.theme = themeFor(msg.IsDark())
	case tea.KeyPressMsg:
		d.status = span{}
		next = d.press(msg)
	case tea.PasteMsg:
		d.paste(msg.Content)
	case tick:
		d.notice(repoState(msg))
		next = d.watch()
	case listLoaded:
		d.warnings = msg.warnings
		msg.pane.listJob.end()
		msg.pane.setList(msg)
	case pageLoaded:
		d.warnings = msg.warnings
		if msg.pane.pageJob.end(); msg.page != nil {
			msg.pane.setPage(msg)
		}
	case overdue:
		msg.pane.await(msg)
	case completed:
		if d.prompt != nil {
			d.prompt.offer(msg)
		}
	case finished:
		next = d.finish(msg)
	}
	// What the user has entered is not dropped by quitting straight after it.
	if d.quitting && len(d.queue) == 0 {
		return d, tea.Quit
	}
	return d, tea.Batch(next, d.load())
}
