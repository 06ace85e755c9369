package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/layout"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/ways"
)

func (a *cli) waysCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ways",
		Short: "Manage ways: guidance that an agent is given when it is relevant",
		Long: "A way is a Markdown file of guidance, with triggers in its front matter. It fires when a prompt, a command or\n" +
			"a file matches: the hooks then give it to the agent. It can fire again once it lies far back in the context.\n" +
			"Ways are read from .claude/ways, ~/.config/agent-ways/ways and ~/.claude/hooks/ways.",
		Example: "  git know ways new billing/money --description 'Amounts are integer cents' --files '^billing/'\n  git know ways match --file billing/tax.go",
		Args:    unknownCommand,
		RunE:    a.waysListCommand().RunE,
	}
	cmd.AddCommand(a.waysListCommand(), a.waysShowCommand(), a.waysMatchCommand(), a.waysNewCommand(), a.waysLintCommand(), a.waysStatsCommand(), a.waysTrustCommand())
	return cmd
}

// loadedWays is the ways here, read afresh.
type loadedWays struct {
	*ways.Catalog
	problems []ways.Problem
}

// withWays needs no set-up, and no repository: the user's own ways hold everywhere.
func (a *cli) withWays(run func(ctx context.Context, l loadedWays, args []string) error) runner {
	return func(cmd *cobra.Command, args []string) error {
		repo, err := layout.Find(cmd.Context(), ".")
		if err != nil && !errors.Is(err, gitstore.ErrNoRepository) {
			return err
		}
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		catalog, problems, err := ways.Load(cmd.Context(), ways.PlaceOf(repo, dir))
		if err != nil {
			return err
		}
		if notice := catalog.Notice(); notice != "" {
			a.warn(notice)
		}
		return run(cmd.Context(), loadedWays{catalog, problems}, args)
	}
}

func (l loadedWays) errors() (n int) {
	for _, p := range l.problems {
		if p.Severity == ways.Error {
			n++
		}
	}
	return n
}

func (a *cli) warnOfBrokenWays(l loadedWays) {
	if n := l.errors(); n > 0 {
		a.warn("some ways or settings are skipped; `git know ways lint` shows the " + plain.Count(n, "error"))
	}
}

// printColumns aligns rows whose cells are separated by tabs.
func (a *cli) printColumns(rows []string) {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.Join(rows, "\n"))
	_ = columns.Flush() // a Builder cannot fail
	for line := range strings.Lines(text.String()) {
		a.printf("%s\n", strings.TrimRight(line, " \n"))
	}
}

type wayJSON struct {
	ID          string      `json:"id"`
	Root        string      `json:"root"`
	Path        string      `json:"path,omitempty"`
	Title       string      `json:"title"`
	Description string      `json:"description"`
	Triggers    []ways.Lane `json:"triggers"`
	Scope       []string    `json:"scope"`
	Refire      float64     `json:"refire"`
	Gate        bool        `json:"gate"`
	Stages      int         `json:"stages,omitempty"`
	Off         string      `json:"off,omitempty"`
	Body        string      `json:"body,omitempty"`
}

func wayToJSON(w *ways.Way) wayJSON {
	j := wayJSON{ID: w.ID, Root: w.Root, Title: w.Title, Description: w.Description, Triggers: w.Lanes(), Scope: w.Scope.Names(),
		Refire: w.Refire, Gate: w.Gate, Stages: w.Stages, Off: w.Off}
	if w.Root != ways.Builtin {
		j.Path = w.Path
	}
	return j
}

func (a *cli) waysListCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "list [DOMAIN]",
		Short:   "List the ways that are on",
		Example: "  git know ways list\n  git know ways list think --all",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withWays(func(_ context.Context, l loadedWays, args []string) error {
			a.warnOfBrokenWays(l)
			if len(args) > 0 && len(l.Ways(args[0])) == 0 {
				return fmt.Errorf("no way is under %q; `git know ways list --all` lists them all", args[0])
			}
			listed, off, own := []wayJSON{}, 0, 0
			rows := []string{"ID\tROOT\tTRIGGERS\tTITLE"}
			for _, w := range l.Ways(strings.Join(args, "")) {
				if w.Root != ways.Builtin {
					own++
				}
				if w.Off != "" && !all {
					off++
					continue
				}
				var triggers []string
				for _, lane := range w.Lanes() {
					triggers = append(triggers, string(lane))
				}
				title := plain.Clip(plain.Line(w.Title), 60)
				if w.Gate {
					triggers = append(triggers, "gate")
				}
				if w.Off != "" {
					title += " (off: " + w.Off + ")"
				}
				listed, rows = append(listed, wayToJSON(w)), append(rows, plain.Line(w.ID)+"\t"+w.Root+"\t"+strings.Join(triggers, ",")+"\t"+title)
			}
			return emit(a, listed, func() {
				if len(listed) > 0 {
					a.printColumns(rows)
				}
				if off > 0 {
					a.printf("%s off; --all says why.\n", plain.Count(off, "way"))
				} else if own == 0 && len(args) == 0 {
					a.printf("You have no ways here yet. Start one with `git know ways new DOMAIN/NAME`.\n")
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "also those that are switched off")
	return cmd
}

func (a *cli) waysShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show ID",
		Short:   "Print a way",
		Long:    "Print a way's file. The last part of its id is enough, if that is unique. Its macro is not run.",
		Example: "  git know ways show think/trilemma",
		Args:    cobra.ExactArgs(1),
		RunE: a.withWays(func(_ context.Context, l loadedWays, args []string) error {
			w, err := l.Find(args[0])
			if err != nil {
				return err
			}
			shown := wayToJSON(w)
			source, err := w.Source()
			if err == nil {
				shown.Body, err = w.Body()
			}
			if err != nil {
				return err
			}
			if w.Off != "" {
				a.warn("this way is off: " + w.Off)
			}
			return emit(a, shown, func() {
				a.printf("%s (%s)\n%s\n", w.ID, strings.TrimSuffix(w.Root+", "+l.Short(shown.Path), ", "), strings.TrimRight(source, "\n"))
			})
		}),
	}
}

func (a *cli) waysLintCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "lint",
		Short: "Find what is wrong with ways and their settings",
		Long: "Report each problem with its file and line. An error means that the way or setting is skipped, and gives exit status 1.\n" +
			"A warning means that it may not do what was meant. A note needs no action.",
		Example: "  git know ways lint",
		Args:    cobra.NoArgs,
		RunE: a.withWays(func(_ context.Context, l loadedWays, _ []string) error {
			problems := []ways.Problem{}
			for _, p := range l.problems {
				p.File = l.Short(p.File)
				problems = append(problems, p)
			}
			err := emit(a, problems, func() {
				for _, p := range problems {
					a.printf("%s:%d: %s: %s\n", plain.Line(p.File), p.Line, p.Severity, plain.Line(p.Detail))
				}
				if l.errors() == 0 {
					a.printf("%s loaded, and none is broken.\n", plain.Count(len(l.Ways("")), "way"))
				}
			})
			if n := l.errors(); n > 0 {
				return errors.Join(err, fmt.Errorf("found %s", plain.Count(n, "error")))
			}
			return err
		}),
	}
}
