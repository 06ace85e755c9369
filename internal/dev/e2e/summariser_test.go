//go:build e2e

package e2e

import "testing"

func TestTheSummariserIsAskedAndOnlySelects(t *testing.T) {
	const (
		japanese = "コミットメッセージは日本語で書いてください。"
		dropped  = "Leave the staging database alone this week."
		invented = "Always push straight to main."
		own      = "Mention the weather."
	)
	r := newRig(t)
	r.launch(".")
	r.say(opening)
	r.say(japanese)
	r.say(dropped)
	r.say("Thanks.")
	compacted := func(n int, request string) string {
		t.Helper()
		r.wantCompactions(n)
		r.holds(r.model.lastCompaction().question, "git know asks: end the summary", "keep: the first ten words")
		briefing := r.briefing(request)
		r.holds(briefing, `"`+japanese+`"`)
		r.lacks(briefing, invented)
		return briefing
	}

	r.model.answerWith("task: The export\nkeep: コミットメッセージは\nkeep: Leave the staging database\nkeep: " + invented)
	r.say("/compact " + own)
	r.holds(r.model.lastCompaction().question, own)
	r.holds(compacted(1, r.say("Go on.")), "CURRENT TASK: The export", dropped)

	r.model.answerWith("drop: Leave the staging database\ndecision: Rows are streamed | memory ran out |")
	second := compacted(2, r.say("And on.", bash("true"), overflow()))
	r.holds(second, "Rows are streamed — memory ran out (agent; inferred by a model; private)")
	r.lacks(second, dropped, "CURRENT TASK")

	r.model.answerWith("task: The import")
	r.say("/compact")
	r.lacks(compacted(3, r.say("Once more.")), dropped)
}
