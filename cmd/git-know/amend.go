package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/memory"
)

func (a *cli) amendCommand() *cobra.Command {
	var amendment memory.Amendment
	var reason string
	cmd := &cobra.Command{
		Use:   "amend ID [TEXT]",
		Short: "Correct a decision, a rejection or a lesson",
		Long: "Correct the text, the reason or the files of a decision, a rejection or a lesson. The correction gets\n" +
			"a new id, and keeps all that you do not give. If the decision itself has changed, use `decide --replaces`.",
		Example: "  git know amend D7f3ka \"Dates are stored in UTC\"\n  git know amend D7f3ka -r \"servers span time zones\" --file db/",
		Args:    idAndText,
	}
	cmd.RunE = a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
		dir, err := os.Getwd()
		if err != nil {
			return fmt.Errorf("finding the current directory: %w", err)
		}
		amendment.ID = args[0]
		if len(args) > 1 {
			amendment.Text = &args[1]
		}
		if cmd.Flags().Changed("reason") {
			amendment.Reason = &reason
		}
		amended, err := m.Amend(ctx, dir, amendment)
		if err != nil {
			return err
		}
		return a.printAmended(amended)
	})
	cmd.Flags().StringVarP(&reason, "reason", "r", "", "a new `reason`; an empty one removes it")
	cmd.Flags().StringArrayVar(&amendment.Files, "file", nil, "the `path` of a file or directory, in place of the old ones (repeatable)")
	cmd.Flags().StringArrayVar(&amendment.Replaces, "replaces", nil, "the `id` of another record that the decision supersedes (repeatable)")
	return cmd
}

func idAndText(_ *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("amend needs the id of a record; `git know log` lists them")
	case len(args) > 2:
		return fmt.Errorf("amend takes an id and one text, and got %d texts; put it in quotes", len(args)-1)
	}
	return nil
}

func (a *cli) printAmended(amended memory.Amended) error {
	e := amended.Entry
	result := struct {
		recordedJSON
		Changed bool `json:"changed"`
	}{recordedJSON{recordJSON: toJSON(e), Rejected: allToJSON(amended.Rejected)}, amended.Changed()}
	return emit(a, result, func() {
		if !amended.Changed() {
			a.printf("Nothing changed: %s stays as it is. Give a new text, -r REASON or --file PATH.\n", e.Short)
			return
		}
		a.printf("Recorded %s %s: %s\n", e.Kind, e.Short, memory.OneLine(e.Text, e.Reason, 200, memory.Caveat(e)))
		a.printf("It replaces %s.\n", shortIDs(e.Replaces))
	})
}
