package contextfile

import (
	"strings"
	"testing"
)

func TestLooseFormsReadTheSame(t *testing.T) {
	want := Content{Project: "2048", Goals: []string{"Win"}, Task: Task{Description: "Tiles", Status: Active}}
	for _, text := range []string{
		"project_name: '2048'\ngoals: [Win]\ncurrent_task: {description: Tiles, status: active}\n",
		"\xef\xbb\xbfproject_name: 2048\r\ngoals: Win\r\ncurrent_task: Tiles\r\nrules:\r\ntech_stack: ~",
		"---\nProject_Name: 2048\nx: &g [Win, '', Win]\ngoals: *g\ncurrent_task:\n  description: Tiles\n  status: ' ACTIVE'\n",
	} {
		if f, err := Parse([]byte(text)); err != nil || !f.Equal(want) {
			t.Errorf("%q: got %+v, %v", text, f, err)
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"project_name: a\ngoals:\n\t- one\n":                 "line 3: it is indented with a tab",
		"project_name: a: b\n":                               "line 1: ",
		"project_name: a\ngoals:\n  - \"open\n  - two\n":     "line 3: ",
		"project_name: a\nrules:\n  - Style: tabs\n":         "line 3: expected text",
		"project_name: a\nrules: [a]\nrules: [b]\n":          `line 3: "rules" appears twice`,
		"current_task:\n  description: a\n  status: maybe\n": `line 3: the status "maybe"`,
		"- just\n- a list\n":                                 "another tool's",
		"rules: [a]\nextends: base\n":                        "another tool's",
		strings.Repeat("# padding\n", 30000):                 "limit of 256 KiB",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

// Whatever is written must read back the same, or the next command would take it for a hand edit.
func FuzzRender(f *testing.F) {
	for _, text := range []string{"plain", "null", "007", "a: b # c", "- x", "two\n lines", "'\"", "\x1b[0m", "é\u2028x"} {
		f.Add("project_name: a # name\ngoals: [] # none\nrules: # all\n  - r\n", text)
	}
	f.Add("project_name: &n a\ngoals: [*n]\ncurrent_task: t # mine\n", "b")
	f.Fuzz(func(t *testing.T, source, text string) {
		file, err := Parse([]byte(source))
		if text = strings.TrimSpace(strings.ToValidUTF8(text, "")); err != nil || text == "" {
			return
		}
		want := Content{Project: text, Goals: []string{text}, Task: Task{text, text, Skipped}}
		data, err := Render(file, want, "")
		if err != nil {
			t.Fatal(err)
		}
		if again, err := Parse(data); err != nil || !again.Equal(want) {
			t.Errorf("wrote %q, and read %+v, %v", data, again, err)
		}
	})
}
