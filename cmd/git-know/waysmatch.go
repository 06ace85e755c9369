package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/ways"
)

type wayMatchJSON struct {
	ID     string    `json:"id"`
	Fires  bool      `json:"fires"`
	Lane   ways.Lane `json:"lane"`
	Score  float64   `json:"score"`
	Reason string    `json:"reason"`
	Gate   bool      `json:"gate,omitempty"`
	Missed ways.Miss `json:"missed,omitempty"`
}

func (a *cli) waysMatchCommand() *cobra.Command {
	var trial ways.Trial
	var scope, file string
	var all bool
	cmd := &cobra.Command{
		Use:   "match PROMPT | --command COMMAND | --file PATH | --tool NAME",
		Short: "Show what would fire, and why",
		Long: "Show the ways that a prompt or a tool call would fire in a new session, best first, and then the near misses.\n" +
			"The score is the probability that the prompt is about the way, or 1 for a trigger that is certain. Nothing is run or recorded.",
		Example: "  git know ways match 'add an index to the users table'\n  git know ways match --command 'cd api && git commit'",
		RunE: a.withWays(func(ctx context.Context, l loadedWays, args []string) (err error) {
			var known bool
			if trial.Scope, known = ways.ParseScope(scope); !known {
				return usageError(fmt.Sprintf("the scope %q is not agent, subagent or teammate", scope))
			}
			trial.Prompt = strings.Join(args, " ")
			isCall := trial.Call.Command != "" || trial.Call.Tool != "" || file != ""
			if isCall == (trial.Prompt != "") {
				return usageError("match needs either a prompt, or one of --command, --file and --tool")
			}
			if file != "" {
				if file, err = filepath.Abs(file); err != nil {
					return err
				}
				trial.Call.Paths = []string{file}
			}
			a.warnOfBrokenWays(l)
			for i, id := range trial.After {
				w, err := l.Find(id)
				if err != nil {
					return err
				}
				trial.After[i] = w.ID
			}
			ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
			defer cancel()
			matches, err := l.Try(ctx, trial)
			if err != nil {
				a.warn(err.Error())
			}
			const nearest = 5
			listed, misses := []wayMatchJSON{}, 0
			for _, m := range matches {
				if m.Missed != "" {
					misses++
				}
				if m.Missed == "" || all || !a.json && misses <= nearest {
					listed = append(listed, wayMatchJSON{m.ID, m.Missed == "", m.Lane, math.Round(m.Probability*1000) / 1000, m.Reason, m.Gates(), m.Missed})
				}
			}
			return emit(a, listed, func() { a.printWayMatches(listed) })
		}),
	}
	cmd.Flags().StringVar(&trial.Call.Command, "command", "", "a shell `COMMAND` that the agent is about to run")
	cmd.Flags().StringVar(&file, "file", "", "a `PATH` that the agent is about to change")
	cmd.Flags().StringVar(&trial.Call.Tool, "tool", "", "the `NAME` of a tool that the agent is about to use")
	cmd.Flags().StringVar(&scope, "scope", "agent", "the `scope` to match for: agent, subagent or teammate")
	cmd.Flags().StringArrayVar(&trial.After, "after", nil, "assume that the way with this `ID` has already fired (repeatable)")
	cmd.Flags().BoolVar(&all, "all", false, "list every near miss, in --json too")
	return cmd
}

func (a *cli) printWayMatches(matches []wayMatchJSON) {
	if len(matches) == 0 || !matches[0].Fires {
		a.printf("Nothing fires.\n")
	}
	var rows []string
	for _, m := range matches {
		verdict := "fires"
		if m.Gate {
			verdict = "gates"
		} else if !m.Fires {
			verdict = "near miss"
		}
		// A score just under the bar must not be rounded up to it.
		rows = append(rows, fmt.Sprintf("%s\t%s\t%.2f\t%s\t%s", verdict, plain.Line(m.ID), math.Floor(m.Score*100+1e-9)/100, m.Lane, plain.Line(m.Reason)))
	}
	if rows != nil {
		a.printColumns(rows)
	}
}

func (a *cli) waysStatsCommand() *cobra.Command {
	var session string
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show what has fired, and what it cost",
		Long: "Show how often each way fired, fired again, was held back as too recent, and nearly matched, and the tokens\n" +
			"that it took. The last four columns describe its last fire:\n\n" +
			"  PARENT     the nearest way above it that had fired\n" +
			"  DEPTH      how many ways above it had fired\n" +
			"  DISTANCE   the prompts, commands and edits since that parent fired\n" +
			"  SIBLINGS   how many of the ways beside it had fired",
		Example: "  git know ways stats\n  git know ways stats --session 526b06aa --json",
		Args:    cobra.NoArgs,
		RunE: inRepo(func(_ context.Context, repo *gitstore.Repo, _ []string) error {
			events, err := ways.History(repo, session)
			if err != nil {
				return err
			}
			stats := ways.Summarize(events)
			return emit(a, stats, func() { a.printWayStats(stats) })
		}),
	}
	cmd.Flags().StringVar(&session, "session", "", "only the session with this `ID`, or the start of it")
	return cmd
}

func (a *cli) printWayStats(stats []ways.Stats) {
	if len(stats) == 0 {
		a.printf("No way has fired here yet.\n")
		return
	}
	rows, fires, tokens := []string{"ID\tFIRES\tAGAIN\tHELD\tNEAR\tTOKENS\tPARENT\tDEPTH\tDISTANCE\tSIBLINGS"}, 0, 0
	for _, s := range stats {
		row := fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d", plain.Line(s.ID), s.Fires, s.Refires, s.Suppressions, s.NearMisses, s.Tokens)
		switch {
		case s.Parent != "":
			row += fmt.Sprintf("\t%s\t%d\t%d\t%d/%d", plain.Line(s.Parent), s.Depth, s.EpochDistance, s.SiblingsShown, s.Siblings)
		case s.Fires > 0:
			row += fmt.Sprintf("\t-\t0\t-\t%d/%d", s.SiblingsShown, s.Siblings)
		default:
			row += "\t-\t-\t-\t-"
		}
		rows, fires, tokens = append(rows, row), fires+s.Fires, tokens+s.Tokens
	}
	a.printColumns(rows)
	a.printf("%s, and about %s.\n", plain.Count(fires, "fire"), plain.Count(tokens, "token"))
}
