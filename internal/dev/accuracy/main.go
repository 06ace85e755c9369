// Accuracy scores the dependency map of the repository in the current directory against another tool's edges.
//
//	accuracy pairs FILE       lines of FROM, a tab, TO; a line with FROM alone is a file that needs nothing
//	accuracy depcruise FILE   the output of `depcruise --ts-pre-compilation-deps -T json`
//	accuracy go               the map's own with --types, on this platform's build
//
// Only edges between files that the reference has are scored, since a compiler sees one build, and the map sees all.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
)

// A graph has the files that each file needs.
type graph map[string][]string

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	repo, err := gitstore.Find(ctx, ".")
	if err != nil {
		return err
	}
	var want graph
	switch {
	case len(args) == 2 && args[0] == "pairs":
		want, err = readPairs(args[1])
	case len(args) == 2 && args[0] == "depcruise":
		want, err = readCruise(args[1])
	case len(args) == 1 && args[0] == "go":
		want, err = typedGo(ctx, repo)
	default:
		err = errors.New("usage: accuracy pairs FILE | depcruise FILE | go")
	}
	if err != nil {
		return err
	}
	m, err := depmap.Build(ctx, repo, depmap.Options{})
	if err != nil {
		return err
	}
	return score(os.Stdout, m.Needs, want)
}

func readPairs(file string) (graph, error) {
	data, err := os.ReadFile(file)
	g := graph{}
	for line := range strings.Lines(string(data)) {
		paths := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		g[paths[0]] = append(g[paths[0]], paths[1:]...)
		for _, to := range paths[1:] {
			g[to] = slices.Clip(g[to]) // so that it is among the reference's files
		}
	}
	return g, err
}

func readCruise(file string) (graph, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var cruise struct {
		Modules []struct {
			Source       string
			Dependencies []struct{ Resolved string }
		}
	}
	if err := json.Unmarshal(data, &cruise); err != nil {
		return nil, fmt.Errorf("reading %s: %w", file, err)
	}
	g := graph{}
	for _, module := range cruise.Modules {
		if info, err := os.Stat(module.Source); err != nil || info.IsDir() { // a package, or one of Node's own
			continue
		}
		g[module.Source] = nil
		for _, dependency := range module.Dependencies {
			g[module.Source] = append(g[module.Source], dependency.Resolved)
		}
	}
	return g, nil
}

func typedGo(ctx context.Context, repo *gitstore.Repo) (graph, error) {
	typed, err := depmap.Build(ctx, repo, depmap.Options{Types: true})
	if err != nil {
		return nil, err
	}
	built, err := packages.Load(&packages.Config{Context: ctx, Mode: packages.NeedFiles, Tests: true}, "./...")
	g := graph{}
	for _, pkg := range built {
		for _, abs := range pkg.GoFiles {
			if file, inside := repo.Rel(abs); inside {
				g[file] = typed.Needs[file]
			}
		}
	}
	return g, err
}

// edgesAmong returns a graph's edges between the files of another, sorted.
func (g graph) edgesAmong(files graph) (edges []string) {
	for from := range files {
		for _, to := range g[from] {
			if _, known := files[to]; known && to != from {
				edges = append(edges, from+" -> "+to)
			}
		}
	}
	slices.Sort(edges)
	return slices.Compact(edges)
}

// score prints precision and recall, and then every edge that only one side has.
func score(out io.Writer, mapped, reference graph) error {
	got, want := mapped.edgesAmong(reference), reference.edgesAmong(reference)
	if len(got) == 0 || len(want) == 0 {
		return fmt.Errorf("the map has %d edges and the reference %d; its paths must start at the repository's root", len(got), len(want))
	}
	extra, missed := only(got, want), only(want, got)
	both := float64(len(got) - len(extra))
	fmt.Fprintf(out, "%d files, %d edges, precision %.1f%%, recall %.1f%%\n", len(reference), len(want), 100*both/float64(len(got)), 100*both/float64(len(want)))
	for _, edge := range extra {
		fmt.Fprintln(out, "extra", edge)
	}
	for _, edge := range missed {
		fmt.Fprintln(out, "missed", edge)
	}
	return nil
}

// only returns the edges that a sorted list lacks.
func only(edges, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(edges), func(edge string) bool {
		_, found := slices.BinarySearch(sorted, edge)
		return found
	})
}
