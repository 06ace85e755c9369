package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/team"
)

func (a *cli) eraseCommand() *cobra.Command {
	var text string
	var yes, undo bool
	cmd := &cobra.Command{
		Use:   "erase {ID|ARTICLE... | --text STRING}",
		Short: "Remove records, or a leaked secret, for good",
		Long: "Remove records with their earlier revisions, or a string wherever it is, from this clone's refs, objects,\n" +
			"caches and files. A turn, a daily log or an article that quotes it loses only the quote.\n" +
			"It lists what it will touch, and asks. An agent cannot do this.\n\n" +
			"The next `git know push` erases it from the remote, and from each clone that then fetches. Those clones keep\n" +
			"a private copy for 14 days, which --undo brings back there. If it was a secret, rotate it too.",
		Example: "  git know erase --text 'hunter2-staging'\n  git know erase D7f3ka --yes\n  git know erase --undo D7f3ka",
		Args: func(cmd *cobra.Command, ids []string) error {
			switch hasText := cmd.Flags().Changed("text"); {
			case hasText && (len(ids) > 0 || undo):
				return usageError("--text goes with neither ids nor --undo; put a text that has spaces in quotes")
			case hasText && strings.TrimSpace(text) == "":
				return usageError("--text is empty")
			case !hasText && !undo && len(ids) == 0:
				return usageError("erase needs ids, or --text STRING")
			}
			return nil
		},
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, ids []string) error {
			switch {
			case undo && len(ids) == 0:
				return a.listCopies(ctx, m)
			case undo:
				return a.bringBack(ctx, m, ids)
			}
			return a.erase(ctx, m, memory.ToErase{IDs: ids, Text: strings.TrimSpace(text)}, yes)
		}),
	}
	cmd.Flags().StringVar(&text, "text", "", "erase this `string`, in upper or lower case; a decision, rule or task that has it goes whole")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&undo, "undo", false, "bring back what another clone has erased, as private records; with no id, list it")
	return cmd
}

type touchedJSON struct {
	ID      gitstore.ID   `json:"id"`
	Kind    gitstore.Kind `json:"kind"`
	Private bool          `json:"private"`
}

type erasedJSON struct {
	Removed   []touchedJSON `json:"removed"`
	Rewritten []touchedJSON `json:"rewritten"`
	Forgotten []touchedJSON `json:"forgotten"` // alternatives to a removed decision
	Copies    []touchedJSON `json:"copies"`    // of what others had erased
	Repeating []recordJSON  `json:"repeating"` // these stay
	Remote    string        `json:"remote,omitempty"`
	Remains   []string      `json:"remains"`
}

func touchedToJSON(records []memory.Touched) []touchedJSON {
	all := []touchedJSON{}
	for _, t := range records {
		all = append(all, touchedJSON{t.ID, t.Kind, t.Private})
	}
	return all
}

func (a *cli) erase(ctx context.Context, m *app.App, what memory.ToErase, yes bool) error {
	done, err := m.Erase(ctx, what, func(plan app.Erased) bool {
		list := describeErasing(plan, what)
		isRepeat := what.Text == "" && len(plan.Removed)+len(plan.Copies) == 0
		switch {
		case isRepeat:
			return true
		case !a.json:
			a.printf("%s\n", list)
		case !yes:
			_, _ = fmt.Fprintln(a.errOut, plain.Text(list))
		}
		return yes || a.agrees("This cannot be undone. Erase?")
	})
	if err != nil {
		return err
	}
	result := erasedJSON{
		Removed:   touchedToJSON(done.Removed),
		Rewritten: touchedToJSON(done.Rewritten),
		Forgotten: touchedToJSON(asTouched(done.Ending)),
		Copies:    touchedToJSON(done.Copies),
		Repeating: allToJSON(done.Repeating),
		Remote:    done.PushedTo,
		Remains:   list(done.Remains),
	}
	return emit(a, result, func() { a.printErased(done, what) })
}

// describeErasing does not print the text that was named, since a terminal's output may be kept too.
func describeErasing(plan app.Erased, what memory.ToErase) string {
	var out strings.Builder
	hide := erased.NewFilter([]erased.Print{erased.OfString(what.Text)})
	section := func(heading string, records []memory.Touched) {
		const listed = 30
		if len(records) > 0 {
			fmt.Fprintf(&out, "%s\n", heading)
		}
		unlisted := 0
		for i, t := range records {
			if i >= listed && t.Private && t.MayQuote() { // what a person made, or the team has, is always listed
				unlisted++
				continue
			}
			fmt.Fprintf(&out, "  %s\n", describeTouched(t, hide))
		}
		if unlisted > 0 {
			fmt.Fprintf(&out, "  and %d more of your sessions' private records\n", unlisted)
		}
	}
	section("To be removed:", plan.Removed)
	section("To lose the words that they quote, and keep the rest:", plan.Rewritten)
	section("Copies to be deleted, of what others have erased:", plan.Copies)
	if len(plan.Removed)+len(plan.Rewritten)+len(plan.Copies) == 0 {
		out.WriteString("No record has that text.\n")
	}
	section("To be forgotten with the decision that they lost to:", asTouched(plan.Ending))
	section("These repeat some of its words, and stay unless you name them too:", asTouched(plan.Repeating))
	out.WriteString("The text is also taken out of git know's notes, commit subjects, rule files, logs and caches, and of all that it stores later.\n")
	return out.String()
}

func asTouched(entries []index.Entry) (records []memory.Touched) {
	for _, e := range entries {
		records = append(records, memory.Touched{Record: e.Record, Private: e.Private})
	}
	return records
}

func describeTouched(t memory.Touched, hide erased.Filter) string {
	store, about := "shared", plain.Clip(plain.Line(hide.Text(t.Text)), 70)
	if t.Private {
		store = "private"
	}
	switch t.Kind {
	case gitstore.Turn, gitstore.Activity:
		about = "of session " + plain.Line(t.Session[:min(len(t.Session), 8)])
	case gitstore.Article, gitstore.LogEntry:
		about = plain.Line(hide.Text(t.Key))
	}
	return fmt.Sprintf("%s  %-9s %-7s  %s", t.ID.Short(), t.Kind, store, about)
}

func (a *cli) printErased(done app.Erased, what memory.ToErase) {
	switch removed, rewritten := len(done.Removed), len(done.Rewritten); {
	case removed+rewritten == 0 && len(done.Copies) > 0:
		a.printf("Deleted the copy of %s.\n", plain.Count(len(done.Copies), "record"))
	case removed+rewritten == 0 && what.Text == "":
		a.printf("That was already erased.\n")
	case removed+rewritten == 0:
		a.printf("Erased the text from this clone.\n")
	default:
		a.printf("Erased from this clone: %s removed, %d rewritten.\n", plain.Count(removed, "record"), rewritten)
	}
	for _, place := range done.Remains {
		a.printf("It remains in %s.\n", place)
	}
	if done.Named > 0 {
		a.printf("It remains in the author or the branch of %s.\n", plain.Count(done.Named, "record"))
	}
	if done.PushedTo != "" {
		a.printf("%s still has it. Run `git know push`: that erases it there, and in each clone that then syncs.\n", done.PushedTo)
	}
	if done.MaySync {
		a.printf("Your private remote may have it. Run `git know push --private`.\n")
	}
	if what.Text == "" && len(done.Removed) > 0 {
		a.printf("Only quotes of its words were found. To erase a secret in any sentence, run `git know erase --text SECRET`.\n")
	}
	a.printf("\nIf it was a secret, rotate it. Erasing cannot reach:\n" +
		"  - the agent's own transcripts, your shell's history, your files and commits, or exports and backups;\n" +
		"  - the host's unreachable objects and caches, or forks;\n" +
		"  - clones that never sync or have an older git know. The others keep a private copy for 14 days.\n")
}

// mentionReplacing ends the output of a push that takes erased text off the remote.
func (a *cli) mentionReplacing(plan team.Plan, dryRun bool) {
	switch {
	case !plan.Replaces() || plan.KeptHistory():
	case dryRun:
		a.printf("\n%s has erased text, so the push will start its records and notes afresh, keeping all else.\n", plan.Remote)
	default:
		a.printf("Started the records and notes on %s afresh, without the erased text. The host may keep the old objects until it prunes them.\n", plan.Remote)
	}
}

type copyJSON struct {
	touchedJSON
	Text     string          `json:"text"`
	ErasedBy gitstore.Author `json:"erased_by"`
	Until    time.Time       `json:"until"`
}

func (a *cli) listCopies(ctx context.Context, m *app.App) error {
	if m.Actor.Origin != gitstore.Person {
		return memory.ErrPersonOnly
	}
	copies, err := m.Copies(ctx)
	if err != nil {
		return err
	}
	result := []copyJSON{}
	for _, c := range copies {
		result = append(result, copyJSON{touchedJSON{c.ID, c.Kind, true}, c.Text, c.Erasure.Author, c.Until()})
	}
	return emit(a, result, func() {
		if len(copies) == 0 {
			a.printf("No copy of an erased record is kept here.\n")
			return
		}
		for _, c := range copies {
			a.printf("%s  %-9s %s (erased by %s; kept until %s)\n", c.ID.Short(), c.Kind, plain.Clip(plain.Line(c.Text), 70),
				memory.Who(c.Erasure), c.Until().Local().Format(time.DateOnly))
		}
		a.printf("`git know erase --undo ID` brings one back, and `git know erase ID` deletes the copy now.\n")
	})
}

func (a *cli) bringBack(ctx context.Context, m *app.App, ids []string) error {
	entries, err := m.BringBack(ctx, ids)
	if err != nil {
		return err
	}
	return emit(a, allToJSON(entries), func() {
		for _, e := range entries {
			a.printf("Brought back as private %s %s.\n", e.Kind, e.Short)
		}
		a.printf("`git know share ID` gives a record to the team again.\n")
	})
}
