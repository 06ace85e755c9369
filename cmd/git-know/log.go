package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/trace"
	"github.com/git-know/git-know/snapshot"
)

// A listing holds the flags that log and search share.
type listing struct {
	kindNames []string
	limit     int

	kinds []gitstore.Kind
}

// addTo registers the flags. Without --kind, the listing is of the default kinds.
func (l *listing) addTo(a *cli, cmd *cobra.Command, defaultLimit int, defaultKinds []gitstore.Kind) {
	cmd.Flags().StringSliceVar(&l.kindNames, "kind", nil, "only this `kind`: "+kindNames()+" (repeatable)")
	cmd.Flags().IntVarP(&l.limit, "max-count", "n", defaultLimit, "print at most this `number`; 0, or --json alone, prints all")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if l.limit < 0 {
			return usageError("-n needs a number that is not negative")
		}
		if a.json && !cmd.Flags().Changed("max-count") {
			l.limit = 0
		}
		for _, name := range l.kindNames {
			kind := gitstore.Kind(strings.TrimSuffix(strings.Replace(strings.ToLower(name), "entries", "entry", 1), "s"))
			if !slices.Contains(gitstore.Kinds(), kind) {
				return usageError(fmt.Sprintf("the kind %q is not one of %s", name, kindNames()))
			}
			l.kinds = append(l.kinds, kind)
		}
		if l.kinds == nil {
			l.kinds = defaultKinds
		}
		return nil
	}
}

// prepare makes sure that a listing of messages has those of running sessions too.
func (l *listing) prepare(ctx context.Context, a *cli, m *memory.Memory, words string) error {
	if slices.Contains(l.kinds, gitstore.Message) {
		if err := snapshot.CollectAbout(ctx, m, words); err != nil {
			a.warn("the latest messages may be missing: " + err.Error())
		}
	}
	return a.warnOfSkipped(ctx, m)
}

func kindNames() string {
	var names []string
	for _, kind := range gitstore.Kinds() {
		names = append(names, string(kind))
	}
	return strings.Join(names, ", ")
}

func (a *cli) logCommand() *cobra.Command {
	var l listing
	var q index.Query
	var format string
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "List the records that are in force here, newest first",
		Long:    "List the records that are in force here, newest first. Your messages are listed only with --kind message.",
		Example: "  git know log --kind decision\n  git know log --branch feat/csv --format markdown",
		Args: func(cmd *cobra.Command, args []string) error {
			if format != "text" && format != "markdown" && format != "json" {
				return fmt.Errorf("the format %q is not one of text, markdown and json", format)
			}
			a.json = a.json || format == "json"
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if format == "markdown" && !cmd.Flags().Changed("max-count") {
				l.limit = 0
			}
			return a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, _ []string) error {
				if err := l.prepare(ctx, a, m, ""); err != nil {
					return err
				}
				q.Kinds, q.Limit, q.Anywhere = l.kinds, l.limit, q.OfBranch != ""
				entries, err := m.Index.Find(ctx, q)
				if err == nil {
					entries, err = knowledge.Open(m, knowledge.NoModel).Withhold(ctx, entries)
				}
				switch {
				case err != nil:
					return err
				case a.json:
					return emit(a, allToJSON(entries), nil)
				case format == "markdown":
					if q.OfBranch != "" && slices.Contains(q.Kinds, gitstore.Task) {
						entries, err = snapshot.WithTask(ctx, m, entries)
					}
					a.printMarkdown(entries)
					return err
				}
				return a.printLog(ctx, m, q, entries)
			})(cmd, args)
		},
	}
	l.addTo(a, cmd, 50, append(memory.StatementKinds(), gitstore.Snapshot))
	cmd.Flags().StringVar(&q.OfBranch, "branch", "", "only those made on this `branch`, in force here or not")
	cmd.Flags().BoolVar(&q.Ended, "all", false, "also those of other branches, the replaced and the forgotten")
	cmd.Flags().StringVar(&format, "format", "text", "text, json, or markdown for a pull request's description")
	return cmd
}

func (a *cli) printLog(ctx context.Context, m *memory.Memory, q index.Query, entries []index.Entry) error {
	changed, err := trace.Changed(ctx, m, entries[:min(len(entries), 500)])
	if err != nil {
		return err
	}
	for _, e := range entries {
		a.printLine(m, e, plain.Clip(memory.Shown(e), 200), changed[e.ID]...)
	}
	here, err := m.Index.Count(ctx, q)
	if here > len(entries) {
		a.printf("%d more; -n 0 prints all\n", here-len(entries))
	}
	if q.Anywhere || q.Ended || here > len(entries) || err != nil {
		return err
	}
	q.Anywhere = true
	all, err := m.Index.Count(ctx, q)
	if all > here {
		a.printf("%d more of other branches; --all prints them\n", all-here)
	}
	return err
}
