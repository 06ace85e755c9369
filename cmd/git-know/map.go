package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			if a.json = a.json || opts.format == "json"; a.json {
				opts.format = "json"
			}
			switch {
			case !slices.Contains([]string{"text", "json", "dot", "mermaid"}, opts.format):
				return usageError(fmt.Sprintf("the format %q is not one of text, json, dot and mermaid", opts.format))
			case opts.depth < 0:
				return usageError("--depth needs a number that is not negative")
			case len(args) == 0 && (opts.reverse || cmd.Flags().Changed("depth")):
				return usageError("--reverse and --depth need a PATH")
			}
			return a.runMap(cmd, args, opts)
		},
	}
	cmd.Flags().BoolVar(&opts.reverse, "reverse", false, "show what needs PATH")
	cmd.Flags().IntVar(&opts.depth, "depth", 3, "follow this many `steps` from PATH; 0 for no limit")
	cmd.Flags().StringVar(&opts.format, "format", "text", "text, json, dot or mermaid")
	cmd.Flags().BoolVar(&opts.types, "types", false, "type-check Go, to resolve methods and fields exactly (slow)")
	return cmd
}

func (a *cli) runMap(cmd *cobra.Command, args []string, opts mapOptions) error {
	repo, err := gitstore.Find(cmd.Context(), ".")
	if err != nil {
		return err
	}
	if !opts.types {
		// Parsing makes much garbage and keeps little. The ballast, which is never touched, makes collections rare from the start.
		debug.SetGCPercent(150)
		defer runtime.KeepAlive(make([]byte, 64<<20))
	}
	progress, finish := progressBar()
	m, err := depmap.Build(cmd.Context(), repo, depmap.Options{Details: len(args) > 0 || opts.format != "text", Types: opts.types, Progress: progress})
	if finish(); err != nil {
		return err
	}
	for _, notice := range m.Notices {
		a.warn(notice)
	}
	view := mapView{Map: m, edges: m.Edges}
	if len(args) > 0 {
		roots, err := filesAt(repo, m, args[0])
		if err != nil {
			return err
		}
		view = walk(m, roots, opts)
	}
	switch {
	case opts.format == "dot":
		a.printDot(view)
	case opts.format == "mermaid":
		a.printMermaid(view)
	case a.json:
		return emit(a, view.toJSON(), nil)
	case len(args) > 0:
		a.printTree(view, opts.reverse)
	default:
		a.printOverview(m)
	}
	return nil
}

// filesAt returns the mapped file at a path, or those below it.
func filesAt(repo *gitstore.Repo, m *depmap.Map, path string) ([]string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	rel, inside := repo.Rel(abs)
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(m.Needs)), func(file string) bool {
		return file != rel && rel != "." && !strings.HasPrefix(file, rel+"/")
	})
	switch _, err := os.Lstat(abs); {
	case !inside:
		return nil, fmt.Errorf("%s is outside the work tree", path)
	case len(files) > 0:
		return files, nil
	case len(m.NeededBy()[rel]) > 0: // data or a style sheet
		return []string{rel}, nil
	case err != nil:
		return nil, fmt.Errorf("there is no file %s; the path is taken from the current directory", path)
	}
	return nil, fmt.Errorf("%s is not in the map, which has source files that are not ignored, vendored, binary or over 1 MiB", path)
}

// progressBar draws on a terminal, once the work has gone on long enough to be noticed.
func progressBar() (progress func(done, total int), finish func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	const width = 30
	next, drawn := time.Now().Add(300*time.Millisecond), false
	return func(done, total int) {
			if now := time.Now(); now.After(next) || drawn && done == total {
				next, drawn = now.Add(80*time.Millisecond), true
				fmt.Fprintf(os.Stderr, "\rMapping [%-*s] %d/%d files", width, strings.Repeat("=", done*width/total), done, total)
			}
		}, func() {
			if drawn {
				fmt.Fprint(os.Stderr, "\r\x1b[K")
			}
		}
}
