package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/mapview"
)

type mapOptions struct {
	reverse, types bool
	depth          int
	format         string
}

func (a *cli) mapCommand() *cobra.Command {
	var opts mapOptions
	cmd := &cobra.Command{
		Use:   "map [PATH]",
		Short: "Show which file needs which",
		Long:  "Print an overview of the dependency map, or a tree of what a file or a directory needs.",
		Example: `  git know map
  git know map report/rows.go --reverse
  git know map api --format dot | dot -Tsvg > api.svg`,
		Args: cobra.MaximumNArgs(1),
		PreRunE: func(cmd *cobra.Command, args []string) error {
			if a.json {
				opts.format = "json"
			}
			a.json = opts.format == "json"
			switch {
			case !slices.Contains([]string{"text", "json", "dot", "mermaid"}, opts.format):
				return usageError(fmt.Sprintf("the format %q is not one of text, json, dot and mermaid", opts.format))
			case opts.depth < 0:
				return usageError("--depth needs a number that is not negative")
			case len(args) == 0 && (opts.reverse || cmd.Flags().Changed("depth")):
				return usageError("--reverse and --depth need a PATH")
			}
			return nil
		},
		RunE: inRepo(func(ctx context.Context, repo *gitstore.Repo, args []string) error {
			return a.runMap(ctx, repo, args, opts)
		}),
	}
	cmd.Flags().BoolVar(&opts.reverse, "reverse", false, "show what needs PATH")
	cmd.Flags().IntVar(&opts.depth, "depth", 3, "follow this many `steps` from PATH; 0 for no limit")
	cmd.Flags().StringVar(&opts.format, "format", "text", "the `format`: text, json, dot or mermaid")
	cmd.Flags().BoolVar(&opts.types, "types", false, "type-check Go, to resolve methods and fields exactly (slow)")
	return cmd
}

func (a *cli) runMap(ctx context.Context, repo *gitstore.Repo, args []string, opts mapOptions) error {
	if !opts.types {
		// Parsing makes much garbage and keeps little. The ballast, which is never touched, makes collections rare from the start.
		defer debug.SetGCPercent(debug.SetGCPercent(150))
		defer runtime.KeepAlive(make([]byte, 64<<20))
	}
	bar := a.newProgressBar("Mapping", "files")
	details := len(args) > 0 || opts.format != "text"
	m, err := depmap.Build(ctx, repo, depmap.Options{Details: details, Types: opts.types, Progress: bar.draw})
	bar.clear()
	if err != nil {
		return err
	}
	for _, notice := range m.Notices {
		a.warn(notice)
	}
	view := mapview.Whole(m)
	if len(args) > 0 {
		if view, err = mapview.At(repo, m, args[0], opts.reverse, opts.depth); err != nil {
			return err
		}
	}
	if details { // the overview says it itself
		for _, gap := range view.Gaps() {
			a.warn(gap)
		}
	}
	switch {
	case opts.format == "dot":
		view.Dot(a.printf)
	case opts.format == "mermaid":
		view.Mermaid(a.printf)
	case a.json:
		return emit(a, mapToJSON(view), nil)
	case len(args) > 0:
		view.Tree(a.printf)
	default:
		view.Overview(a.printf)
	}
	return nil
}

type mapJSON struct {
	Edges       []depmap.Edge       `json:"edges"`
	Files       []string            `json:"files"`
	External    map[string][]string `json:"external"`
	Languages   map[string]int      `json:"languages"`
	Cycles      []depmap.Cycle      `json:"cycles"`
	Notices     []string            `json:"notices"`
	Unsupported map[string]int      `json:"unsupported"`
}

func mapToJSON(v mapview.View) mapJSON {
	notices := list(slices.Concat(v.Notices, v.Gaps()))
	result := mapJSON{v.Edges, v.Files(), map[string][]string{}, v.Languages, v.Cycles(), notices, v.UnsupportedCounts()}
	for _, file := range result.Files {
		if external := v.External[file]; external != nil {
			result.External[file] = external
		}
	}
	return result
}
