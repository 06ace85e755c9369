package claude

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/agent"
)

func TestOnlyTheBulkOfALineIsDropped(t *testing.T) {
	long := strings.Repeat(`say \"hi\" \\`, 200)
	for _, test := range []struct{ line, want string }{
		{`{"content":"` + long + `","cwd":"C:\\"}`, `{"content":"","cwd":"C:\\"}`},
		{`{"a":["` + long + `","short \" one"],"n":1}`, `{"a":["","short \" one"],"n":1}`},
		{`{"type":"text","text":"` + long + `"}`, `{"type":"text","text":"` + long + `"}`},
		{`{"cut off":"` + long, `{"cut off":"` + long},
		{"", ""},
	} {
		if got := string(withoutBulk([]byte(test.line))); got != test.want {
			t.Errorf("got %.80q, want %.80q", got, test.want)
		}
	}
}

func TestWhichResultsAreBulk(t *testing.T) {
	var uses content
	if err := json.Unmarshal([]byte(`[{"type":"tool_use","id":"r","name":"Read"},{"type":"tool_use","id":"b","name":"Bash"}]`), &uses); err != nil {
		t.Fatal(err)
	}
	r := reader{cursor: &agent.Cursor{Replies: []agent.Span{{}}}, replies: map[int64]content{0: uses}}
	for line, want := range map[string]bool{
		`[{"tool_use_id":"r"}]`:                     true,
		`[{"tool_use_id":"r"},{"tool_use_id":"b"}]`: false,
		`[{"tool_use_id":"r","is_error":true}]`:     false,
		`[{"tool_use_id":"unknown"}]`:               false,
		`{"content":"a prompt"}`:                    false,
	} {
		if r.isBulk([]byte(line)) != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}
