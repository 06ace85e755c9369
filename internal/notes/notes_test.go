package notes

import (
	"reflect"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/plain"
)

func TestInstructions(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"a heading is the subject":       {"# CLAUDE.md\n\n## Tests\n\n- Use real git.\n- No mocks.\n", []string{"Tests: Use real git.", "Tests: No mocks."}},
		"a lead-in stays with its list":  {"Never do these:\n\n- push\n- rebase\n", []string{"Never do these:\n- push\n- rebase"}},
		"code stays with its paragraph":  {"Run the tests.\n\n```sh\nmake test\n```\n", []string{"Run the tests.\nmake test"}},
		"includes and comments are none": {"@docs/style.md\n\n<!-- Keep this short. -->\n", nil},
	} {
		file, err := Instructions(c.text)
		var got []string
		for _, note := range file.Notes {
			got = append(got, note.Text)
		}
		if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func FuzzNotes(f *testing.F) {
	f.Add("---\nglobs: [\"*.go\"]\n---\n# Rules\n\nNever do these:\n\n1. push\n   - at all\n2. rebase\n\n@more.md\n")
	f.Add("---\ndescription: Dates\n---\nDates are UTC.\n\n**Why:** two zones\n")
	f.Add(strings.Repeat("A long paragraph. ", 300))
	memory := func(text string) (File, error) { return Memory("MEMORY.md", text) }
	f.Fuzz(func(t *testing.T, text string) {
		text = plain.Text(text)
		for _, read := range []func(string) (File, error){Instructions, memory} {
			file, _ := read(text)
			for _, note := range file.Notes {
				if strings.TrimSpace(note.Text) == "" || plain.Len(note.Text) > 2*longest {
					t.Errorf("%q gave the note %q", text, note.Text)
				}
			}
			if fromWindows, _ := read(strings.ReplaceAll(text, "\n", "\r\n")); !reflect.DeepEqual(fromWindows, file) {
				t.Errorf("%q gave %q, and with other line ends %q", text, file, fromWindows)
			}
		}
	})
}
