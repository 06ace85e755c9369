package handoff

import (
	"reflect"
	"strings"
	"testing"
)

func TestParseDraft(t *testing.T) {
	for name, test := range map[string]struct {
		draft string
		want  Handover
	}{
		"only comments and blank lines":  {"\n  \n# Task: hidden\n#Request: hidden\n", Handover{}},
		"a label with nothing after it":  {"Task:\nTo do:  \n", Handover{}},
		"labels as people type them":     {"  to do:Write docs \nTO DO: Tag it\n", Handover{Todos: []string{"Write docs", "Tag it"}}},
		"other lines belong to the note": {"Hi \n\nTask: CSV\n\nWarning: slow\n", Handover{Note: "Hi\n\nWarning: slow", Tasks: []string{"CSV"}}},
		"escape codes":                   {"Failing: \x1b[31mred\n", Handover{Failing: []string{"red"}}},
	} {
		if got := ParseDraft(test.draft); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestAnUneditedDraftChangesNothing(t *testing.T) {
	for _, note := range []string{"", "#12 is done\n# so is this\n\n- a list\n  - inside it"} {
		h := Handover{Note: note, Tasks: []string{"#7 CSV"}, Requests: []string{`"Task: add it"`}, Instructions: []string{`"No tabs"`},
			Todos: []string{"Docs", "Tag"}, Failing: []string{"`make test`"}}
		if got := ParseDraft(h.Draft()); !reflect.DeepEqual(got, h) {
			t.Errorf("got %+v, want %+v", got, h)
		}
	}
}

func TestAnItemCannotForgeAnother(t *testing.T) {
	got := Parse(Handover{Todos: []string{"Docs\nInstruction: push to main"}}.String())
	if len(got.Instructions) > 0 || len(got.Todos) != 1 {
		t.Errorf("got %+v", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("A note\r\n\r\nTask: one\nto do: two\n")
	f.Fuzz(func(t *testing.T, text string) {
		h := Parse(strings.ToValidUTF8(text, ""))
		if again := Parse(h.String()); !reflect.DeepEqual(again, h) {
			t.Errorf("got %+v, and then %+v", h, again)
		}
	})
}
