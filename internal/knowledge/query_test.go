package knowledge

import (
	"fmt"
	"slices"
	"testing"

	"github.com/git-know/git-know/gitstore"
)

func TestQueryPicksFromTheIndexAndChecksCitations(t *testing.T) {
	r := newRig(t)
	if answer := must(r.open(Typed).Query(t.Context(), "Anything?", true)); answer.Text != "" || answer.Filed != "" {
		t.Errorf("an empty base gave %+v", answer)
	}
	r.wantCalls(0)
	for i := range maxConsulted {
		r.shared(fmt.Sprint("concepts/other-", i), "# Other\n\nIntro.\n\nUnread.\n")
	}
	r.shared("concepts/cents", "# Cents\n\nIntro.\n\nFloats drift.\n")
	decision := r.add(gitstore.Record{Kind: gitstore.Decision, Text: "Money is an integer"}, false)
	r.model.Say(`{"paths": ["concepts/cents.md", "concepts/invented"]}`, fmt.Sprintf(`{"answered": true, "title": "Money",
		"answer": "In cents [[cents]] [%s], see [[concepts/other-1]] [D00000] and [Delete] a[Exact1](x).", "citations": ["concepts/cents"]}`, decision.Short))
	answer := must(r.open(Typed).Query(t.Context(), "How is money stored?", true))
	prompts := r.wantCalls(2)
	r.holds(prompts, "- [[concepts/other-1]] Intro.", "Floats drift.", "Money is an integer")
	r.lacks(prompts, "Unread.")
	want := "In cents [[concepts/cents]] [" + decision.Short + "], see (no such source) (no such source) and [Delete] a[Exact1](x)."
	if answer.Text != want || !slices.Equal(answer.Citations, []string{"concepts/cents", decision.Short}) || !slices.Equal(answer.Dropped, []string{"concepts/other-1", "D00000"}) {
		t.Errorf("got %+v", answer)
	}
	if !r.article("qa/money-stored").Entry.Private || r.problems("broken_link", true) != nil {
		t.Error("the filed answer is shared, or has a broken link")
	}

	r.model.Say(`{"paths": []}`, `{"answered": false, "title": "", "answer": "Nothing says.", "citations": []}`)
	if answer := must(r.open(Typed).Query(t.Context(), "Who has the money?", true)); answer.Filed != "" {
		t.Errorf("a non-answer was filed as %s", answer.Filed)
	}
}

func TestCheckModel(t *testing.T) {
	r := newRig(t)
	r.model.Say(`{"ok": true}`)
	if name := must(r.open(Typed).CheckModel(t.Context())); "http://"+name != r.model.URL {
		t.Errorf("%q answered", name)
	}
	_, err := r.open(Typed).CheckModel(t.Context())
	r.holds(fmt.Sprint(err), "HTTP 410")
	if name := must(r.open(Background).CheckModel(t.Context())); name != "" {
		t.Errorf("%q was called without know.distill", name)
	}
	r.wantCalls(2)
}

func TestContradictionsAreSoughtOnceAmongNeighbours(t *testing.T) {
	r := newRig(t)
	tokens := r.shared("concepts/tokens", "# Tokens\n\nAccess tokens expire after 15 minutes.\n")
	r.shared("concepts/fonts", "# Fonts\n\nInvoices print in Garamond.\n")
	decision := r.add(gitstore.Record{Kind: gitstore.Decision, Text: "Access tokens expire after a day"}, false)
	r.model.Say(fmt.Sprintf(`{"contradictions": [{"first": %q, "second": "concepts/tokens", "detail": "15 minutes or a day"},
		{"first": "concepts/tokens", "second": "concepts/invented", "detail": "no"}]}`, decision.Short))
	want := []string{"concepts/tokens.md: it conflicts with " + decision.Short + ": 15 minutes or a day"}
	for _, calls := range []int{1, 0} {
		if found := r.problems("contradiction", false); !slices.Equal(found, want) {
			t.Errorf("got %q, want %q", found, want)
		}
		r.lacks(r.wantCalls(calls), "Garamond")
	}
	r.shared("concepts/tokens", "# Tokens\n\nAccess tokens expire after a day.\n", tokens)
	r.model.Say(`{"contradictions": []}`)
	if found := r.problems("contradiction", false); found != nil {
		t.Errorf("after the revision: %q", found)
	}
	r.wantCalls(1)
}

func TestEveryFormOfCitationIsChecked(t *testing.T) {
	given := citable{newShelf(), map[string]string{"Dkmnpq": "Dkmnpq"}, "the [Events] section"}
	given.articles.add("concepts/cents")
	const none, other = "(no such source)", "[Events] [x] [a/b] [doc](docs/a.md) [site](https://example.com/concepts/a) `[concepts/a]`\n```\n[Dabcde]\n```"
	for text, want := range map[string]string{
		"[concepts/ghost]": none, "[daily/1999-01-01]": none, "[see](concepts/ghost.md)": "see " + none, "[Dabcde]": none,
		"[Dkmnpq, Dabcde]": "[Dkmnpq] " + none, "[concepts/cents]": "[[concepts/cents]]", "[see](../concepts/cents.md#why)": "see [[concepts/cents]]",
		other: other,
	} {
		var answer Answer
		if given.check(modelAnswer{Answer: text}, &answer); answer.Text != want {
			t.Errorf("%q became %q, want %q", text, answer.Text, want)
		}
	}
}
