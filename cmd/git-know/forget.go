package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
)

func (a *cli) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "forget ID|ARTICLE...",
		Short: "Withdraw records",
		Long: "Withdraw records, so that no command shows them and no agent is told of them. It cannot be undone.\n" +
			"Their text stays in the store's history; `git know erase` removes it.",
		Example: "  git know forget D7f3ka\n  git know forget concepts/token-refresh",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, names []string) error {
			forgotten, err := m.Forget(ctx, names)
			if err != nil {
				return err
			}
			var result []recordJSON
			for _, f := range forgotten {
				result = append(result, toJSON(f.Entry))
			}
			return emit(a, list(result), func() {
				for _, f := range forgotten {
					a.printForgotten(f)
				}
			})
		}),
	}
}

func (a *cli) printForgotten(f app.Forgotten) {
	switch {
	case f.Already:
		a.printf("%s was already forgotten.", f.Short)
	case len(f.Successors) > 0:
		a.printf("Forgot %s %s. What replaced it stands: %s.", f.Kind, f.Short, shortIDs(f.Successors))
	default:
		a.printf("Forgot %s %s.", f.Kind, f.Short)
	}
	if f.PushedTo != "" {
		a.printf(" It had been pushed: `git know push` withdraws it for the team. Its text remains in the history of %s; "+
			"if that is a secret, see `git know erase -h`.", f.PushedTo)
	}
	for _, old := range f.SharedEarlier {
		holds := "will still get"
		if old.Pushed {
			holds = "still has"
		}
		a.printf(" The team %s the earlier, shared %s %s; `git know forget %[3]s` withdraws that too.", holds, old.Kind, old.Short)
	}
	a.printf("\n")
}
