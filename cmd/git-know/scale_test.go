package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/plain"
)

func mustAbs(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func newWorld(t *testing.T) *scratch.World {
	t.Parallel()
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	return w
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestTenCompactionsKeepWhatLasts(t *testing.T) {
	w := newWorld(t)
	s := w.Session("long")
	s.Start("startup")
	const order = "Never rename a public JSON field, partners parse them"
	s.Prompt("Move the billing service to the new ledger")
	s.Prompt(order)
	s.Edit("Edit", "ledger/post.go", "package ledger\n")
	s.Edit("Write", "ledger/undo.go", "package ledger\n")
	w.Know("decide", "Postings are append-only", "--file", "ledger/post.go")
	w.Know("decide", "An undo is a second posting", "--file", "ledger/undo.go")

	// Later prompts include orders and preferences of their own, which compete for the space.
	prompts := []string{"why does the %s report take so long?", "run the %s tests again", "we should page the %s list by key", "commit the %s change",
		"make sure the %s totals still add up", "don't log the %s payload", "thanks, that fixed %s", "use the shared client for %s"}
	topics := strings.Fields("refund tax webhook currency dunning coupon trial seat usage proration credit receipt payout")
	var briefing string
	for window := range 10 {
		var decisions strings.Builder
		for n := window * 40; n < window*40+40; n++ {
			fmt.Fprintf(&decisions, `{"kind": "decision", "text": "The %s ledger view %d is cached", "reason": "billing reads it often", "files": ["views/v%[2]d.go"]}`+"\n", topics[n%len(topics)], n)
		}
		w.Write("../decisions.jsonl", decisions.String())
		w.Know("import", "../decisions.jsonl")
		for n := window * 20; n < window*20+20; n++ {
			s.Prompt(fmt.Sprintf(prompts[n%len(prompts)], topics[n%len(topics)]))
		}
		briefing = s.Compact("Work on the ledger goes on.")
		wantAll(t, briefing, order, "Move the billing service", "Postings are append-only", "An undo is a second posting", "ledger/post.go (edit)")
	}
	if plain.Len(briefing) > 4000 || strings.Contains(briefing, "take so long") {
		t.Errorf("the briefing is over its budget, or quotes a spent question:\n%s", briefing)
	}
	wantAll(t, briefing, "added 40 decisions", "items left out")
	var messages []recordJSON
	w.Check(json.Unmarshal([]byte(w.Know("log", "--kind", "message", "--json")), &messages))
	if len(messages) != 202 {
		t.Errorf("%d messages are stored, want 202", len(messages))
	}
}

func TestParallelWritersLoseNothing(t *testing.T) {
	w := newWorld(t)
	const writers, each = 8, 5
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for n := range each {
				args := []string{"decide", fmt.Sprintf("writer %d says %d", writer, n)}
				if n == 0 {
					args = []string{"update", "--goal", fmt.Sprint("goal of ", writer)}
				}
				if out, err := w.Command("git-know", args...).CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, out)
				}
			}
		})
	}
	group.Wait()
	for what, text := range map[string]string{"log": w.Know("log", "-n", "0"), "note": w.Git("notes", "--ref=know", "show")} {
		if n := strings.Count(text, " says "); n != writers*(each-1) {
			t.Errorf("the %s has %d decisions, want %d", what, n, writers*(each-1))
		}
	}
	view, err := os.ReadFile(w.Path(".context.yaml"))
	if n := strings.Count(string(view), "goal of"); n != writers || err != nil {
		t.Errorf(".context.yaml has %d goals, want %d (%v)", n, writers, err)
	}

	// The writers have woken the worker, which joins packs beside them whenever there are over 30.
	w.Settle()
	if packs, _ := filepath.Glob(w.Path(".git/objects/pack/*.pack")); len(packs) > 30 {
		t.Errorf("the worker left %d packs", len(packs))
	}
	w.Git("fsck", "--strict")
}

func TestHugePayloadIsStillRecorded(t *testing.T) {
	w := newWorld(t)
	s := w.Session("big")
	w.Write("big.txt", "x")
	content := strings.Repeat("a \"quoted\" line é\x01\n", 2_000_000) // 50 MB as JSON
	s.Hook(scratch.Event{Name: "PostToolUse", Tool: "Write", Input: scratch.Object("content", content, "file_path", w.Path("big.txt"))})
	wantAll(t, s.Start("compact"), "big.txt (write)")
}

func TestHookOutputStaysUnderTheClientsLimit(t *testing.T) {
	w := newWorld(t)
	w.Git("config", "know.budget", "100000")
	args := []string{"update"}
	for n := range 60 {
		args = append(args, "--rule", fmt.Sprint(n, strings.Repeat(` "<q>"`, 50)))
	}
	w.Know(args...)
	out := w.Output(w.Session("s").HookCommand(scratch.Event{Name: "SessionStart", Source: "compact"}))
	if n := plain.Len(out); n >= 10000 || n < 8000 {
		t.Errorf("the hook printed %d characters, want nearly 10,000", n)
	}
	wantAll(t, scratch.Context(out), "=== END KNOW CONTEXT ===")
}

func TestSmallPacksAreJoined(t *testing.T) {
	t.Parallel()
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	for n := range 35 {
		w.Know("learn", fmt.Sprint("Lesson ", n))
	}
	w.Settle()
	packs, err := filepath.Glob(w.Path(".git/objects/pack/*.pack"))
	if w.Check(err); len(packs) > 15 || strings.Count(w.Know("log", "--kind", "lesson"), "\n") != 35 {
		t.Errorf("35 writes left %d packs, and:\n%s", len(packs), w.Know("log"))
	}
}

func TestALongSessionIsShortenedAndLosesNothing(t *testing.T) {
	w := newWorld(t)
	s := w.Session("long")
	s.Start("startup")
	const (
		opening   = "Move the billing service to the new ledger"
		order     = "Never rename a public JSON field, partners parse them"
		lifted    = "Do not touch the invoices table"
		lifting   = "You can change the invoices table now"
		uncued    = "金額は銭の単位で持っています"
		chore     = "why does report 3 take so long?"
		longSpool = 128 << 10
	)
	s.Edit("Edit", "ledger/post.go", "package ledger\n")
	said := []string{opening, order, lifted, lifting, uncued}
	for n := range 50 {
		said = append(said, fmt.Sprintf("why does report %d take so long?", n))
	}
	for _, text := range said {
		s.Prompt(text)
	}
	for n := range longSpool/30_000 + 1 {
		s.Prompt(fmt.Sprintf("what is in log %d?\n```\n%s```", n, strings.Repeat("12:00:01 INFO started the job\n", 1000)))
		said = append(said, "a log")
	}
	w.Settle()
	if spool, err := os.Stat(w.Path(".git/know/sessions/long.jsonl")); err != nil || spool.Size() >= longSpool {
		t.Errorf("with no compaction the spool stays long: %v, %v", spool, err)
	}
	var sifting struct{ Lasting []string }
	sifted, err := os.ReadFile(w.Path(".git/know/sessions/long.sifted"))
	w.Check(err)
	w.Check(json.Unmarshal(sifted, &sifting))
	if len(sifting.Lasting) != 4 {
		t.Errorf("%d older messages are still read; want the opening request, two orders and one lifting", len(sifting.Lasting))
	}
	wantAll(t, w.Know("restore"), opening, order, lifted, lifting, "ledger/post.go")

	// The transcript tells of a sifted message late, and a summariser keeps another.
	w.Write(s.Transcript, fmt.Sprintf(`{"type":"user","message":{"role":"user","content":%q},"timestamp":"2020-01-01T00:00:00Z"}`+"\n", chore))
	wantAll(t, s.Compact("Reports.\n<know>\nkeep: "+uncued+"\n</know>"), uncued)
	wantAll(t, s.Compact("Reports."), uncued)
	if stored := strings.Count(w.Know("log", "--kind", "message", "-n", "0"), "\n"); stored != len(said) {
		t.Errorf("%d messages are stored; want %d", stored, len(said))
	}
}

func TestASessionThatIsNoLongerRecentIsFoundAndCanGoOn(t *testing.T) {
	w := newWorld(t)
	s := w.Session("friday")
	s.Prompt("Move the billing service to the new ledger")
	s.Edit("Edit", "ledger/post.go", "package ledger\n")
	s.Hook(scratch.Event{Name: "SessionEnd"})
	w.Settle()
	w.Check(os.Chtimes(w.Path(".git/know/sessions/friday.jsonl"), time.Time{}, time.Now().Add(-72*time.Hour)))
	w.Know("worker")
	if marks, _ := filepath.Glob(w.Path(".git/know/cache/recent/[a-z]*")); len(marks) > 0 {
		t.Errorf("still recent: %q", marks)
	}
	wantAll(t, w.Session("monday").Start("startup"), "restore --session friday")

	s.Prompt("Now add the wombat column")
	wantAll(t, w.Know("search", "wombat"), "wombat column")
}
