package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/plain"
)

// sessionsFlags are those of the list, and then those of one session.
type sessionsFlags struct {
	filter      history.Filter
	since, file string

	turns turnRange
	full  bool
}

func (a *cli) sessionsCommand() *cobra.Command {
	var flags sessionsFlags
	cmd := &cobra.Command{
		Use:   "sessions [ID]",
		Short: "List the agents' sessions, or read one",
		Long: "List the sessions of every work tree, newest first, with what each left open and the command that resumes it.\n" +
			"A greeting, or one passing question that led to no work, is trivial, and is listed only with --all.\n\n" +
			"With an id, or the start of one, print that session turn by turn. Long turns are abridged,\n" +
			"unless you ask for a single one or for --full.",
		Example: "  git know sessions --since \"3 days ago\"\n  git know sessions --file report/rows.go\n" +
			"  git know sessions 526b06aa\n  git know sessions 526b06aa --turn 4",
		Args:    cobra.MaximumNArgs(1),
		PreRunE: func(cmd *cobra.Command, args []string) error { return flags.check(cmd, args, a.json) },
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
			if len(args) == 1 {
				return a.readSession(ctx, m, args[0], flags)
			}
			return a.listSessions(ctx, m, flags)
		}),
	}
	cmd.Flags().StringVar(&flags.since, "since", "", "only sessions that were active since this `time`, such as 2h, yesterday or 2026-03-14")
	cmd.Flags().StringVar(&flags.filter.Branch, "branch", "", "only sessions that were on this `branch`")
	cmd.Flags().StringVar(&flags.filter.Client, "agent", "", "only sessions of this `client`: "+strings.Join(clientNames(), ", "))
	cmd.Flags().StringVar(&flags.file, "file", "", "only sessions that changed this `path`, or a file inside it")
	cmd.Flags().BoolVar(&flags.filter.Trivial, "all", false, "also the trivial ones")
	cmd.Flags().IntVarP(&flags.filter.Limit, "max-count", "n", 10, "list at most this `number`; 0, or --json alone, lists all")
	cmd.Flags().Var(&flags.turns, "turn", "with an id, print only these turns: 4, 4-9, 4- or last")
	cmd.Flags().BoolVar(&flags.full, "full", false, "with an id, abridge nothing")
	return cmd
}

func clientNames() (names []string) {
	for _, client := range clients.All() {
		names = append(names, client.Name)
	}
	return names
}

// check refuses the flags that would be ignored, and completes the filter.
func (f *sessionsFlags) check(cmd *cobra.Command, args []string, asJSON bool) error {
	given := cmd.Flags().Changed
	for _, name := range []string{"since", "branch", "agent", "file", "max-count"} {
		if given(name) && len(args) > 0 {
			return usageError("--" + name + " narrows the list, and cannot go with a session's id")
		}
	}
	for _, name := range []string{"turn", "full"} {
		if given(name) && len(args) == 0 {
			return usageError("--" + name + " needs a session's id")
		}
	}
	if f.filter.Limit < 0 {
		return usageError("-n needs a number that is not negative")
	}
	if asJSON && !given("max-count") {
		f.filter.Limit = 0
	}
	f.filter.Client = strings.ToLower(strings.TrimSpace(f.filter.Client))
	if given("since") {
		var isTime bool
		if f.filter.Since, isTime = plain.ParseTime(f.since, time.Now()); !isTime {
			return notATime("--since", f.since)
		}
	}
	return nil
}

func (a *cli) listSessions(ctx context.Context, m *app.App, flags sessionsFlags) error {
	filter := flags.filter
	if flags.file != "" {
		path, err := filepath.Abs(flags.file)
		if err != nil {
			return fmt.Errorf("finding %s: %w", flags.file, err)
		}
		var inside bool
		if filter.File, inside = m.Repo.Rel(path); !inside {
			return fmt.Errorf("%s is outside the work tree", flags.file)
		}
	}
	list, err := m.Sessions(ctx, filter)
	if err != nil {
		return err
	}
	if len(list.Sessions) == 0 && filter.Client != "" && !slices.Contains(clientNames(), filter.Client) {
		a.warn(fmt.Sprintf("the agent %q is not one of: %s", filter.Client, strings.Join(clientNames(), ", ")))
	}
	if a.json {
		all := make([]sessionJSON, len(list.Sessions))
		for i, s := range list.Sessions {
			all[i] = sessionToJSON(m, s)
		}
		return emit(a, all, nil)
	}
	for _, s := range list.Sessions {
		a.printListed(m, s)
	}
	a.printListEnd(list, filter)
	return nil
}

func (a *cli) printListed(m *app.App, s history.Session) {
	const indent, maxOpen = "    ", 3
	a.paint(yellow, "%s", s.Short)
	a.printf(" %s\n", s.Heading())

	about := []string{s.When() + sessionRemark(m, s), plain.Line(s.Client), s.Where(m.Repo)}
	if len(s.Files) > 0 {
		about = append(about, plain.Count(len(s.Files), "file")+" changed")
	}
	if s.Pull.Number != "" {
		about = append(about, "PR #"+plain.Line(s.Pull.Number))
	}
	about = slices.DeleteFunc(about, func(part string) bool { return part == "" })
	a.printf("%s%s\n", indent, strings.Join(about, ", "))

	todos := s.OpenTodos()
	for _, todo := range todos[:min(len(todos), maxOpen)] {
		a.printf("%sTo do:   %s\n", indent, plain.Clip(todo, 100))
	}
	if len(todos) > maxOpen {
		a.printf("%s         and %d more\n", indent, len(todos)-maxOpen)
	}
	if len(s.Failing) > 0 {
		a.paint(red, "%sFailing: %s", indent, plain.List(s.FailingChecks(), maxOpen))
		a.printf("\n")
	}
	a.printf("%sResume:  %s\n\n", indent, resumeLine(s.Resume(m.Repo)))
}

// sessionRemark marks a session that is not simply over.
func sessionRemark(m *app.App, s history.Session) string {
	switch {
	case s.ID == m.Actor.Session:
		return " (this session)"
	case s.Trivial:
		return " (trivial)"
	case s.Open:
		return " (not ended)"
	}
	return ""
}

// resumeLine keeps the remark in a comment, so that the whole line can be pasted.
func resumeLine(r history.Resumption) string {
	if r.Obstacle == "" {
		return r.Command
	}
	return r.Command + "  # a briefing, since " + r.Obstacle
}

func (a *cli) printListEnd(list history.List, filter history.Filter) {
	isNarrowed := filter != history.Filter{Trivial: filter.Trivial, Limit: filter.Limit}
	switch {
	case len(list.Sessions) > 0:
		a.printf("`git know sessions ID` prints one, turn by turn.\n")
	case list.Hidden > 0:
	case isNarrowed:
		a.printf("No session matches.\n")
	default:
		a.printf("No sessions yet. The hooks keep new ones, and `git know import --sessions` brings in past ones.\n")
	}
	if list.Hidden > 0 {
		a.printf("%s hidden; list with --all.\n", plain.Count(list.Hidden, "trivial session"))
	}
	if list.More {
		a.printf("There are older ones; -n 0 lists all.\n")
	}
}

type sessionJSON struct {
	ID        string    `json:"id"`
	Agent     string    `json:"agent"`
	Title     string    `json:"title"`
	Branch    string    `json:"branch"`
	Branches  []string  `json:"branches"`
	Worktree  string    `json:"worktree"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended"`
	Open      bool      `json:"open"`
	Trivial   bool      `json:"trivial"`
	Files     []string  `json:"files"`
	Todos     []string  `json:"todos"`
	Failing   []string  `json:"failing"`
	Pull      string    `json:"pull_request"`
	Resume    string    `json:"resume"`
	Resumable bool      `json:"resumable"` // by its client; otherwise Resume prints its briefing
}

func sessionToJSON(m *app.App, s history.Session) sessionJSON {
	resumption := s.Resume(m.Repo)
	return sessionJSON{
		ID: s.ID, Agent: s.Client, Title: s.Title,
		Branch: s.Branch(), Branches: append([]string{}, s.Branches...), Worktree: s.Tree,
		Started: s.Started.UTC(), Ended: s.Ended.UTC(), Open: s.Open, Trivial: s.Trivial,
		Files: append([]string{}, s.Files...), Todos: s.OpenTodos(), Failing: s.FailingChecks(), Pull: s.Pull.Number,
		Resume: resumption.Command, Resumable: resumption.Obstacle == "",
	}
}
