package contextfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestLimits(t *testing.T) {
	aliases := "project_name: x\na0: &a0 [x, x, x]\n"
	for n := 1; n < 40; n++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", n, n-1)
	}
	for want, file := range map[string]string{
		"over the limit of 256 KiB":  strings.Repeat("# padding\n", 30_000),
		"nested more than":           "goals: " + strings.Repeat("[", 100_000),
		"expected text":              aliases + "goals: *a39\n",
		"the limit is 500":           "goals:\n" + strings.Repeat("- a goal\n", 501),
		"line 1: the colon has a no": "project_name:\u00a0x\ngoals: [a]\n",
	} {
		if _, err := Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	file, err := Parse([]byte(aliases))
	if err != nil {
		t.Fatal(err)
	}
	if data, err := Render(file, Content{Project: "y"}, ""); err != nil || len(data) > 2*len(aliases) {
		t.Errorf("writing a file with aliases gave %d bytes, %v", len(data), err)
	}
}

func TestWhatIsWrittenCanBeRead(t *testing.T) {
	var content Content
	for n := range 3000 {
		content.Goals, content.Rules = append(content.Goals, fmt.Sprint("Goal ", n)), append(content.Rules, fmt.Sprint(strings.Repeat("é", 2000), n))
	}
	data, err := Render(nil, content.Fitted(), NewRevision())
	if err != nil {
		t.Fatal(err)
	}
	if file, err := Parse(data); err != nil || len(file.Goals) != maxItems || !file.Equal(content.Fitted()) {
		t.Errorf("reading it back gave %v", err)
	}
}

func TestAsPeopleSaveIt(t *testing.T) {
	const clean = "project_name: café\ngoals:\n  - One store\ncurrent_task:\n  id: \"42\"\n  description: Export\n  status: active\nrules: []\n"
	want := Content{Project: "café", Goals: []string{"One store"}, Task: Task{"42", "Export", Active}}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range slices.Concat([]string{clean, "\ufeff" + clean, string(wide), strings.TrimSpace(clean), strings.ReplaceAll(clean, "\n", "\r\n")},
		replaced(clean, `"42"`, "42", "goals:\n  -", "goals:", "status: active", "Status: Active", "rules: []", "rules:", "name: ", "name:\t")) {
		if file, err := Parse([]byte(saved)); err != nil || !file.Equal(want) {
			t.Errorf("%q gave %+v, %v", saved, file, err)
		}
	}
}

// replaced returns a version of text for each pair of an old and a new part.
func replaced(text string, pairs ...string) (versions []string) {
	for pair := range slices.Chunk(pairs, 2) {
		versions = append(versions, strings.Replace(text, pair[0], pair[1], 1))
	}
	return versions
}
