package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/plain"
)

// A turnRange is the value of --turn. The zero value is every turn.
type turnRange struct {
	written     string
	first, last int // from 1
}

const lastTurn = "last"

func (r *turnRange) String() string { return r.written }

func (*turnRange) Type() string { return "range" }

func (r *turnRange) Set(written string) error {
	*r = turnRange{written: strings.TrimSpace(written)}
	if r.written == lastTurn {
		return nil
	}
	from, to, isRange := strings.Cut(r.written, "-")
	// What is no number reads as 0, which no turn has.
	r.first, _ = strconv.Atoi(from)
	switch {
	case !isRange:
		r.last = r.first
	case to == "":
		r.last = math.MaxInt
	default:
		r.last, _ = strconv.Atoi(to)
	}
	if r.first < 1 || r.last < r.first {
		return errors.New("give a turn's number, a range such as 4-9 or 4-, or last")
	}
	return nil
}

func (r *turnRange) isOne() bool { return r.written != "" && r.first == r.last }

// of returns the turns in the range, and whether it starts at one.
func (r *turnRange) of(turns []history.Turn) (_ []history.Turn, found bool) {
	switch {
	case r.written == "":
		return turns, true
	case len(turns) == 0 || r.first > len(turns):
		return nil, false
	case r.written == lastTurn:
		return turns[len(turns)-1:], true
	}
	return turns[r.first-1 : min(r.last, len(turns))], true
}

// readSession is `sessions ID`.
func (a *cli) readSession(ctx context.Context, m *app.App, prefix string, flags sessionsFlags) error {
	s, all, err := m.Session(ctx, prefix)
	if err != nil {
		return err
	}
	turns, found := flags.turns.of(all)
	if !found {
		return fmt.Errorf("session %s has %s; `git know sessions %[1]s` prints it", s.Short, plain.Count(len(all), "turn"))
	}
	if a.json {
		return emit(a, conversationJSON{sessionToJSON(m, s), turnsToJSON(turns)}, nil)
	}
	a.paint(yellow, "session %s", s.ID)
	a.printf("\n")
	a.field("Title", s.Heading())
	a.field("When", s.When()+sessionRemark(m, s)+", "+plain.Count(len(all), "turn"))
	if flags.turns.written == "" { // whoever asks for a part has little room
		a.printSessionFacts(m, s)
	}

	length := history.Abridged
	if flags.full || flags.turns.isOne() {
		length = history.Whole
	}
	lines, abridged := history.Lay(turns, length)
	for _, line := range lines {
		if line.IsHeading {
			a.printf("\n")
			a.paint(bold, "%s", line.Text)
			a.printf("\n")
		} else {
			a.printf("%s\n", line)
		}
	}
	if !s.Open && !slices.ContainsFunc(all, hasAgentsSide) {
		a.printf("\nThe agent's side of this session was not kept.\n")
	}
	if abridged {
		a.printf("\nThis is abridged; `git know sessions %s --turn N` prints all of a turn.\n", s.Short)
	}
	return nil
}

func hasAgentsSide(t history.Turn) bool {
	return slices.ContainsFunc(t.Steps, func(s history.Step) bool { return s.User == nil })
}

func (a *cli) printSessionFacts(m *app.App, s history.Session) {
	a.field("Agent", s.Client)
	a.field("Where", s.Where(m.Repo))
	a.field("Changed", plain.List(s.Files, 12))
	if s.Pull.Number != "" {
		a.field("PR", "#"+s.Pull.Number)
	}
	for _, todo := range s.OpenTodos() {
		a.field("To do", todo)
	}
	for _, check := range s.FailingChecks() {
		a.field("Failing", check)
	}
	a.printf("%-9s %s\n", "Resume:", resumeLine(s.Resume(m.Repo))) // whose spaces must stay as they are
}

type conversationJSON struct {
	sessionJSON
	Turns []turnJSON `json:"turns"`
}

type turnJSON struct {
	Number  int        `json:"number"`
	Time    time.Time  `json:"time"`
	Branch  string     `json:"branch"`
	Request string     `json:"request"`
	Steps   []stepJSON `json:"steps"`
}

type stepJSON struct {
	Time     time.Time `json:"time"`
	Kind     string    `json:"kind"`
	Text     string    `json:"text"` // the words, the path or the command line
	Subagent bool      `json:"subagent,omitempty"`
	Outcome  string    `json:"outcome,omitempty"`
	Errors   []string  `json:"errors,omitempty"`
	Commit   string    `json:"commit,omitempty"`
}

func turnsToJSON(turns []history.Turn) []turnJSON {
	all := make([]turnJSON, len(turns))
	for i, t := range turns {
		all[i] = turnJSON{Number: t.Number, Time: t.Time.UTC(), Branch: t.Branch, Request: t.Request, Steps: []stepJSON{}}
		for _, s := range t.Steps {
			step := stepJSON{Time: s.Time.UTC(), Subagent: s.Sub}
			step.Kind, step.Text = kindOfStep(s)
			if s.Ran != nil {
				step.Outcome = string(s.Ran.Outcome)
				step.Errors = s.Ran.Errors
				step.Commit = s.Ran.Commit
			}
			all[i].Steps = append(all[i].Steps, step)
		}
	}
	return all
}

func kindOfStep(s history.Step) (kind, text string) {
	switch {
	case s.User != nil:
		return string(s.User.How), s.User.Text
	case s.Report != "":
		return "report", s.Report
	case s.Summary != "":
		return "compaction", s.Summary
	case s.Read != "":
		return "read", s.Read
	case s.Edit != nil:
		return "edit", s.Edit.Path
	case s.Ran != nil:
		return "command", s.Ran.Line
	}
	return "reply", s.Said
}
