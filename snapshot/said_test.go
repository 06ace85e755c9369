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
		"Bitte keine neuen Abhängigkeiten für dieses Projekt hinzufügen")
	check(-9, worthQuoting-1,
		"yes", "ok, let's do this", "commit and open the PR", "never mind, I found it", "skip 5 and 7",
		"It must be the cache again", "Don't bother, I fixed it myself.",
		"why does it always time out?",
		"should we add more tests?",
		"I don't understand this error",
		"can you check whether we need to bump the version?",
		"still broken\nError: you must always pass a config\n    at load (a.js:3)\n    at main (b.js:9)")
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
