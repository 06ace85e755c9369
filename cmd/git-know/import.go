package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent/claude"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/layout"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) importCommand() *cobra.Command {
	var ofClaude, ofAll, ownMemory, dryRun bool
	var options app.ImportOptions
	cmd := &cobra.Command{
		Use:   "import PATH | --memory | --sessions",
		Short: "Bring in past sessions, ADRs, CLAUDE.md, a backup and more",
		Long: `Load what is at PATH, and name each file that is left out. Importing again takes in edits, and adds nothing twice.

  .                  whichever of the next three kinds the project has
  docs/adr           architecture decision records, in Markdown, reStructuredText or AsciiDoc
  AGENTS.md          or CLAUDE.md, GEMINI.md, Cursor's rules; an agent that loads the file is not told it again
  .know              knowhook's decisions and snapshots
  DIR                a knowledge base: Claude Memory Compiler's, or an edited export; private until you share it
  FILE.bundle        a backup; private records stay private, and a new clone is set up first
  FILE.json          what git know log --json printed
  FILE.jsonl, or -   a decision, a rejection or a lesson on each line; one bad line stops it all

  {"kind": "decision", "text": "…", "reason": "…", "files": ["path/from/the/root.go"]}

Past sessions and auto memory stay private. The sessions can then be listed, searched and restored
like live ones. No model is called.`,
		Example: "  git know import . --dry-run\n  git know import docs/adr\n  git know import --memory\n  git know import --sessions",
		Args: func(_ *cobra.Command, args []string) error {
			given := len(args)
			for _, flag := range []bool{ofClaude || ofAll, ownMemory} {
				if flag {
					given++
				}
			}
			if given != 1 {
				return errors.New("import needs one file, one directory, --memory or --sessions; `git know import . --dry-run` shows what the project has")
			}
			return nil
		},
		PreRunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || dryRun {
				return nil
			}
			return a.setUpForBackup(cmd.Context(), args[0], options)
		},
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
			load := func(m *app.App) (app.Imported, error) {
				switch {
				case ofAll:
					return a.importSessionsOf(ctx, m, clients.All()...)
				case ofClaude:
					return a.importSessionsOf(ctx, m, claude.Client())
				case ownMemory:
					return m.ImportMemory(ctx)
				}
				return m.Import(ctx, args[0], a.in, options)
			}
			if !dryRun {
				return a.printImported(load(m))
			}
			var records []index.Entry
			result, err := load(m.Rehearsing(&records))
			return a.printRehearsed(result, records, err)
		}),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would be imported, and store nothing")
	cmd.Flags().BoolVar(&options.AnyProject, "force", false, "import a backup even if it seems to be another project's")
	cmd.Flags().BoolVar(&ownMemory, "memory", false, "import Claude Code's auto memory of this repository")
	cmd.Flags().BoolVar(&ofAll, "sessions", false, "import every client's past sessions in this repository, removed work trees included")
	cmd.Flags().BoolVar(&ofClaude, "claude", false, "as --sessions, but only Claude Code's")
	return cmd
}

// setUpForBackup spares whoever has lost a clone the init in the new one.
func (a *cli) setUpForBackup(ctx context.Context, path string, options app.ImportOptions) error {
	repo, err := layout.ForCommand(ctx, ".")
	if err != nil {
		return err
	}
	report, err := app.SetUpForBackup(ctx, repo, path, options)
	for _, warning := range report.Warnings {
		a.warn(warning)
	}
	if report.Changed && err == nil && !a.json {
		a.printf("Set up git know in %s; `git know install` adds the hooks.\n", repo.Root())
	}
	return err
}

func (a *cli) printImported(result app.Imported, err error) error {
	if err == nil {
		err = emit(a, result.Counts, func() { a.printOutcome("Imported", result) })
	}
	return a.finishImport(result, err)
}

func (a *cli) printOutcome(verb string, result app.Imported) {
	a.printf("%s %s; %d already known.\n", verb, result.Took, result.Known)
	for _, remark := range result.Remarks {
		a.printf("%s\n", remark)
	}
	if len(result.LeftOut) > 0 {
		a.printf("Left out:\n  %s\n", strings.Join(byCause(result.LeftOut), "\n  "))
	}
}

// byCause gives each cause one line, with all of its files.
func byCause(omissions []plain.Omission) (lines []string) {
	var causes []string
	files := map[string][]string{}
	for _, o := range omissions {
		if files[o.Cause] == nil {
			causes = append(causes, o.Cause)
		}
		files[o.Cause] = append(files[o.Cause], o.File)
	}
	for _, cause := range causes {
		lines = append(lines, plain.Line(strings.Join(files[cause], ", ")+": "+cause))
	}
	return lines
}

// finishImport warns of the files that have a fault. If nothing was imported, it names the others too.
func (a *cli) finishImport(result app.Imported, err error) error {
	for _, file := range result.Skipped {
		a.warn("skipped " + file)
	}
	if err != nil {
		for _, line := range byCause(result.LeftOut) {
			a.warn("left out " + line)
		}
		return err
	}
	if result.Unreadable > 0 {
		return fmt.Errorf("%s could not be read; the rest is imported", plain.Count(result.Unreadable, "file"))
	}
	return nil
}

// A draftedRecord is one that a dry run would have stored.
type draftedRecord struct {
	Kind    gitstore.Kind `json:"kind"`
	Text    string        `json:"text"`
	Reason  string        `json:"reason"`
	Files   []string      `json:"files"`
	Private bool          `json:"private"`
}

// drafted returns the records that would hold afterwards, without the bookkeeping.
func drafted(entries []index.Entry) []draftedRecord {
	replaced := map[gitstore.ID]bool{}
	for _, e := range entries {
		for _, id := range e.Replaces {
			replaced[id] = true
		}
	}
	records := []draftedRecord{}
	for _, e := range entries {
		if e.Text != "" && !replaced[e.ID] && !slices.Contains([]gitstore.Kind{gitstore.Link, gitstore.Receipt}, e.Kind) {
			records = append(records, draftedRecord{e.Kind, e.Text, e.Reason, append([]string{}, e.Files...), e.Private})
		}
	}
	return records
}

func (a *cli) printRehearsed(result app.Imported, entries []index.Entry, err error) error {
	if err != nil {
		return a.finishImport(result, err)
	}
	records := drafted(entries)
	fields := map[string]any{"dry_run": true, "records": records}
	counts, err := json.Marshal(result.Counts)
	if err := errors.Join(err, json.Unmarshal(counts, &fields)); err != nil {
		return err
	}
	return a.finishImport(result, emit(a, fields, func() {
		for _, r := range records {
			privacy := ""
			if r.Private {
				privacy = "private"
			}
			a.printf("%-9s %s\n", r.Kind, memory.OneLine(r.Text, r.Reason, 120, privacy))
		}
		a.printOutcome("Would import", result)
	}))
}
