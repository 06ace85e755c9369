package history

import (
	"cmp"
	"os"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
)

// The wording of a session's facts, which the shell and the dashboard share.

// Heading returns the title, or says that there is none.
func (s Session) Heading() string { return cmp.Or(s.Title, "(no request is kept)") }

// When gives the start and the end.
func (s Session) When() string {
	start := s.Started.Local()
	end := s.Ended.Local()
	switch {
	case end.Truncate(time.Minute).Equal(start.Truncate(time.Minute)):
		return start.Format(TimeLayout)
	case end.Format(time.DateOnly) == start.Format(time.DateOnly):
		return start.Format(TimeLayout) + " to " + end.Format("15:04")
	}
	return start.Format(TimeLayout) + " to " + end.Format(TimeLayout)
}

// Where names the branches, and the work tree if it is not this one. It is "" if there is nothing to name.
func (s Session) Where(repo *gitstore.Repo) string {
	const maxBranches = 3
	var parts []string
	if branches := tail(s.Branches, maxBranches); len(branches) > 0 {
		parts = append(parts, "on "+strings.Join(branches, ", then "))
	}
	if s.Tree != "" && !repo.IsRoot(s.Tree) {
		tree := "in " + s.Tree
		if _, err := os.Stat(s.Tree); err != nil {
			tree += " (removed)"
		}
		parts = append(parts, tree)
	}
	return plain.Line(strings.Join(parts, ", "))
}

// OpenTodos returns the text of each to-do that is not done, on one line.
func (s Session) OpenTodos() []string {
	todos := []string{}
	for _, todo := range s.Todos {
		todos = append(todos, plain.Line(todo.Text))
	}
	return todos
}

// FailingChecks describes each check whose last run failed, on one line.
func (s Session) FailingChecks() []string {
	checks := []string{}
	for _, failure := range s.Failing {
		check := plain.Line(failure.Describe())
		if s.LastEdit.After(failure.Time) {
			check += " (files edited since)"
		}
		checks = append(checks, check)
	}
	return checks
}
