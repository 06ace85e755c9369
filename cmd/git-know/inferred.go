package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

// reviewInferred asks a person about each inferred record. Anyone else only gets the list.
func (a *cli) reviewInferred(ctx context.Context, m *app.App) error {
	waiting, err := m.Unreviewed(ctx)
	if err != nil {
		return err
	}
	if a.json || len(waiting) == 0 || !isTerminal(a.in) || m.Actor.Origin != gitstore.Person {
		return emit(a, allToJSON(waiting), func() { a.listInferred(m, waiting) })
	}
	shared := 0
	for i, e := range waiting {
		a.printf("\n%d of %d, a %s that a model inferred:\n  %s\n", i+1, len(waiting), e.Kind, plain.Line(e.Text))
		if e.Reason != "" {
			a.printf("  Why: %s\n", plain.Line(e.Reason))
		}
		if len(e.Files) > 0 {
			a.printf("  Files: %s\n", plain.Line(strings.Join(e.Files, ", ")))
		}
		choice := a.chooses("Share, keep private, forget, later, or quit?", "share", "keep", "forget", "later", "quit")
		if choice == "quit" {
			break
		}
		if err := review(ctx, m, e, choice); err != nil {
			return fmt.Errorf("%s: %w", e.Short, err)
		}
		if choice == "share" {
			shared++
		}
	}
	a.printf("\n%s will go with the next `git know push`.\n", plain.Count(shared, "record"))
	return nil
}

func review(ctx context.Context, m *app.App, e index.Entry, choice string) (err error) {
	switch choice {
	case "share":
		_, err = m.Share(ctx, []string{string(e.ID)}, false)
	case "keep":
		err = m.KeepPrivate(ctx, e.ID)
	case "forget":
		_, err = m.Forget(ctx, []string{string(e.ID)})
	}
	return err
}

func (a *cli) listInferred(m *app.App, waiting []index.Entry) {
	if len(waiting) == 0 {
		a.printf("No inferred record is waiting.\n")
		return
	}
	for _, e := range waiting {
		a.printLine(m, e)
	}
	a.printf("Nothing was shared. At a terminal this command asks about each; or name some to `git know share` or `git know forget`.\n")
}

// mentionInferred says how many inferred records a push has left at home.
func (a *cli) mentionInferred(waiting int) {
	if waiting > 0 {
		a.printf("Still private: %s that a model inferred. `git know share --inferred` goes through them.\n", plain.Count(waiting, "record"))
	}
}
