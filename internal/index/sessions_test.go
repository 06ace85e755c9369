package index

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/gitstore"
)

func TestSessionsStartingWith(t *testing.T) {
	f := newFixture(t)
	for i, session := range []string{"ab", "abc", "abc", "abc+helper", "b1", "c"} {
		f.add(fmt.Sprint(i), gitstore.Record{Kind: gitstore.Message, Text: "Hello", Session: session})
	}
	f.add("decision", gitstore.Record{Kind: gitstore.Decision, Text: "Nothing else is known of its session", Session: "abd"})
	for prefixes, want := range map[string]string{
		"ab":       "ab abc abc+helper",
		"abc ab c": "ab abc abc+helper c",
		"b":        "b1",
		"aa b2 z":  "",
	} {
		got, err := f.SessionsStartingWith(t.Context(), strings.Fields(prefixes))
		if slices.Sort(got); err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, %v; want %s", prefixes, got, err, want)
		}
	}
}

func TestStubsLeaveOutTheMiddleOfALongSession(t *testing.T) {
	f := newFixture(t)
	var want []gitstore.ID
	add := func(wanted bool, kind gitstore.Kind, session, branch string) {
		key := fmt.Sprint(len(f.ids))
		f.add(key, gitstore.Record{Kind: kind, Text: key, Session: session, Position: gitstore.Position{Branch: branch}})
		if wanted {
			want = append(want, f.ids[key])
		}
	}
	for i := range 20 {
		add(i < 8 || i >= 12, gitstore.Message, "long", "main")
		add(i < 7 || i >= 12, gitstore.Turn, "long", "main")
		if i == 10 {
			add(true, gitstore.Message, "long", "detour")
			add(true, gitstore.Decision, "long", "main")
			add(true, gitstore.Activity, "long+helper", "main")
			add(false, gitstore.Turn, "long+helper", "main")
			add(false, gitstore.Message, "longer", "main")
			add(true, gitstore.Message, "short", "main")
			add(true, gitstore.Turn, "short", "main")
		}
	}
	stubs, err := f.Stubs(t.Context(), []string{"long", "short"})
	var got []gitstore.ID
	for _, stub := range stubs {
		got = append(got, stub.ID)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %d stubs, %v; want %d:\n%v\n%v", len(got), err, len(want), got, want)
	}
}
