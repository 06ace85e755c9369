package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
)

func (a *cli) searchCommand() *cobra.Command {
	var l listing
	var allWords bool
	cmd := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Find what was decided, said or run, and print the passage",
		Long: "Search the decisions, the articles and all that was said and run in sessions, on any branch, and print the\n" +
			"best passages. Give a few words or a whole question. A word matches its other forms (cache, cached, caching)\n" +
			"and parts of names (refreshAccessToken). Passages with all of the words come first, and decisions before\n" +
			"conversation. A word that is found nowhere is taken for a typo.",
		Example: "  git know search refresh token\n  git know search \"why did the export time out?\" --since \"2 weeks ago\"\n" +
			"  git know search timeout --file api/export.go",
		Args: cobra.MinimumNArgs(1),
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
			filter, err := l.filterIn(m)
			if err != nil {
				return err
			}
			found, err := m.Search(ctx, recall.Question{Text: strings.Join(args, " "), Filter: filter, AllWords: allWords})
			if err != nil {
				return err
			}
			a.tellOf(found.Corrections)
			return emit(a, hitsToJSON(found.Hits), func() { a.printHits(m, found.Hits) })
		}),
	}
	l.addTo(a, cmd, 10, append(memory.StatementKinds(), gitstore.Snapshot, gitstore.Message, gitstore.Turn, gitstore.Article, gitstore.LogEntry))
	cmd.Flags().BoolVar(&allWords, "all-words", false, "only the records that have every word")
	return cmd
}

// hitJSON is a hit in the output of --json. Its fields are a promise.
type hitJSON struct {
	recordJSON
	Excerpt string `json:"excerpt"`
}

func hitsToJSON(hits []recall.Hit) []hitJSON {
	all := make([]hitJSON, len(hits))
	for i, hit := range hits {
		all[i] = hitJSON{toJSON(hit.Entry), hit.Excerpt}
		all[i].Session = index.SessionOf(hit.Record)
		if hit.Kind == gitstore.Turn { // an hour of steps, which `show` has
			all[i].Detail = nil
		}
	}
	return all
}

func (a *cli) tellOf(corrections []recall.Correction) {
	for _, c := range corrections {
		notice := fmt.Sprintf("searched for %q in place of %q, which is nowhere", c.Tried, c.Typed)
		if a.json {
			a.warn(notice)
		} else {
			a.printf("(%s)\n", notice)
		}
	}
}

func (a *cli) printHits(m *app.App, hits []recall.Hit) {
	if len(hits) == 0 {
		a.printf("Nothing matches.\n")
	}
	for _, hit := range hits {
		a.printHead(hit.Entry)
		if hit.Kind == gitstore.Article || hit.Kind == gitstore.LogEntry {
			a.printf("%s: ", plain.Line(hit.Key))
		}
		a.printMarked(hit.Excerpt, hit.Matches)
		if remarks := remarksOnHit(m, hit); len(remarks) > 0 {
			a.printf(" (%s)", plain.Line(strings.Join(remarks, "; ")))
		}
		a.printf("\n")
		a.paint(faint, "        %s", a.sourceOf(m, hit))
		a.printf("\n")
	}
}

// remarksOnHit leaves to sourceOf that a hit is private, and that a turn is an agent's.
func remarksOnHit(m *app.App, hit recall.Hit) []string {
	if hit.Kind == gitstore.Turn {
		return nil
	}
	e := hit.Entry
	e.Private = false
	return remarksOn(m, e, nil)
}

const (
	faint   colour = "2"
	matched colour = "1;31" // as in git grep
)

func (a *cli) printMarked(line string, matches []recall.Span) {
	at := 0
	for _, match := range matches {
		a.printf("%s", line[at:match.Start])
		a.paint(matched, "%s", line[match.Start:match.End])
		at = match.End
	}
	a.printf("%s", line[at:])
}

// sourceOf says who said a hit's passage, where, and whether it is private. With no colour it also
// lists the matches, since a mark among the words would hide a phrase from grep.
func (a *cli) sourceOf(m *app.App, hit recall.Hit) string {
	const shortSession = 8
	who := m.Attribution(hit.Entry)
	if who == "agent" {
		who = "the agent"
	}
	source := "from " + cmp.Or(recall.Speaker(hit.Voice), who, "you")
	if hit.Branch != "" {
		source += ", on " + plain.Clip(hit.Branch, 60)
	}
	if hit.Session != "" {
		source += fmt.Sprintf(", session %.*s", shortSession, index.SessionOf(hit.Record))
	}
	if hit.Private {
		source += "; private"
	}
	if len(hit.Words) > 0 && !a.screen.colours() {
		source += "; matches " + plain.Clip(strings.Join(hit.Words, ", "), 60)
	}
	return plain.Line(source)
}
