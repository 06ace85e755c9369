package markdown

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const sample = "Title\n===\nOne\n  two\n\n- a\n  1. b\n  1. c\n\n  more\n> q\n\n***\n~~~go\n x\n~~~\n\n\ty\n<!-- z -->\nDate\nStatus\n---\n"

func TestBlocks(t *testing.T) {
	want := []Block{
		{Kind: Heading, Source: "Title\n===\n", Text: "Title", Level: 1},
		{Source: "One\n  two\n\n", Text: "One\ntwo"},
		{Source: "- a\n", Text: "a", Depth: 1, Marker: "-"},
		{Source: "  1. b\n", Text: "b", Depth: 2, Marker: "1."},
		{Source: "  1. c\n\n", Text: "c", Depth: 2, Marker: "2."},
		{Source: "  more\n", Text: "more", Depth: 1},
		{Source: "> q\n\n", Text: "q", Quoted: true},
		{Kind: Rule, Source: "***\n"},
		{Kind: FencedCode, Source: "~~~go\n x\n~~~\n\n", Text: " x"},
		{Kind: IndentedCode, Source: "\ty\n", Text: "y"},
		{Kind: Comment, Source: "<!-- z -->\n", Text: "<!-- z -->"},
		{Source: "Date\nStatus\n---\n", Text: "Date\nStatus"},
	}
	got := Blocks(sample)
	for i := range got {
		got[i].start = 0
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%+v\nwant\n%+v", got, want)
	}
}

func TestSections(t *testing.T) {
	got := Sections("# T\n\n## A ##\n\n  a\n### B\n## \n\nC\n-\n<b>\n## D", 2)
	want := []Section{{0, "", "# T"}, {2, "A", "  a\n### B\n##"}, {2, "C", "<b>"}, {2, "D", ""}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestClosed(t *testing.T) {
	for text, added := range map[string]string{
		"````\n```": "\n````", " ~~~ sh\nx": "\n~~~", "<!-- x": "\n-->",
		"```\n```": "", "- ```\n  x": "", "    ```": "", "<pre>": "", "": "",
	} {
		if got := Closed(text); got != text+added {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestSplitFront(t *testing.T) {
	for text, want := range map[string]struct {
		body string
		err  error
	}{
		"---\na: b\n---\n\nText": {"Text", nil},
		"\n--- \na: b\n...\t":    {"", nil},
		"Text\n---\n---\n":       {"Text\n---\n---\n", ErrNoFront},
		"---\na: |\n  ---\n":     {"---\na: |\n  ---\n", ErrUnendedFront},
	} {
		if front, body, err := SplitFront(text); front+body != text || body != want.body || !errors.Is(err, want.err) {
			t.Errorf("%q: got %q, %q, %v", text, front, body, err)
		}
	}
}

func TestFields(t *testing.T) {
	for lines, want := range map[string]string{
		"k: Auth: a guide":       `"Auth: a guide" ["Auth: a guide"]`,
		`k: "a # b" # c`:         `"a # b" ["a # b"]`,
		"k: ~":                   `"" []`,
		"k: [a, 'b, c', 2]":      `"[a, 'b, c', 2]" ["a" "b, c" "2"]`,
		"k:\n\t- a\n# c\n- b: c": `"- a - b: c" ["a" "b: c"]`,
		"k: >-\n  \"a\"\n  b":    `"\"a\" b" ["a" "b"]`,
	} {
		fields := Fields("\n---\nfirst: (\n" + lines + "\n---\n")
		f := fields[len(fields)-1]
		if got := fmt.Sprintf("%q %q", f.Text(), f.List()); got != want || f.Key != "k" || f.Line != 4 || f.Source != lines+"\n" {
			t.Errorf("%q: got %s from %+v", lines, got, f)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{sample, "-\n\n>\t\t#\n1.\t```", "---\n# c\n- a\n:\nk: {\n---\n<!--"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, "\r\v\f") || strings.ToValidUTF8(text, "") != text {
			t.Skip("callers decode a file first")
		}
		var whole strings.Builder
		for _, b := range Blocks(text) {
			whole.WriteString(b.Source)
		}
		if whole.String() != text && strings.TrimSpace(text) != "" {
			t.Errorf("the blocks of %q add up to %q", text, whole.String())
		}
		if sections := Sections(Closed(text)+"\n\n## Next", 2); sections[len(sections)-1].Heading != "Next" {
			t.Errorf("%q swallows what follows it", Closed(text))
		}
		front, body, _ := SplitFront(text)
		for _, field := range Fields(front) {
			_, _, _ = field.Text(), field.List(), field.Map()
		}
		if front+body != text {
			t.Errorf("%q was split into %q and %q", text, front, body)
		}
	})
}
