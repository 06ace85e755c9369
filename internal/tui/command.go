package tui

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
)

// A slashCommand is one of the shell's, or help or quit.
type slashCommand struct{ *cobra.Command }

// slashCommands leaves out those that may ask a question or call a model.
func slashCommands(root *cobra.Command) []slashCommand {
	commands := []slashCommand{{&cobra.Command{Use: "help", Short: "List the keys and the commands"}}}
	const names = "decide reject learn amend update edit snapshot restore show search sessions log diff why map confirm forget sync init"
	for name := range strings.FieldsSeq(names) {
		if cmd, _, err := root.Find([]string{name}); err == nil {
			commands = append(commands, slashCommand{cmd})
		}
	}
	return append(commands, slashCommand{&cobra.Command{Use: "quit", Short: "Leave the dashboard"}})
}

func (c slashCommand) needsArguments() bool {
	return c.Name() == "update" || c.ValidateArgs(nil) != nil
}

// takesProse reports whether what follows a flag, or with "" the command itself, is a text of several words.
func (c slashCommand) takesProse(flag string) bool {
	return slices.Contains([]string{"decide", "reject", "learn", "amend", "update", "snapshot", "restore"}, c.Name()) &&
		!slices.Contains([]string{"file", "replaces", "task-id", "status"}, flag)
}

// arguments splits a line as a shell would, but a text needs no quotes: it runs up to the next flag.
func (c slashCommand) arguments(line string) (args []string, err error) {
	words, err := splitWords(line)
	flag, prose := "", "" // the flag that waits for its value, and the text so far as it was written
	for _, w := range words {
		name, isFlag := c.flag(w)
		switch {
		case isFlag:
			args, flag, prose = append(args, w.text), name, ""
		case prose != "":
			prose += " " + w.written
			args[len(args)-1] = prose
		case c.Name() == "amend" && len(args) == 0: // its id
			args = append(args, w.text)
		case c.takesProse(flag):
			args, flag, prose = append(args, w.text), "", w.written
		default:
			args, flag = append(args, w.text), ""
		}
	}
	return args, err
}

// flag tells a flag from a word such as -race, and names it if it takes a value.
// A long flag that is unknown is left for the command to refuse.
func (c slashCommand) flag(w word) (name string, isFlag bool) {
	long, isLong := strings.CutPrefix(w.written, "--")
	known := c.Flags().Lookup(long)
	switch {
	case len(w.written) == 2 && w.written[0] == '-':
		known, isLong = c.Flags().ShorthandLookup(w.written[1:]), w.written == "-h"
	case !isLong:
		return "", false
	}
	if known != nil && known.NoOptDefVal == "" {
		return known.Name, true
	}
	return "", known != nil || isLong
}

// A word's text is what was written, less the quotes around it.
type word struct{ text, written string }

// A quote opens only at the start of a word or of a flag's value, so that "don't" is a word.
var nextWord = plain.Pattern(`^ *(?:(--[\w-]+=)?(?:"([^"]*)"|'(.*?)')(?: |$)|([^ ]+))`)

func splitWords(line string) (words []word, err error) {
	if strings.Count(line, `"`) == 1 && strings.Contains(" "+line, ` "`) {
		return nil, errors.New("a quote is not closed")
	}
	for match := nextWord().FindStringSubmatch(line); match != nil; match = nextWord().FindStringSubmatch(line) {
		words, line = append(words, word{strings.Join(match[1:], ""), strings.Trim(match[0], " ")}), line[len(match[0]):]
	}
	return words, nil
}

// A job is a slash command that was entered.
type job struct {
	line string
	args []string
}

// finished is the end of the first job in the queue.
type finished struct {
	output   string
	warnings warnings
	err      error
	state    repoState
}

// run queues a command, so that those entered in quick succession keep their order.
func (d *dashboard) run(j job) tea.Cmd {
	switch j.args[0] {
	case "help":
		d.output = &reader{page: d.help()}
	case "quit":
		d.quitting = true
	default:
		d.queue = append(d.queue, j)
		if len(d.queue) == 1 {
			return d.start(j)
		}
	}
	return nil
}

func (d *dashboard) start(j job) tea.Cmd {
	if slices.Equal(j.args, []string{"edit"}) {
		return tea.Exec(inForeground(d.edit), func(err error) tea.Msg {
			return finished{err: err, state: readState(d.ctx, d.Repo)}
		})
	}
	return func() tea.Msg {
		var f finished
		f.output, f.err = d.Command(d.ctx, j.args, f.warnings.add)
		f.state = readState(d.ctx, d.Repo)
		return f
	}
}

// edit runs while the dashboard has let go of the terminal. The pane that is read afterwards gives any warning.
func (d *dashboard) edit() error {
	return app.Use(d.ctx, d.Repo, app.Options{}, func(m *app.App) error { return m.Edit(d.ctx, os.Stdin, os.Stdout, os.Stderr) })
}

// inForeground is work that uses the standard streams itself.
type inForeground func() error

func (f inForeground) Run() error        { return f() }
func (inForeground) SetStdin(io.Reader)  {}
func (inForeground) SetStdout(io.Writer) {}
func (inForeground) SetStderr(io.Writer) {}

func (d *dashboard) finish(f finished) tea.Cmd {
	j := d.queue[0]
	d.queue = d.queue[1:]
	d.state = f.state
	d.refresh()
	said := strings.TrimSpace(f.warnings.String() + "\n" + f.output)
	switch {
	case f.err != nil:
		// The line comes back to be mended, even if the user was about to leave.
		d.quitting = false
		problem := plain.Text(redact.Text(f.err.Error()))
		if d.prompt == nil {
			d.openPrompt(j.line, problem)
		} else {
			d.prompt.problem = "/" + j.line + ": " + problem
		}
	case j.args[0] == "update" && d.current == projectPane && len(f.warnings) == 0: // the pane shows the same
		d.succeed("Updated.")
	case !strings.Contains(said, "\n"):
		d.succeed(cmp.Or(said, "Done."))
	default:
		d.output = &reader{page: &page{title: "/" + j.line}}
		d.output.page.printed(said)
	}
	if len(d.queue) > 0 {
		return d.start(d.queue[0])
	}
	return nil
}

func (d *dashboard) succeed(status string) {
	d.output = nil
	d.status = good("✓ " + status)
}
