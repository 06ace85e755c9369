package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) importCommand() *cobra.Command {
	var transcripts bool
	cmd := &cobra.Command{
		Use:   "import FILE.jsonl | DIR | --claude",
		Short: "Load records, decision records, a knowledge base, or past sessions",
		Long: `Load one of these. Repeating an import adds nothing.

FILE.jsonl, or - for standard input, has a decision, a rejection or a lesson on each line. One bad line stops it all.

  {"kind": "decision", "text": "…", "reason": "…", "files": ["path/from/the/root.go"]}

DIR holds architecture decision records, or else a knowledge base: one of Claude Memory Compiler's, or an export
that you have edited. Its articles and logs are private until you share them.

--claude makes daily logs of this repository's past Claude Code sessions. It calls no model.`,
		Example: "  git know import decisions.jsonl\n  git know import docs/adr\n  git know import ~/llm-personal-kb\n  git know import --claude",
		Args: func(_ *cobra.Command, args []string) error {
			if transcripts && len(args) == 0 || !transcripts && len(args) == 1 {
				return nil
			}
			return errors.New("import needs one file, one directory, or --claude")
		},
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, args []string) error {
			base := knowledge.Open(m, knowledge.NoModel)
			if transcripts {
				return a.printImported(base.ImportTranscripts(ctx))
			}
			if found, err := a.importDecisionRecords(ctx, m, args[0]); found || err != nil {
				return err
			}
			if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
				return a.printImported(base.Import(ctx, args[0]))
			}
			if extension := strings.ToLower(filepath.Ext(args[0])); extension == ".md" || extension == ".markdown" {
				return fmt.Errorf("name the directory, and not one Markdown file; for decision records, run `git know import %s`", filepath.Dir(args[0]))
			}
			return a.importLines(ctx, m, args[0])
		}),
	}
	cmd.Flags().BoolVar(&transcripts, "claude", false, "import this repository's Claude Code transcripts")
	return cmd
}

func (a *cli) importLines(ctx context.Context, m *memory.Memory, name string) (err error) {
	file := a.in
	if name != "-" {
		if file, err = os.Open(name); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
	}
	count, err := m.Import(ctx, file)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return emit(a, count, func() { a.printf("Imported %s; %d already known.\n", plain.Count(count.Added, "record"), count.Known) })
}

func (a *cli) printImported(result knowledge.Imported, err error) error {
	if err != nil {
		return err
	}
	for _, skipped := range result.Skipped {
		a.warn("skipped " + skipped)
	}
	return errors.Join(partlyRead(len(result.Skipped)), emit(a, result, func() {
		a.printf("Imported %s and %s; %d already known.\n", plain.Count(result.Articles, "article"), countEntries(result.Entries), result.Known)
	}))
}

// partlyRead fails an import that had to leave files out.
func partlyRead(unreadable int) error {
	if unreadable == 0 {
		return nil
	}
	return fmt.Errorf("%s could not be read; the rest is imported", plain.Count(unreadable, "file"))
}
