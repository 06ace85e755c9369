package snapshot

import (
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
)

func TestWhatLasts(t *testing.T) {
	check := func(low, high int, messages ...string) {
		t.Helper()
		for _, text := range messages {
			if got := lasting(session.Said{Text: text, How: session.Prompt}); got < low || got > high {
				t.Errorf("%q weighs %d, want %d to %d", text, got, low, high)
			}
		}
	}
	check(standing, 9,
		"don't commit unless I ask",
		"Never edit generated files.",
		"ok, and please always run the linter before a push",
		"From now on, write British English",
		"No new dependencies.",
		"Run the linter before every commit.",
		"You can't change the public API, other teams depend on it.",
		"Warning: never run make deploy.\nThanks",
		"[IMPORTANT] never touch prod\nthanks",
		"```\n"+strings.Repeat("a line of a long log\n", 400)+"```\nnever skip this test",
		"Before changing any file, save a spare copy of it first.",
		"Whenever you touch the schema regenerate the client",
		"Whenever a test is skipped, say so",
		"After each step, show me the diff.",
		"When writing tests, build the data in the test itself",
		"Before you push, run the linter",
		"coderabbitai[bot] commented\n\nThe error is lost.\n\nfix it, but never touch the migrations",
		"The API must stay backwards compatible",
		"this fails:\n```\npanic: nil map\n```\nfix it, but do not touch the migrations")
	check(worthQuoting, 9,
		"no, use the pool instead of a new connection",
		"there's already a helper for that in dates.go",
		"B, and log the row count",
		"can we just make it a plain function?",
		"Every PR needs a changelog entry.",
		"Could you stop adding comments to every line?",
		"make sure old clients can still log in",
		"squash merges, no rebasing",
		"the client library is in ../ledger-client",
		"コミットする前に必ずテストを実行してください",
		"Bitte keine neuen Abhängigkeiten für dieses Projekt hinzufügen")
	check(-9, worthQuoting-1,
		"yes", "ok, let's do this", "commit and open the PR", "never mind, I found it", "skip 5 and 7",
		"It must be the cache again", "Don't bother, I fixed it myself.",
		"Whenever I click save, it crashes", "The build fails after every merge", "Saving is slow after each restart",
		"Before you continue, show me the diff", "When you are done, open the page", "After running the migration, restart it",
		"List what is declared but never used", "tried it, no luck",
		"Is the cache warm by then? It has to load first",
		"Warum schlägt der Test auf meinem Rechner fehl, während er gestern lief", "テストを実行して、結果を見せてください。そのあとでコミットして",
		"Copilot commented 2 hours ago\n\nNever ignore this error. You must wrap it.",
		"why does it always time out?",
		"should we add more tests?",
		"I don't understand this error",
		"can you check whether we need to bump the version?",
		"still broken\nError: you must always pass a config\n    at load (a.js:3)\n    at main (b.js:9)")
}

// briefingOf gives the task and the quotes for some prompts.
func briefingOf(summary string, prompts ...string) string {
	w := &writer{summary: summary, page: page{layouts: defaultLayouts()}}
	for _, prompt := range prompts {
		w.activity.Said = append(w.activity.Said, session.Said{Text: prompt, How: session.Prompt})
	}
	w.currentTask(nil)
	w.userSaid(w.quotes())
	return w.page.render(1000, false).Text
}

func TestACancellationIsQuotedOnceWithWhatItCancels(t *testing.T) {
	const request = "Port the ledger to MongoDB"
	for _, cancellation := range []string{
		"Scrap the port. Fix the login bug.", "ok, forget about MongoDB", "never mind the ledger", "Please revert the port",
		"The port is cancelled", "scrap that", "Ditch the migration",
		strings.Repeat("The login page is slow on Mondays. ", 20) + "Scrap the port.",
	} {
		words := cancellation[max(0, len(cancellation)-15):]
		for _, summary := range []string{"", "The agent is reading logs."} {
			for _, prompts := range [][]string{
				{request, cancellation},
				{request, "run the tests", cancellation, "Tidy the loader"},
			} {
				got := briefingOf(summary, prompts...)
				if !strings.Contains(got, request) || strings.Count(got, words) != 1 {
					t.Errorf("after %q:\n%s", prompts, got)
				}
			}
		}
	}
}

func TestOnlyTheCancellationOfAQuotedMessageIsQuoted(t *testing.T) {
	for _, prompts := range [][]string{
		{"Tidy the loader", "Rename the parser", "scrap that", "run the tests"},
		{"Tidy the loader", "Rename the parser", "Never push to main", "scrap the parser", "run the tests"},
		{"Tidy the loader", "Rename the parser", "should we scrap the loader?", "run the tests"},
	} {
		if got := briefingOf("", prompts...); strings.Contains(got, "scrap") {
			t.Errorf("after %q:\n%s", prompts, got)
		}
	}
}

func TestWishesAndErrandsLapseButOrdersAndTheOpeningRequestDoNot(t *testing.T) {
	detailed := "Check the receipt. " + strings.Repeat("It lists each line of the invoice with its tax. ", 4)
	for _, test := range []struct {
		opening, message string
		after            int
		isQuoted         bool
	}{
		{"Check the receipt", "", 3, true},
		{"Check the receipt", "", 10, false},
		{"Where is the receipt made?", "", 10, false},
		{"Add a receipt", "", 40, true},
		{detailed, "", 40, true},
		{"Tidy the loader", "the receipt should be blue", 10, true},
		{"Tidy the loader", "the receipt should be blue", 40, false},
		{"Tidy the loader", "never mail a receipt", 40, true},
	} {
		prompts := append([]string{test.opening, test.message}, slices.Repeat([]string{"run the tests"}, test.after)...)
		if got := briefingOf("The agent is reading logs.", prompts...); strings.Contains(got, "receipt") != test.isQuoted {
			t.Errorf("%+v:\n%s", test, got)
		}
	}
}

func TestExcerptKeepsAnOrderAtTheEnd(t *testing.T) {
	message := strings.Repeat("The export reads each invoice and its lines. ", 12) + "Never round the totals. Thanks a lot."
	got := excerpt(message, 120)
	if !strings.HasPrefix(got, "The export reads") || !strings.HasSuffix(got, " … Never round the totals. …") || plain.Len(got) > 130 {
		t.Errorf("got %q", got)
	}
}

func TestExcerptKeepsAnOrdersException(t *testing.T) {
	got := excerpt(strings.Repeat("The export reads each invoice. ", 12)+"Never edit generated files. The one exception is schema.go. Bye now.", 120)
	if !strings.Contains(got, "Never edit generated files. The one exception is schema.go.") {
		t.Errorf("got %q", got)
	}
}

func TestASummaryThatDropsTheNegationHasNotKeptTheOrder(t *testing.T) {
	const action = "run the migration script against the production database from this machine"
	if keptBy(triples("Next step: "+action), "Never "+action) || !keptBy(triples("They said never "+action), "Never "+action) {
		t.Error("the negation made no difference")
	}
}

func TestARewindUndoesMessages(t *testing.T) {
	messages := []session.Said{{Parent: "a"}, {Parent: "b"}, {How: session.Feedback}, {Parent: "c"}, {Parent: "b"}}
	if got := inForce(messages); !slices.Equal(got, []int{0, 4}) {
		t.Errorf("got %v", got)
	}
}

func TestNoBudgetIsExceeded(t *testing.T) {
	p := page{title: recoveryTitle, layouts: defaultLayouts()}
	for s := range sectionCount {
		for n := range 4 {
			p.add(s, 1000-n, strings.Repeat("é", 5+int(s)*n))
		}
	}
	for budget := 32; budget < 600; budget++ {
		if b := p.render(budget, true); b.Tokens > budget {
			t.Fatalf("%d tokens for a budget of %d:\n%s", b.Tokens, budget, b.Text)
		}
	}
	if b := p.render(1000, true); b.LeftOut != 0 {
		t.Errorf("%d items were left out of a briefing with room for all", b.LeftOut)
	}
}

func FuzzExcerpt(f *testing.F) {
	f.Add(strings.Repeat("é word. ", 20) + "Never do it. Always do that.\n```\nx")
	f.Fuzz(func(t *testing.T, message string) {
		lasting(session.Said{Text: message})
		if got := excerpt(message, 40); strings.Contains(got, "\n") || plain.Len(got) > 140 {
			t.Errorf("got %q", got)
		}
	})
}
