package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/adr"
	"github.com/git-know/git-know/internal/agent/claude"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) importCommand() *cobra.Command {
	var ofClaude, ofAll bool
	cmd := &cobra.Command{
		Use:   "import FILE.jsonl | DIR | --sessions",
		Short: "Load records, decision records, a knowledge base, or past sessions",
		Long: `Load one of these. Repeating an import adds nothing.

FILE.jsonl, or - for standard input, has a decision, a rejection or a lesson on each line. One bad line stops it all.

  {"kind": "decision", "text": "…", "reason": "…", "files": ["path/from/the/root.go"]}

DIR holds architecture decision records, or else a knowledge base: one of Claude Memory Compiler's, or an export
that you have edited. Its articles and logs are private until you share them.

--sessions stores every agent's past sessions in this repository in full, privately, those of removed work trees included.
They can then be listed, searched and restored like live ones. It calls no model. --claude takes Claude Code's alone.`,
		Example: "  git know import decisions.jsonl\n  git know import docs/adr\n  git know import ~/llm-personal-kb\n  git know import --sessions",
		Args: func(_ *cobra.Command, args []string) error {
			transcripts := ofClaude || ofAll
			if (transcripts && len(args) == 0) || (!transcripts && len(args) == 1) {
				return nil
			}
			return errors.New("import needs one file, one directory, or --sessions")
		},
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
			switch {
			case ofAll:
				return a.importSessionsOf(ctx, m, clients.All()...)
			case ofClaude:
				return a.importSessionsOf(ctx, m, claude.Client())
			}
			return a.printImported(m.Import(ctx, args[0], a.in))
		}),
	}
	cmd.Flags().BoolVar(&ofAll, "sessions", false, "import every agent's past sessions in this repository")
	cmd.Flags().BoolVar(&ofClaude, "claude", false, "import this repository's Claude Code transcripts")
	return cmd
}

func (a *cli) printImported(result app.Imported, err error) error {
	switch {
	case err != nil:
		return err
	case result.ADRs != nil:
		err = emit(a, result.ADRs, func() { a.printADRs(result.ADRs) })
	case result.Sessions != nil:
		s := result.Sessions
		err = emit(a, s, func() {
			a.printf("Imported %s, with %s; %d already known.\n", plain.Count(s.Sessions, "session"), countOf(s.Entries, "log entry"), s.Known)
		})
	case result.Base != nil:
		base := result.Base
		err = emit(a, base, func() {
			a.printf("Imported %s and %s; %d already known.\n",
				plain.Count(base.Articles, "article"), countOf(base.Entries, "log entry"), base.Known)
		})
	default:
		err = emit(a, result.Records, func() {
			a.printf("Imported %s; %d already known.\n", plain.Count(result.Records.Added, "record"), result.Records.Known)
		})
	}
	if err == nil && result.Unreadable > 0 {
		return fmt.Errorf("%s could not be read; the rest is imported", plain.Count(result.Unreadable, "file"))
	}
	return err
}

func (a *cli) printADRs(o *adr.Outcome) {
	a.printf("Imported %s from %s; %d already known.\n", plain.Count(o.Added, "record"), plain.Count(o.Files, "ADR"), o.Known)
	line := func(format string, n int, noun string) {
		if n > 0 {
			a.printf(format, plain.Count(n, noun))
		}
	}
	line("Updated %s.\n", o.Updated, "record")
	line("Ended %s.\n", o.Ended, "record")
	line("Left out %s that someone has forgotten or replaced.\n", o.Overruled, "record")
	line("Not decided yet: %s.\n", o.Undecided, "ADR")
	line("Deprecated or superseded: %s.\n", o.Obsolete, "ADR")
}
