package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/recall"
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

func kindNames() string {
	var names []string
	for _, kind := range gitstore.Kinds() {
		names = append(names, string(kind))
	}
	return strings.Join(names, ", ")
}

func (a *cli) logCommand() *cobra.Command {
	var l listing
	var filter recall.Filter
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
	}
	cmd.RunE = a.withApp(app.Options{}, func(ctx context.Context, m *app.App, _ []string) error {
		filter.Kinds = l.kinds
		if format != "markdown" || cmd.Flags().Changed("max-count") {
			filter.Limit = l.limit
		}
		entries, err := m.Log(ctx, filter)
		switch {
		case err != nil:
			return err
		case a.json:
			return emit(a, allToJSON(entries), nil)
		case format == "markdown":
			if filter.Branch != "" && slices.Contains(filter.Kinds, gitstore.Task) {
				entries, err = snapshot.WithTask(ctx, m.Memory, entries)
			}
			a.printMarkdown(entries)
			return err
		}
		return a.printLog(ctx, m, filter, entries)
	})
	l.addTo(a, cmd, 50, append(memory.StatementKinds(), gitstore.Snapshot))
	cmd.Flags().StringVar(&filter.Branch, "branch", "", "only those made on this `branch`, in force here or not")
	cmd.Flags().BoolVar(&filter.Ended, "all", false, "also those of other branches, the replaced and the forgotten")
	cmd.Flags().StringVar(&format, "format", "text", "text, json, or markdown for a pull request's description")
	return cmd
}

func (a *cli) printLog(ctx context.Context, m *app.App, filter recall.Filter, entries []index.Entry) error {
	changed, err := trace.Changed(ctx, m.Memory, entries[:min(len(entries), 500)])
	if err != nil {
		return err
	}
	for _, e := range entries {
		a.printLine(m, e, changed[e.ID]...)
	}
	here, err := m.Recall.Count(ctx, filter)
	if here > len(entries) {
		a.printf("%d more; -n 0 prints all\n", here-len(entries))
	}
	if filter.Branch != "" || filter.Ended || here > len(entries) || err != nil {
		return err
	}
	filter.Anywhere = true
	all, err := m.Recall.Count(ctx, filter)
	if all > here {
		a.printf("%d more of other branches; --all prints them\n", all-here)
	}
	return err
}
