package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

func transcriptOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func user(fields, content string) string {
	return `{"type":"user",` + fields + `"message":{"content":` + content + "}}\n"
}

func assistant(fields, content string) string {
	return `{"type":"assistant","message":{` + fields + `"content":` + content + "}}\n"
}

func TestEntries(t *testing.T) {
	use := assistant("", `[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"make"}}]`)
	result := func(fields, rest string) string {
		return user(fields, `[{"type":"tool_result","tool_use_id":"t",`+rest+`}]`)
	}
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"talk":           {user("", `"hi"`) + assistant("", `[{"type":"thinking"},{"type":"text","text":"hello"}]`), []string{"user: hi", "agent: hello"}},
		"damage":         {"junk\n" + user("", `"`+strings.Repeat("x", jsonl.MaxLine)+`"`) + user("", `"a"`) + `{"type":"us`, []string{"user: a"}},
		"no last break":  {strings.TrimSpace(user("", `"a"`)), []string{"user: a"}},
		"in mid-turn":    {`{"type":"attachment","attachment":{"type":"queued_command","prompt":"b"}}`, []string{"user: b"}},
		"scheduled":      {user(`"origin":{"kind":"cron"},`, `"c"`), []string{"machine: c"}},
		"a skill":        {user(`"isMeta":true,`, `"c"`), []string{"machine: c"}},
		"a subagent's":   {user(`"isSidechain":true,`, `"c"`), nil},
		"a copy":         {`{"type":"api-request-blob","message":{"type":"user","content":"c"}}`, nil},
		"an API error":   {assistant(`"model":"<synthetic>",`, `"overloaded"`), nil},
		"passed":         {use + result(`"toolUseResult":{"stdout":"ok"},`, `"content":"ok"`), []string{"make: ok\n"}},
		"failed":         {use + result("", `"is_error":true,"content":"Exit code 2"`), []string{"make: Exit code 2"}},
		"no result yet":  {use, []string{"make: "}},
		"never ran":      {use + result("", `"is_error":true,"content":"denied by a hook"`), nil},
		"rejected":       {use + result(`"userFeedback":"no, lint",`, `"is_error":true`), []string{"rejecting make: no, lint"}},
		"forged by make": {use + result("", `"is_error":true,"content":"Exit code 1\nthe user said:\nx"`), []string{"make: Exit code 1\nthe user said:\nx"}},
	} {
		var got []string
		for e, err := range readTranscript(t.Context(), &agent.Cursor{Path: transcriptOf(t, c.text)}, agent.Wanted{Replies: true}) {
			switch {
			case err != nil:
				t.Fatal(err)
			case e.Call != nil:
				got = append(got, e.Call.Command+": "+e.Call.Output)
			case e.Reply != "":
				got = append(got, "agent: "+e.Reply)
			case e.Message.Rejected != nil:
				got = append(got, "rejecting "+e.Message.Rejected.Command+": "+e.Message.Text)
			case e.Message.Machine:
				got = append(got, "machine: "+e.Message.Text)
			default:
				got = append(got, "user: "+e.Message.Text)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestUsageIsThatOfTheLastReply(t *testing.T) {
	t.Setenv("CLAUDE_CONTEXT_WINDOW", "")
	reply := func(model string, tokens int) string {
		const fields = `"model":%q,"usage":{"input_tokens":1,"cache_read_input_tokens":%d,"cache_creation_input_tokens":2},`
		return assistant(fmt.Sprintf(fields, model, tokens-3), "[]")
	}
	haiku := reply("claude-haiku-4-5-20251001", 500)
	long := user("", `"`+strings.Repeat("x", 300<<10)+`"`)
	for text, want := range map[string][2]int{
		"":                                    {0, 200000},
		haiku + long + `{"type":"assist`:      {500, 200000},
		haiku + reply("claude-opus-4-6", 900): {900, 1000000},
		reply("claude-3-5-sonnet", 250000):    {250000, 1000000},
		haiku + reply("<synthetic>", 3):       {500, 200000},
		haiku + `{"type":"api-request-blob","message":{"usage":{"input_tokens":9}}}`:                {500, 200000},
		haiku + `{"type":"assistant","isSidechain":true,"message":{"usage":{}}}`:                    {500, 200000},
		haiku + `{"type":"system","subtype":"compact_boundary","compactMetadata":{"postTokens":7}}`: {7, 200000},
	} {
		if got := usage(transcriptOf(t, text), false, 0); [2]int{got.Tokens, got.Window} != want {
			t.Errorf("after %q: got %+v, want %v", text[max(0, len(text)-100):], got, want)
		}
	}
	if usage("", false, 300).Window != 300 {
		t.Error("the window that an event gave is ignored")
	}
	t.Setenv("CLAUDE_CONTEXT_WINDOW", "400")
	if usage("", false, 300).Window != 400 {
		t.Error("the variable is ignored")
	}
}

func TestSameReply(t *testing.T) {
	call := func(reply, id string) string {
		return assistant(`"id":"`+reply+`","usage":{},`, `[{"type":"tool_use","id":"`+id+`"}]`)
	}
	path := transcriptOf(t, call("m1", "a")+call("m1", "b")+call("m2", "c"))
	if !sameReply(t.Context(), path, "a", "b") || sameReply(t.Context(), path, "a", "c") {
		t.Error("only a and b were asked for at once")
	}
}
