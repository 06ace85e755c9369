package knowledge

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/llm"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/snapshot"
)

// facts returns numbered sentences of about 50 characters.
func facts(from, n int) (text string) {
	for i := range n {
		text += fmt.Sprintf("Fact %d. The export of an invoice keeps its cents. ", from+i)
	}
	return text
}

func (r *rig) wantEachFactOnce(prompts []string, n int) {
	r.t.Helper()
	sent := strings.Join(prompts, "\n")
	for i := range n {
		if times := strings.Count(sent, fmt.Sprintf("Fact %d.", i)); times != 1 {
			r.t.Fatalf("fact %d was read %d times", i, times)
		}
	}
}

func (r *rig) alwaysSay(reply string) { r.model.Say(slices.Repeat([]string{reply}, 50)...) }

func (r *rig) calls() int { return must(r.open(NoModel).Totals(r.t.Context())).Calls }

func TestAFlushFitsASmallContext(t *testing.T) {
	r := newRig(t)
	r.model.LimitContext(7000)
	r.exchange(facts(0, 10), facts(10, 10))
	r.exchange(facts(20, 140), facts(160, 30)) // this message alone is too long
	r.exchange(facts(190, 30), facts(220, 30))
	r.alwaysSay(distilledAs("Something."))
	b, said := r.open(Typed), ""
	b.Progress = func(step string) { said += step }
	must(b.Flush(t.Context()))
	r.wantEachFactOnce(r.model.Prompts(), 250)
	r.holds(said, "too long for the model's context")
	must(r.open(Typed).Flush(t.Context()))
	r.wantCalls(0)
}

func TestAContextThatIsTooSmallForAnythingIsNamed(t *testing.T) {
	r := newRig(t)
	r.model.LimitContext(1000)
	r.exchange(facts(0, 100), "Done.")
	if _, err := r.open(Typed).Flush(t.Context()); !errors.Is(err, llm.ErrTooLong) || !strings.Contains(err.Error(), needsMoreContext) {
		t.Errorf("got %v", err)
	}
	r.model.LimitContext(0)
	r.model.Say(distilledAs("Something."))
	must(r.open(Typed).Flush(t.Context()))
	r.wantCalls(1)
}

func TestTheWorkerRemembersTheContext(t *testing.T) {
	r := newRig(t)
	r.Git("config", "know.distill", "true")
	r.model.LimitContext(7000)
	r.alwaysSay(distilledAs("Something."))
	for run, wantsOverflow := range []bool{true, false} {
		before := r.calls()
		r.exchange(facts(0, 100), "Done.")
		b := r.open(Background)
		must(snapshot.TakeNow(t.Context(), b.m, ""))
		must(b.Flush(t.Context()))
		if answered := len(r.model.Prompts()); answered == 0 || (r.calls()-before > answered) != wantsOverflow {
			t.Errorf("run %d made %d calls, of which %d were answered", run, r.calls()-before, answered)
		}
	}
}

func TestACompileFitsASmallContext(t *testing.T) {
	r := newRig(t)
	r.model.LimitContext(9000)
	for i := range 8 {
		r.shared(fmt.Sprint("concepts/export-", i), "# Export\n\n"+strings.Repeat("An invoice keeps its cents. ", 100))
	}
	r.log(facts(0, 200))
	r.model.Say(noEdits)
	if _, err := r.open(Typed).Compile(t.Context(), CompileOptions{}); err == nil || len(r.model.Prompts()) != 2 {
		t.Fatalf("the second part should have failed: %v", err)
	}
	r.alwaysSay(noEdits)
	if result := r.compile(); len(result.Logs) != 1 {
		t.Errorf("compiled %v", result.Logs)
	}
	r.wantEachFactOnce(r.model.Prompts(), 200)
	r.compile()
	r.wantCalls(0)
}

func TestAQueryAndALintFitASmallContext(t *testing.T) {
	r := newRig(t)
	r.model.LimitContext(6000)
	for i := range 60 {
		r.shared(fmt.Sprint("concepts/export-", i), "# Export\n\n"+facts(0, 140))
	}
	r.model.Say(`{"paths": ["concepts/export-3", "concepts/export-4", "concepts/export-5"]}`,
		`{"answered": true, "title": "", "answer": "Yes [[concepts/export-3]].", "citations": ["concepts/export-5"]}`)
	answer := must(r.open(Typed).Query(t.Context(), "Does the export keep cents?", false))
	if !slices.Equal(answer.Citations, []string{"concepts/export-3"}) || len(answer.Dropped) != 1 {
		t.Errorf("only what there was room for may be cited, but got %+v", answer)
	}
	r.wantCalls(2)
	r.alwaysSay(`{"contradictions": []}`)
	r.problems("contradiction", false)
	r.wantCalls(maxComparisons)
}

func TestSessionsThatAlwaysFailDoNotBlockTheRest(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"a", "b", "c", "d"} {
		j := must(session.Open(t.Context(), r.repo, session.Agent{Session: name}))
		r.Check(j.Report(session.Prompted("The work of "+name+".", time.Now())))
		r.Check(j.Close())
		must(snapshot.TakeNow(t.Context(), r.open(NoModel).m, name))
	}
	r.model.Do(scratch.Refusal(http.StatusBadRequest, "filtered"))
	r.model.Say("Prose.", "Prose.")
	if _, err := r.open(Typed).Flush(t.Context()); err == nil {
		t.Fatal("no error")
	}
	r.lacks(r.wantCalls(3), "The work of d.")
	r.model.Say(distilledAs("At last."))
	result, _ := r.open(Typed).Flush(t.Context())
	if r.holds(r.model.Prompts()[0], "The work of d."); len(result.Entries) != 1 {
		t.Errorf("got %+v", result)
	}
}

func TestASessionThatFailsDoesNotStopTheWorkersCompile(t *testing.T) {
	r := newRig(t)
	r.Git("config", "know.distill", "true")
	r.log("Invoices are paged by key.")
	r.exchange("Page the export.", "Done.")
	m := r.open(Background).m
	must(snapshot.TakeNow(t.Context(), m, ""))
	r.model.Say("Prose.", editOf("concepts/paging", "By key."))
	if err := CatchUp(t.Context(), m, time.Now()); !errors.Is(err, llm.ErrBadReply) {
		t.Errorf("got %v", err)
	}
	r.holds(r.article("concepts/paging").prose(), "By key.")
}
