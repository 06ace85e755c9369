package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/trace"
	"github.com/git-know/git-know/snapshot"
)

func (a *cli) logCommand() *cobra.Command {
	var l listing
	var all bool
	var format string
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List the records that hold on this branch, newest first",
		Long: "List the records that are in force on this branch, newest first. At a terminal, snapshots with no note are left out.\n" +
			"These kinds are listed only with --kind:\n\n" +
			"  message    something that you said to an agent\n" +
			"  turn       what the agent said and did for one request\n" +
			"  activity   an agent's files, to-dos and commands at a snapshot\n" +
			"  entry      one session's part of a daily log\n" +
			"  article    a page of the knowledge base\n" +
			"  link       a tie between records and a commit\n" +
			"  receipt    what a flush, a compile or a query did and cost",
		Example: "  git know log --kind decision\n  git know log --branch feat/csv --format markdown\n" +
			"  git know log --since \"2 weeks ago\" --file api/",
		Args: func(cmd *cobra.Command, args []string) error {
			if format != "text" && format != "markdown" && format != "json" {
				return fmt.Errorf("the format %q is not one of text, markdown and json", format)
			}
			a.json = a.json || format == "json"
			return cobra.NoArgs(cmd, args)
		},
	}
	cmd.RunE = a.withApp(app.Options{}, func(ctx context.Context, m *app.App, _ []string) error {
		filter, err := l.filterIn(m)
		if err != nil {
			return err
		}
		filter.Ended = all
		if format == "markdown" && !cmd.Flags().Changed("max-count") {
			filter.Limit = 0
		}
		isForReading := a.screen.terminal && !a.json && format == "text"
		filter.Noted = isForReading && !all && l.kindNames == nil
		switch {
		case a.json:
			return a.printLogAsJSON(ctx, m, filter)
		case format == "markdown":
			return a.printLogAsMarkdown(ctx, m, filter)
		}
		return a.printLog(ctx, m, filter)
	})
	l.addTo(a, cmd, 50, append(memory.StatementKinds(), gitstore.Snapshot))
	cmd.Flags().BoolVar(&all, "all", false, "also the records of other branches, and replaced and forgotten ones")
	cmd.Flags().StringVar(&format, "format", "text", "the `format`: text, json, or markdown for a pull request's description")
	return cmd
}

// printLogAsJSON prints what emit would, without holding it all.
func (a *cli) printLogAsJSON(ctx context.Context, m *app.App, filter recall.Filter) error {
	var item bytes.Buffer
	encoder := json.NewEncoder(&item)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("  ", "  ")
	before, end := "[\n", "[]\n"
	err := m.LogInParts(ctx, filter, func(entries []index.Entry) error {
		for _, e := range entries {
			item.Reset()
			if err := encoder.Encode(toJSON(e)); err != nil {
				return err
			}
			if _, err := fmt.Fprintf(a.out, "%s  %s", before, bytes.TrimSpace(item.Bytes())); err != nil {
				return err
			}
			before, end = ",\n", "\n]\n"
		}
		return nil
	})
	if err == nil {
		_, err = fmt.Fprint(a.out, end)
	}
	return err
}

func (a *cli) printLogAsMarkdown(ctx context.Context, m *app.App, filter recall.Filter) error {
	entries, err := m.Log(ctx, filter)
	if err != nil {
		return err
	}
	if filter.Branch != "" && slices.Contains(filter.Kinds, gitstore.Task) {
		entries, err = snapshot.WithTask(ctx, m.Memory, entries)
	}
	a.printMarkdown(entries)
	return err
}

func (a *cli) printLog(ctx context.Context, m *app.App, filter recall.Filter) error {
	printed := 0
	var changed map[gitstore.ID][]string
	err := m.LogInParts(ctx, filter, func(entries []index.Entry) (err error) {
		if printed == 0 { // only the newest are worth comparing with the code
			if changed, err = trace.Changed(ctx, m.Memory, entries); err != nil {
				return err
			}
		}
		for _, e := range entries {
			a.printLine(m, e, changed[e.ID]...)
		}
		printed += len(entries)
		return nil
	})
	if err != nil {
		return err
	}
	if err := a.printMore(ctx, m, filter, printed); err != nil || !filter.Noted {
		return err
	}
	return a.printHiddenSnapshots(ctx, m, filter)
}

func (a *cli) printHiddenSnapshots(ctx context.Context, m *app.App, filter recall.Filter) error {
	filter.Kinds = []gitstore.Kind{gitstore.Snapshot}
	noted, err := m.Recall.Count(ctx, filter)
	if err != nil {
		return err
	}
	filter.Noted = false
	all, err := m.Recall.Count(ctx, filter)
	if all > noted {
		a.printf("%s without a note; --kind snapshot prints them\n", plain.Count(all-noted, "snapshot"))
	}
	return err
}

// printMore says what the limit, or else the branch, has left out.
func (a *cli) printMore(ctx context.Context, m *app.App, filter recall.Filter, printed int) error {
	here, err := m.Recall.Count(ctx, filter)
	if here > printed {
		a.printf("%d more; -n 0 prints all\n", here-printed)
	}
	if filter.Branch != "" || filter.Ended || here > printed || err != nil {
		return err
	}
	filter.Anywhere = true
	all, err := m.Recall.Count(ctx, filter)
	if all > here {
		a.printf("%d more of other branches; --all prints them\n", all-here)
	}
	return err
}
