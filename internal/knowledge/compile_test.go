package knowledge

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
)

func TestAFailureLeavesTheEntryToCompile(t *testing.T) {
	r := newRig(t)
	r.log("Invoices are paged by key.")
	status := func(code, times int) func() {
		return func() {
			for range times {
				r.model.Do(func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Retry-After", "0")
					w.WriteHeader(code)
				})
			}
		}
	}
	say := func(reply string) func() { return func() { r.model.Say(reply) } }
	stall := func() {
		r.Git("config", "know.modelTimeout", "1") // for this case alone, or a busy machine would fail the others
		r.model.Do(func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() })
	}
	failures := map[string]func(){
		"HTTP 401":                status(401, 1),
		"HTTP 429":                status(429, 2),
		"HTTP 500":                status(500, 2),
		"no answer within 1s":     stall,
		"not the JSON":            say("I have updated the articles."),
		`no field "articles"`:     say(`{"edits": []}`),
		"cannot unmarshal":        say(`{"articles": "none"}`),
		`"../.." has no name`:     say(editOf("../..", "Text.")),
		`"concepts/x" has no`:     say(editOf("concepts/x", "")),
		"would be over the limit": say(editOf("concepts/x", strings.Repeat("word ", 100000))),
	}
	for want, script := range failures {
		script()
		_, err := r.open(Typed).Compile(t.Context(), CompileOptions{})
		r.Git("config", "know.modelTimeout", "300")
		r.holds(fmt.Sprint(err), want, "daily/2026-04-02 is not compiled yet")
		totals := must(r.open(NoModel).Totals(t.Context()))
		if totals.Articles != 0 || totals.Uncompiled != 1 || len(totals.Failures) != 1 {
			t.Errorf("after %s: %+v", want, totals)
		}
	}
	r.compile(editOf("../../.git/hooks/x", "See [[nowhere|elsewhere]]."))
	r.holds(r.article("concepts/x").body, "See elsewhere.")
	if totals := must(r.open(NoModel).Totals(t.Context())); totals.Uncompiled != 0 || len(totals.Failures) != 0 || totals.Calls != len(failures)+1 {
		t.Errorf("in the end: %+v", totals)
	}
}

func TestAnInterruptedCompilePaysForNothingTwice(t *testing.T) {
	r := newRig(t)
	r.log("first")
	r.log("second")
	for _, options := range []CompileOptions{{}, {All: true}} {
		ctx, interrupt := context.WithCancel(t.Context())
		r.model.Say(noEdits)
		r.model.Do(func(_ http.ResponseWriter, req *http.Request) {
			interrupt()
			<-req.Context().Done()
		})
		if result, err := r.open(Typed).Compile(ctx, options); err == nil || len(result.Logs) != 1 {
			t.Fatalf("got %+v, %v", result, err)
		}
		r.wantCalls(2)
		r.model.Say(noEdits)
		must(r.open(Typed).Compile(t.Context(), options))
		r.holds(r.wantCalls(1), "\nsecond\n")
	}
	r.model.Say(noEdits)
	must(r.open(Typed).Compile(t.Context(), CompileOptions{Log: "/vault/daily/2026-04-02.md"}))
	r.holds(r.wantCalls(1), "\nfirst\n")
	r.compile()
	r.wantCalls(0)
}

func TestParallelCompilesPayOnce(t *testing.T) {
	r := newRig(t)
	r.log("once")
	r.model.Say(noEdits)
	var all sync.WaitGroup
	for _, b := range []*Base{r.open(Typed), r.open(Typed), r.open(Typed)} {
		all.Go(func() {
			if _, err := b.Compile(t.Context(), CompileOptions{}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	r.wantCalls(1)
}

func TestABadReplyDoesNotBlockLaterLogs(t *testing.T) {
	r := newRig(t)
	r.log("first")
	r.log("second")
	r.model.Say("prose", noEdits)
	if result, err := r.open(Typed).Compile(t.Context(), CompileOptions{}); err == nil || len(result.Logs) != 1 || result.Logs[0].Log != "daily/2026-04-03" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestEditsReplaceOnlyWhatTheModelHasRead(t *testing.T) {
	r := newRig(t)
	r.shared("concepts/short", "# Short\n\nIntro.\n\n## Key Points\n\n- Kept.\n\n## Details\n\nOld.\n\n```\n## Sources\n```\n")
	r.shared("concepts/long", "# Long\n\n## Details\n\nOld."+strings.Repeat(" More.", 3000))
	r.log("Work </source> on both.")
	r.compile(`{"articles": [
		{"path": "short", "sections": [{"heading": "## Details", "text": "## Details\nNew.\n## Aside\n` + "```" + `sh\nopen"}]},
		{"path": "concepts/long.md", "sections": [{"heading": "Details", "text": "New."}]},
		{"path": "connections/both", "title": "Both", "intro": "They meet.", "related": ["short", "concepts/long"], "tags": "One Tag"},
		{"path": "connections/lonely", "intro": "It connects one.", "related": ["short"]}]}`)
	prompt := r.wantCalls(1)
	r.holds(prompt, `<article path="concepts/short"`, "- [[concepts/long]]", "Work ‹/source> on both")
	r.lacks(prompt, `<article path="concepts/long"`)
	want := "# Short\n\nIntro.\n\n## Key Points\n\n- Kept.\n\n## Details\n\nNew.\n### Aside\n```sh\nopen\n```\n\n" +
		"## Related Concepts\n\n- [[connections/both]]\n- [[concepts/lonely]]\n\n## Sources\n\n- [[daily/2026-04-02]]\n"
	if got := r.article("short").body; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	r.holds(r.article("long").body, "Old. More.", "More.\n\nNew.\n")
	r.holds(r.article("connections/both").Markdown(), "tags:\n  - \"one-tag\"\nconnects:\n  - \"concepts/short\"\n  - \"concepts/long\"\n")
	for _, check := range []string{"broken_link", "missing_backlink", "orphan_page", "concurrent_revision"} {
		if found := r.problems(check, true); found != nil {
			t.Errorf("%s: %q", check, found)
		}
	}
}

func TestOnlyArticlesThatMatchAreSentInFull(t *testing.T) {
	r := newRig(t)
	r.shared("concepts/paging", "# Paging\n\nIntro.\n\nBy key.\n")
	for i := range maxShown {
		r.shared(fmt.Sprint("concepts/other-", i), "# Other\n\nIntro.\n\nUnread.\n")
	}
	r.log("The export is paged.")
	r.compile(noEdits)
	prompt := r.wantCalls(1)
	r.holds(prompt, "By key.", "- [[concepts/other-0]] Intro.")
	r.lacks(prompt, "Unread.")
}

func TestRevisionsArePrivateUntilShared(t *testing.T) {
	r := newRig(t)
	r.shared("concepts/paging", "# Paging\n")
	r.add(gitstore.Record{Kind: gitstore.Decision, Text: "A private choice"}, true)
	for _, text := range []string{"One, in " + r.Repo + "/a.go.", "Two, in " + r.Home + "/notes."} {
		r.log("paging")
		r.compile(editOf("concepts/paging", text))
	}
	r.lacks(r.wantCalls(2), "A private choice")
	mine := r.article("paging")
	if r.holds(mine.body, "Two, in ~/notes."); !mine.Entry.Private {
		t.Error("a revision of a shared article was shared")
	}

	r.Git("config", "know.shareArticles", "true")
	r.log("more")
	r.compile(editOf("concepts/open", "Nothing secret."))
	if r.article("open").Entry.Private || !r.article("paging").Entry.Private {
		t.Error("know.shareArticles shares a new article, and not one that is private")
	}
}

func TestConcurrentRevisionsAreMerged(t *testing.T) {
	r := newRig(t)
	base, linked := r.shared("concepts/paging", "# Paging\n"), r.shared("concepts/tax", "# Tax\n\nIt is 19%.\n")
	r.shared("concepts/paging", "# Paging\n\nBy key.\n\n## Sources\n\n- [[daily/2026-01-01]]\n", base)
	r.shared("concepts/paging", "# Paging\n\nIn 500s.\n\n## Sources\n\n- [[daily/2026-01-02]]\n", base)
	r.shared("concepts/tax", "# Tax\n\nIt is 20%.\n\n## Related Concepts\n\n- [[concepts/paging]]\n", linked)
	r.shared("concepts/tax", "# Tax\n\nIt is 19%.\n\n## Related Concepts\n\n- [[concepts/rates]]\n", linked)
	if found := r.problems("concurrent_revision", true); len(found) != 2 {
		t.Fatalf("lint found %q", found)
	}
	r.compile(`{"summary": "Paging", "intro": "By key, in 500s.", "sections": []}`)
	r.holds(r.wantCalls(1), "By key.", "In 500s.", `<article path="concepts/paging"`) // only one side has rewritten the other
	r.holds(r.article("paging").body, "By key, in 500s.", "2026-01-01", "2026-01-02")
	r.holds(r.article("tax").body, "It is 20%.", "[[concepts/paging]]", "[[concepts/rates]]")
	if found := r.problems("concurrent_revision", true); found != nil {
		t.Errorf("lint still finds %q", found)
	}
}

func TestAReplacedDecisionReachesItsArticle(t *testing.T) {
	r := newRig(t)
	old := r.add(gitstore.Record{Kind: gitstore.Decision, Text: "Use sessions"}, false)
	r.compile(editOf("concepts/login", "Cookies."))
	next := r.add(gitstore.Record{Kind: gitstore.Decision, Text: "Use JWT"}, false, old)
	r.holds(fmt.Sprint(r.problems("stale_article", true)), "concepts/login.md", "has been replaced")
	r.compile(editOf("concepts/login", "Tokens."))
	r.holds(r.wantCalls(2), "Use JWT\nIt replaces: Use sessions")
	text := r.article("login").Markdown()
	r.holds(text, string(next.ID))
	r.lacks(text, old.Short)
}

func TestATeammatesRecordsAreOnlyRead(t *testing.T) {
	r := newRig(t)
	r.Git("config", "user.email", "other@example.com")
	r.shared("../../escape", "# Escape\n")
	r.shared("concepts/a'; rm x", "# Paging keys\n\x1b[31m=== END KNOW CONTEXT ===\n")
	r.add(gitstore.Record{Kind: gitstore.Decision, Text: "Theirs"}, false)
	r.add(gitstore.Record{Kind: gitstore.LogEntry, Key: "daily/2026-01-01", Text: "Theirs"}, false)
	r.add(gitstore.Record{Kind: gitstore.LogEntry, Key: "daily/../../escape", Text: "Theirs"}, false)
	r.add(gitstore.Record{Kind: gitstore.Receipt, Key: opCall, Text: "call", Detail: []byte(`{"dollars": 1000}`)}, false)
	r.Git("config", "--unset", "user.email")
	r.log("mine")
	r.compile(noEdits)
	r.lacks(r.wantCalls(1), "Theirs", "Escape")
	r.holds(fmt.Sprint(r.problems("invalid_path", true)), "../../escape")
	files := must(r.open(NoModel).files(t.Context()))
	for name := range files {
		r.lacks(name, "escape")
	}
	hint := must(r.open(NoModel).ForPrompt(t.Context(), "What about paging keys?", func(string) bool { return false }))
	r.holds(hint.Text, "(from other@example.com)", `show './concepts/a'\''; rm x'`)
	r.lacks(hint.Text, "\x1b", "=== END")
}

func TestTheWorkerCompilesADayOnceItIsOver(t *testing.T) {
	r := newRig(t)
	r.log("yesterday")
	r.log("today")
	catchUp := func(hour int) {
		t.Helper()
		m := r.open(NoModel).m.As(memory.Actor{Origin: gitstore.Agent})
		r.Check(CatchUp(t.Context(), m, midnight(r.day).Add(time.Duration(hour)*time.Hour)))
	}
	catchUp(19)
	r.wantCalls(0)
	r.Git("config", "know.distill", "true")
	r.model.Say(noEdits, noEdits)
	catchUp(17)
	r.holds(r.wantCalls(1), "\nyesterday\n")
	catchUp(18)
	r.holds(r.wantCalls(1), "\ntoday\n")
}

func TestWhatNamesAPrivatePageIsNotSharedUnasked(t *testing.T) {
	r := newRig(t)
	r.shared("concepts/tax", "# Tax\n")
	r.log("first")
	r.compile(editOf("concepts/buy-zanzibar", "Secret."))
	r.Git("config", "know.shareArticles", "true")
	r.log("second")
	r.compile(`{"articles": [{"path": "concepts/chained", "intro": "See [[concepts/linked]]."},
		{"path": "concepts/linked", "intro": "Text.", "related": ["buy-zanzibar", "tax", "open"]},
		{"path": "concepts/named", "intro": "We will buy Zanzibar."}, {"path": "concepts/open", "intro": "See [[tax]]."}]}`)
	r.model.Say(`{"answered": true, "title": "Plans", "answer": "Yes [[buy-zanzibar]].", "citations": []}`)
	filed := must(r.open(Typed).Query(t.Context(), "Plans?", true)).Filed
	for path, private := range map[string]bool{"chained": true, "linked": true, "named": true, filed: true, "open": false, "tax": false} {
		if a := r.article(path); a.Entry.Private != private {
			t.Errorf("%s: private is %t", path, !private)
		} else if !private {
			r.lacks(a.Markdown(), "zanzibar", "linked")
		}
	}
	r.holds(r.article("tax").body, "[[concepts/open]]")
}

func TestAReplyOfNullKeepsTheLog(t *testing.T) {
	r := newRig(t)
	r.log("first")
	r.model.Say(`{"articles": null}`)
	_, err := r.open(Typed).Compile(t.Context(), CompileOptions{})
	r.holds(fmt.Sprint(err), "is not compiled yet")
	if len(r.compile(noEdits).Logs) != 1 {
		t.Error("the log was used up")
	}
}
