package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
)

func (a *cli) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show [ID|PAGE]",
		Short: "Print the task, goals and rules; or a record, or a page of the knowledge base",
		Example: "  git know show\n  git know show D7f3ka\n  git know show concepts/token-refresh\n" +
			"  git know show daily/2026-04-01\n  git know show index",
		Args: cobra.MaximumNArgs(1),
		RunE: a.show,
	}
}

func (a *cli) show(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return a.withApp(app.Options{}, a.showRecord)(cmd, args)
	}
	return a.withApp(app.Options{NeedsContextFile: true}, a.showOverview)(cmd, args)
}

func (a *cli) showOverview(ctx context.Context, m *app.App, _ []string) error {
	if err := m.WarnOfSkipped(ctx); err != nil {
		return err
	}
	if err := a.showProject(ctx, m); err != nil || a.json {
		return err
	}
	latest, err := m.Recall.List(ctx, recall.Filter{Kinds: []gitstore.Kind{gitstore.Decision}, Limit: 5})
	if err != nil {
		return err
	}
	var lines []string
	for _, e := range latest {
		lines = append(lines, "["+e.Short+"] "+memory.OneLine(e.Text, "", 200, m.Attribution(e), memory.Caveat(e)))
	}
	a.list("Latest decisions", lines)
	return a.showTotals(ctx, m)
}

// projectJSON has the keys of .context.yaml, and the steps.
type projectJSON struct {
	Name    string            `json:"project_name"`
	Task    *contextfile.Task `json:"current_task"`
	Goals   []string          `json:"goals"`
	Stack   []string          `json:"tech_stack"`
	Rules   []string          `json:"rules"`
	Pending []string          `json:"pending"`
	Done    []string          `json:"done"`

	Knowledge knowledge.Totals `json:"knowledge"`
}

func (a *cli) showProject(ctx context.Context, m *app.App) error {
	p, err := m.Project(ctx)
	if err != nil {
		return err
	}
	c := p.Content()
	result := projectJSON{c.Project, nil, c.Goals, c.Stack, c.Rules, memory.Texts(p.Pending), memory.Texts(p.Done), knowledge.Totals{}}
	if a.json {
		if result.Knowledge, err = m.Base().Totals(ctx); err != nil {
			return err
		}
	}
	if p.Task != nil {
		result.Task = &c.Task
	}
	return emit(a, result, func() {
		a.field("Project", p.Name)
		a.field("Task", taskLine(p.Task))
		a.field("Stack", strings.Join(itemLines(p.Stack), ", "))
		a.list("Goals", itemLines(p.Goals))
		a.list("Rules", itemLines(p.Rules))
		a.list("Pending", itemLines(p.Pending))
		a.list("Done", itemLines(p.Done))
	})
}

func taskLine(task *memory.Task) string {
	if task == nil {
		return "none; set one with `git know update --task TEXT`"
	}
	line := memory.OneLine(task.Text, "", 0, task.By, task.Status)
	if task.ID != "" {
		return "[" + task.ID + "] " + line
	}
	return line
}

func itemLine(item memory.Item) string { return memory.OneLine(item.Text, "", 0, item.By) }

func itemLines(items []memory.Item) (lines []string) {
	for _, item := range items {
		lines = append(lines, itemLine(item))
	}
	return lines
}

func (a *cli) field(name, value string) {
	if value != "" {
		a.printf("%-9s %s\n", name+":", plain.Line(value))
	}
}

func (a *cli) list(heading string, lines []string) {
	if len(lines) > 0 {
		a.printf("\n%s:\n", heading)
	}
	for _, line := range lines {
		a.printf("  - %s\n", plain.Line(line))
	}
}

func (a *cli) showRecord(ctx context.Context, m *app.App, args []string) error {
	found, err := m.Find(ctx, args[0])
	if err != nil {
		return err
	}
	if found.Page != nil {
		return a.showPage(*found.Page)
	}
	e := found.Record
	return emit(a, toJSON(e), func() {
		a.printf("%s %s\n", e.Kind, e.ID)
		a.field("Key", e.Key)
		a.field("Author", e.Author.Name+" <"+e.Author.Email+"> ("+string(e.Origin)+")")
		a.field("Agent", e.Client)
		a.field("Date", e.Time.Local().Format("2006-01-02 15:04:05 -0700"))
		a.field("Branch", e.Branch)
		a.field("Commit", e.Head)
		a.field("Session", e.Session)
		a.field("Replaces", shortIDs(e.Replaces))
		if e.Private {
			a.field("Store", "private")
		}
		if stateOf(e) == "replaced" {
			a.field("Replaced", "by "+shortIDs(e.ReplacedBy))
		}
		a.field("Note", memory.Caveat(e))
		if steps, _ := history.Render(found.Turns, history.Whole); steps != "" {
			a.printf("\n%s", steps)
		} else {
			a.printf("\n%s\n", indented(memory.Shown(e)))
		}
		if e.Reason != "" {
			a.printf("\nReason:\n%s\n", indented(e.Reason))
		}
		a.list("Files", e.Files)
		a.list("Uncommitted", found.Contents.Uncommitted)
		a.list("Dependencies", found.Contents.Edges)
		a.list("Pending", found.Contents.Pending)
		a.list("Done", found.Contents.Done)
		a.list("Commands since the snapshot before (private)", found.Contents.Commands)
	})
}

func indented(text string) string {
	return "    " + strings.ReplaceAll(plain.Text(text), "\n", "\n    ")
}
