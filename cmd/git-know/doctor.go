package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/doctor"
	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/layout"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) doctorCommand() *cobra.Command {
	var options doctor.Options
	var last bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find what is not working, and mend it",
		Long: "Check the settings, the hooks and their last runs, every record and note, the cache, the ways, the remote and the model.\n" +
			"It makes no connection and calls no model, unless --model is given. The exit status is 1 if there is a fault.\n\n" +
			"--fix mends what is safe: a stale lock, the cache, the notes, the refspecs, records that a rewound ref has lost,\n" +
			"and hooks whose program has moved.",
		Example: "  git know doctor\n  git know doctor --fix\n  git know doctor --last",
		Args:    cobra.NoArgs,
		// Not withApp, which would mend some faults before they were seen.
		RunE: func(cmd *cobra.Command, _ []string) error {
			if last && options != (doctor.Options{}) {
				return usageError("--last cannot go with --fix or --model")
			}
			repo, err := layout.ForCommand(cmd.Context(), ".")
			if err != nil {
				return err
			}
			if last {
				return a.printLastInjection(repo)
			}
			findings, err := doctor.Examine(cmd.Context(), repo, options)
			if err != nil {
				return err
			}
			return errors.Join(emit(a, findings, func() { a.printFindings(findings) }), doctor.Verdict(findings))
		},
	}
	cmd.Flags().BoolVar(&options.Fix, "fix", false, "mend what is safe to mend")
	cmd.Flags().BoolVar(&options.CallModel, "model", false, "make one small call to the model, which may cost money")
	cmd.Flags().BoolVar(&last, "last", false, "print exactly what a hook last told an agent")
	return cmd
}

func (a *cli) printFindings(findings []doctor.Finding) {
	colours := map[doctor.Status]colour{doctor.OK: green, doctor.Fixed: green, doctor.Note: cyan, doctor.Warning: yellow, doctor.Fault: red}
	for _, f := range findings {
		a.paint(colours[f.Status], "%-8s", f.Status)
		a.printf("%-9s %s\n", f.Check, f.Detail)
		if f.Advice != "" {
			a.printf("%18s%s\n", "", f.Advice)
		}
	}
}

// printLastInjection says when and to whom on standard error, so that standard output is the text alone.
func (a *cli) printLastInjection(repo *gitstore.Repo) error {
	last, found := faillog.LastInjection(repo)
	if !found {
		return errors.New("no hook has told an agent anything here yet; `git know doctor` says whether they run")
	}
	return emit(a, last, func() {
		_, _ = fmt.Fprintln(a.errOut, plain.Line(last.Event+" told "+last.Agent+", "+plain.Ago(last.Time, time.Now())+":"))
		a.printf("%s", last.Text)
		if a.screen.terminal && !strings.HasSuffix(last.Text, "\n") {
			a.printf("\n")
		}
	})
}
