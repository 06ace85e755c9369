package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) queryCommand() *cobra.Command {
	var fileBack, noModel bool
	cmd := &cobra.Command{
		Use:   "query QUESTION",
		Short: "Answer a question from the knowledge base",
		Long: "Answer a question from the articles, the daily logs and the decisions, with citations that are checked to exist.\n" +
			"With no model, print the best passages.",
		Example: "  git know query \"How do we page invoices?\"\n  git know query \"Why cents?\" --file-back",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withBase(&noModel, func(ctx context.Context, base *knowledge.Base, args []string) error {
			answer, err := base.Query(ctx, strings.Join(args, " "), fileBack)
			if err != nil {
				return err
			}
			if len(answer.Dropped) > 0 {
				a.warn("the model cited what it had not been given, so distrust those claims: " + plain.List(answer.Dropped, 5))
			}
			if fileBack && answer.Filed == "" {
				a.warn("nothing was filed, since the knowledge base has no answer with a source")
			}
			return emit(a, answer, func() { a.printAnswer(answer) })
		}),
	}
	cmd.Flags().BoolVar(&fileBack, "file-back", false, "keep the answer as an article in qa/")
	cmd.Flags().BoolVar(&noModel, "no-model", false, "call no model, and print the best passages")
	return cmd
}

func (a *cli) printAnswer(answer knowledge.Answer) {
	for i, p := range answer.Passages {
		if i > 0 {
			a.printf("\n")
		}
		a.printf("%s\n%s\n", memory.OneLine(string(p.Kind)+" "+p.Source, "", 0, p.By, p.Caveat), indented(p.Text))
	}
	if answer.Text != "" {
		a.printf("%s\n", answer.Text)
		a.list("Sources", answer.Citations)
	} else if len(answer.Passages) == 0 {
		a.printf("Nothing in the knowledge base bears on that.\n")
	}
	if answer.Filed != "" {
		a.printf("\nFiled as %s.\n", answer.Filed)
	}
}
