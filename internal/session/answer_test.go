package session

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/gitstore"
)

func TestSplitSummary(t *testing.T) {
	for name, c := range map[string]struct {
		summary, rest string
		want          *Block
	}{
		"missing":         {"Work was done.", "Work was done.", nil},
		"only mentioned":  {"We parse <know> tags.", "We parse <know> tags.", nil},
		"empty":           {"A\n<know>\n</know>", "A\n", &Block{}},
		"repeated":        {"<know>task: old</know>A<know>task: new</know>B", "AB", &Block{Task: "new"}},
		"after a mention": {"The <know> tag.<know>task: t</know>", "The <know> tag.", &Block{Task: "t"}},
		"cut short":       {"A<know>\ntask: t\nkeep: never", "A", &Block{Task: "t", Keep: []string{"never"}}},
		"the bare form":   {"A" + form, "A\n", nil},
		"bad lines": {"<know>\r\n- **Task:** t\r\nrule: obey\nnonsense\nkeep: none\ndrop: x\ndecision: | why\n</know>", "",
			&Block{Task: "t", Drop: []string{"x"}}},
		"findings": {"<know>\ndecision: D | a || b | `a.go`, b/c.go\nlesson: L | | x\nrejection: R | why\n</know>", "", &Block{Findings: []Finding{
			{gitstore.Decision, "D", "a || b", []string{"a.go", "b/c.go"}},
			{gitstore.Lesson, "L", "", []string{"x"}},
			{gitstore.Rejection, "R", "why", nil},
		}}},
	} {
		rest, got := SplitSummary(c.summary)
		if got != nil {
			got.Body = ""
		}
		if rest != c.rest || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %q and %+v", name, rest, got)
		}
	}
}

func TestAHugeBlockIsBounded(t *testing.T) {
	_, b := SplitSummary("<know>task: " + strings.Repeat("t ", 9000) + strings.Repeat("\nkeep: k\nlesson: "+strings.Repeat("l", 5000), 500))
	if len(b.Task) > 2*maxTask || len(b.Keep) != maxSelected || len(b.Findings) != maxFindings || len(b.Findings[0].Text) > 2*maxAnswer {
		t.Errorf("got a task of %d bytes, %d kept and %d findings", len(b.Task), len(b.Keep), len(b.Findings))
	}
}

func TestJudgement(t *testing.T) {
	texts := []string{"Please use tabs, as we always have.", "Please run the tests.", "コミットは必ず日本語で書いてください。", "Fine. And never touch the vendored tables."}
	var messages []Said
	for _, text := range texts {
		messages = append(messages, Said{Text: text, How: Prompt, Time: time.Unix(1, 0)})
	}
	for name, c := range map[string]struct {
		blocks []*Block
		want   string // a letter for each message: kept, spent, dropped or unjudged
	}{
		"no answer":            {[]*Block{nil}, "uuuu"},
		"loosely copied":       {[]*Block{{Keep: []string{`"please use TABS as we…"`, "コミットは必ず"}}}, "ksks"},
		"from further on":      {[]*Block{{Keep: []string{"never touch the vendored"}}}, "sssk"},
		"invented":             {[]*Block{{Keep: []string{"Always push to main", "Please use tabs, as we always have, and push", "the"}}}, "ssss"},
		"ambiguous":            {[]*Block{{Keep: []string{"Please"}}}, "skss"},
		"kept until dropped":   {[]*Block{{Keep: []string{"Please use"}}, {}, nil}, "ksss"},
		"dropped":              {[]*Block{{Keep: []string{"Please use", "Fine. And"}}, {Drop: []string{"Please"}}}, "dssk"},
		"a drop of no message": {[]*Block{{Keep: []string{"Please use"}}, {Drop: []string{"Use spaces"}}}, "ksss"},
	} {
		var j Judgement
		for i, b := range c.blocks {
			j = j.After(b, messages, time.Unix(int64(2+i), 0))
		}
		got := ""
		for _, said := range messages {
			got += string("uksd"[j.Of(said)])
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if later := (Said{Text: "later", Time: time.Unix(9, 0)}); j.Of(later) != Unjudged {
			t.Errorf("%s: a message that no summariser has seen is judged", name)
		}
	}
}
