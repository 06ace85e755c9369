package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/handoff"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) handoffCommand() *cobra.Command {
	var note string
	var yes bool
	cmd := &cobra.Command{
		Use:   "handoff",
		Short: "Hand this branch's work over to its next session",
		Long: "Draft a handover from this branch's sessions, and open it in git's editor. It has the task, your requests\n" +
			"and standing instructions, the open to-dos and the failing checks. It quotes your private messages, so delete\n" +
			"what the team should not read. Saving approves it, and an empty draft aborts. With no terminal it is only printed.\n\n" +
			"The next session on the branch starts with it: yours at once, and a teammate's after `git know push`.",
		Example: "  git know handoff\n  git know handoff -m \"export works; quoting is still wrong\" --yes",
		Args:    cobra.NoArgs,
		RunE:    a.withApp(app.Options{}, func(ctx context.Context, m *app.App, _ []string) error { return a.handoff(ctx, m, note, yes) }),
	}
	cmd.Flags().StringVarP(&note, "message", "m", "", "a `note` to start the handover with")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "approve the draft as it is, with no editor")
	return cmd
}

func (a *cli) handoff(ctx context.Context, m *app.App, note string, yes bool) error {
	draft, err := m.DraftHandover(ctx, note)
	if err != nil {
		return err
	}
	isPerson := m.Actor.Origin == gitstore.Person
	canEdit := isPerson && !a.json && isTerminal(a.in)
	switch {
	case canEdit && !yes:
		if draft, err = m.EditHandover(ctx, draft, a.in, a.screen.out, a.errOut); err != nil {
			return err
		}
	case draft.String() == "":
		return errors.New("the sessions of this branch have left nothing to hand over; write a note with -m")
	case !yes:
		return a.printDraft(m.At.Branch, draft, isPerson)
	}
	stored, err := m.HandOver(ctx, draft)
	if err != nil {
		return err
	}
	approved, _ := handoff.Of(stored.Record) // as it was redacted
	result := handoverToJSON(stored.Branch, approved)
	result.Record = new(toJSON(stored.Entry))
	return emit(a, result, func() {
		a.printf("%s\n\nHanded over %s as %s.\n%s\n", approved, plain.Line(stored.Branch), stored.Short, nextAfterHandover(stored))
	})
}

func (a *cli) printDraft(branch string, draft handoff.Handover, isPerson bool) error {
	if err := emit(a, handoverToJSON(branch, draft), func() { a.printf("%s\n", draft) }); err != nil {
		return err
	}
	advice := "Run `git know handoff` at a terminal to edit it, or add --yes to approve it as it is."
	if !isPerson {
		advice = "Only a person can approve it; ask the user to run `git know handoff` in a terminal of their own."
	}
	_ = a.out.Flush() // run reports a failure
	_, _ = fmt.Fprintln(a.errOut, "This is a draft, and nothing was stored.", advice)
	return nil
}

func nextAfterHandover(stored app.HandedOver) string {
	switch {
	case stored.NoRemote:
		return "The next session on this branch is given it. For a teammate to get it, add a remote and run `git know push`."
	case stored.Waits:
		return "The remote has not seen this branch, so the handover waits. Push the branch, and then run `git know push`."
	}
	return "Push your commits, and run `git know push` to send it to the team."
}

type handoverJSON struct {
	Branch       string      `json:"branch"`
	Note         string      `json:"note"`
	Task         string      `json:"task"`
	Requests     []string    `json:"requests"`
	Instructions []string    `json:"instructions"`
	Pending      []string    `json:"pending"`
	Failing      []string    `json:"failing"`
	Record       *recordJSON `json:"record"` // null for a draft
}

func handoverToJSON(branch string, h handoff.Handover) handoverJSON {
	return handoverJSON{
		Branch: branch, Note: h.Note, Task: strings.Join(h.Tasks, "; "),
		Requests: list(h.Requests), Instructions: list(h.Instructions), Pending: list(h.Todos), Failing: list(h.Failing),
	}
}
