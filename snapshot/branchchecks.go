package snapshot

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

// failing returns the checks that a session left failing on the branch, and that no other has seen pass since.
func (b *branchWork) failing(ctx context.Context) (lines []string) {
	var left []session.Event
	for _, s := range b.sessions {
		for _, failure := range s.Failing {
			isHere := failure.Time.After(b.since) && s.branchAt(failure.Time) == b.branch
			if isHere && !b.passedSince(ctx, failure, s.ID) {
				left = append(left, session.Event{Time: failure.Time, Ran: &session.Command{Broke: &failure}})
			}
		}
	}
	slices.SortStableFunc(left, func(x, y session.Event) int { return x.Time.Compare(y.Time) })
	for _, failure := range (session.Activity{}).Fold(left).Failing { // which keeps the last failure of each check
		lines = append(lines, describeCheck(failure))
	}
	return lines
}

// describeCheck starts with the command in backticks, from which stillFailing knows the check again.
func describeCheck(failure session.Failure) string {
	var commands []string
	if len(failure.Checks) > 0 && failure.Checks[0].Dir != "" {
		commands = append(commands, "cd "+failure.Checks[0].Dir)
	}
	for _, check := range failure.Checks {
		commands = append(commands, check.String())
	}
	return strings.TrimSuffix("`"+strings.Join(commands, " && ")+"`, "+failure.Detail, ", ")
}

// stillFailing returns those of a handover's failing checks that have not passed since it was made.
func (b *branchWork) stillFailing(ctx context.Context, lines []string, then time.Time) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		checks := b.checksIn(ctx, commandIn(line))
		return len(checks) > 0 && b.passedSince(ctx, session.Failure{Checks: checks, Time: then}, "")
	})
}

// commandIn returns the first code span of a line, or all of a line that a person wrote without one.
func commandIn(line string) string {
	if parts := strings.Split(line, "`"); len(parts) >= 3 {
		return parts[1]
	}
	return line
}

// passedSince reports whether a session other than its owner has since seen a failure's check pass on the branch.
func (b *branchWork) passedSince(ctx context.Context, failure session.Failure, owner string) bool {
	var passed []session.Check
	for _, s := range b.sessions {
		if s.ID == owner {
			continue
		}
		for _, step := range b.stepsOf(s) {
			if step.Ran != nil && step.Time.After(failure.Time) && step.Ran.Outcome == turn.Passed {
				passed = append(passed, b.checksIn(ctx, step.Ran.Line)...)
			}
		}
	}
	after := session.Activity{Failing: []session.Failure{failure}}.Fold([]session.Event{{Ran: &session.Command{Passed: passed}}})
	return len(after.Failing) == 0
}

// stepsOf returns what a session did on the branch, whether or not it is stored yet.
func (b *branchWork) stepsOf(s branchSession) (steps []turn.Step) {
	for _, t := range s.turns {
		if t.Branch != b.branch {
			continue
		}
		for _, step := range t.Steps {
			steps = append(steps, step.Step)
		}
	}
	branch := s.Branch()
	for _, step := range session.ParseAgent(s.ID).PeekSteps(b.memory.Repo) {
		if step.Branch != "" {
			branch = step.Branch
		}
		if branch == b.branch {
			steps = append(steps, step.Step)
		}
	}
	return steps
}

// checksIn returns the checks that a command line runs from the top of the work tree.
func (b *branchWork) checksIn(ctx context.Context, line string) []session.Check {
	// A turn keeps a command's outcome and not its output, which a check behind a pipe is judged by.
	call := agent.Call{Tool: agent.Shell, Command: line, Outcome: agent.Succeeded, Output: "PASS"}
	return session.Called(ctx, b.memory.Repo, call)[0].Ran.Passed
}
