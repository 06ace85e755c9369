package recall

import (
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

var wednesday = time.Date(2025, 3, 12, 10, 0, 0, 0, time.UTC)

func TestAPromptThatRefersToAnEarlierSession(t *testing.T) {
	for prompt, topic := range map[string]string{
		"What was I doing?":                                      "",
		"Morning. Where were we?":                                "",
		"continue where we left off":                             "",
		"what did we do in the last session?":                    "",
		"the bug from yesterday is back":                         "",
		"Add refunds as we did last time for the invoice export": "invoice export",
		"Like last time, regenerate the fixtures":                "regenerate fixtures",
		"The rounding bug from yesterday still breaks checkout":  "rounding",
		"how did we fix the flaky upload last week?":             "flaky upload",
		"On Monday we discussed retries, so implement backoff":   "retries",
		"end the page like we did before with the help command":  "command",
		"pick up yesterday's webhook work":                       "webhook",
		"what fixed the deadlock last time?":                     "deadlock",
	} {
		ref, refers := ReferenceIn(prompt, wednesday)
		if got := strings.Join(ref.Topic, " "); !refers || got != topic {
			t.Errorf("%s: got %q, %v; want %q", prompt, got, refers, topic)
		}
	}
}

func TestAPromptThatDoesNot(t *testing.T) {
	for _, prompt := range []string{
		"Fix the rounding", "list the orders from yesterday", "restore the last session when the user logs in",
		"We need the last time that each user signed in", "run the export on Monday", "what were we doing wrong in the parser?",
		"where were we setting the timeout?", "I changed the parser. The report should cover last week.",
		"look at this:\n```\n// as we did last time\n```", "we added a cookie, so the previous session must be revoked",
	} {
		if ref, refers := ReferenceIn(prompt, wednesday); refers {
			t.Errorf("%s: got %+v", prompt, ref)
		}
	}
}

func TestDaysOf(t *testing.T) {
	for _, c := range []struct {
		words    string
		now      time.Time
		from, to int
	}{
		{"yesterday", wednesday, 11, 12},
		{"yesterday", wednesday.Add(-9 * time.Hour), 10, 11},
		{"on monday", wednesday, 10, 11},
		{"last wednesday", wednesday, 5, 6},
	} {
		if from, to := daysOf(c.words, c.now); from.Day() != c.from || to.Day() != c.to {
			t.Errorf("%s at %s: got %s to %s", c.words, c.now, from, to)
		}
	}
}

func TestTheSessionOfADay(t *testing.T) {
	f := newFixture(t)
	f.addTurns("monday", wednesday.AddDate(0, 0, -2), "edit a.go")
	f.addTurns("morning", wednesday.AddDate(0, 0, -1), "edit b.go")
	f.addTurns("evening", wednesday.Add(-15*time.Hour), "edit c.go")
	f.addTurns("today", wednesday.Add(-time.Hour), "edit d.go")
	for prompt, want := range map[string]string{
		"what was I doing yesterday?":    "evening",
		"the bug from yesterday is back": "",
		"the bug we had on Monday":       "monday",
		"what did we do on Sunday?":      "",
	} {
		ref, _ := ReferenceIn(prompt, wednesday)
		got, err := f.SessionMeantBy(t.Context(), ref, session.NewAgent("present", ""), true)
		f.Check(err)
		if got != want {
			t.Errorf("%s: got %q, want %q", prompt, got, want)
		}
	}
}

func TestPastedError(t *testing.T) {
	earlier := turn.SignatureOf([]string{"Error: listen EADDRINUSE: address already in use :::3000", "bundler failed"})
	for prompt, want := range map[string]bool{
		"I get this: Error: listen EADDRINUSE: address already in use :::81":        true,
		"why `Error: listen EADDRINUSE: address already in use :::81` again?":       true,
		"it fails\n```\nError: listen EADDRINUSE: address already in use :::8\n```": true,
		"help\nError: disk is full\nbundler failed":                                 false,
		"handle the error when an address is already in use":                        false,
	} {
		if failure := PastedError(prompt); (failure != nil && failure.Matches(earlier)) != want {
			t.Errorf("%q: want %v", prompt, want)
		}
	}
}
