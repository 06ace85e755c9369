package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE.jsonl",
		Short: "Load decisions, rejections and lessons from a file",
		Long: `Load one record from each line of a file, or of standard input for -:

  {"kind": "decision", "text": "…", "reason": "…", "files": ["path/from/the/root.go"]}

The kind is decision, rejection or lesson. One bad line stops the whole import, and repeating one adds nothing.`,
		Args: cobra.ExactArgs(1),
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, args []string) (err error) {
			if found, err := a.importDecisionRecords(ctx, m, args[0]); found || err != nil {
				return err
			}
			file := a.in
			if args[0] != "-" {
				if file, err = os.Open(args[0]); err != nil {
					return err
				}
				defer func() { err = errors.Join(err, file.Close()) }()
			}
			count, err := m.Import(ctx, file)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return emit(a, count, func() { a.printf("Imported %s; %d already known.\n", plain.Count(count.Added, "record"), count.Known) })
		}),
	}
}
