package erased

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func filterOf(texts ...string) Filter {
	var prints []Print
	for _, s := range texts {
		prints = append(prints, OfString(s))
	}
	return NewFilter(prints)
}

func TestAStringIsErasedWhereverItStands(t *testing.T) {
	for _, c := range []struct{ name, secret, text, want string }{
		{"in a sentence", "hunter2", "Use hunter2, then wait", "Use [ERASED], then wait"},
		{"at both ends", "hunter2", "hunter2 or hunter2", "[ERASED] or [ERASED]"},
		{"in another case", "Hunter2", "say HUNTER2", "say [ERASED]"},
		{"inside a word", "hunter2", "mysql -phunter2x", "mysql -p[ERASED]x"},
		{"overlapping itself", "ababab", "x abababab y", "x [ERASED] y"},
		{"with marks and spaces", `p"a\ss w0rd`, `it is p"a\ss w0rd now`, "it is [ERASED] now"},
		{"in another script", "пароль", "это пароль!", "это [ERASED]!"},
		{"with no other word", "hunter2", `"hunter2".`, "[ERASED]"},
		{"not if one letter differs", "hunter2", "Use hunter3", "Use hunter3"},
		{"not if it is too short", "hunt", "the hunt is on", "the hunt is on"},
		{"not in the start of the mark", "[erase", "[erase] and [ERASED]", "[ERASED]] and [ERASED]"},
		{"not in the end of the mark", "rased]", "[phrased] and [ERASED]", "[ph[ERASED] and [ERASED]"},
		{"with a mark in front", "[erased] twice", "say [ERASED] twice", "say [ERASED]"},
		{"not in the mark", "erased", "erased and [ERASED]", "[ERASED] and [ERASED]"},
	} {
		if got := filterOf(c.secret).Text(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// The rolling hash must find just what a plain search does.
func TestAStringIsFoundWhereAPlainSearchFindsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(n int) string {
		s := make([]byte, n)
		for i := range s {
			s[i] = "abAB"[random.IntN(4)]
		}
		return string(s)
	}
	for range 2000 {
		secret, text := letters(Shortest+random.IntN(3)), letters(random.IntN(100))
		want := strings.Index(strings.ToLower(text), strings.ToLower(secret))
		if start, _, found := filterOf(secret).Index(text); found != (want >= 0) || found && start != want {
			t.Fatalf("%q in %q: got %d, %v; want %d", secret, text, start, found, want)
		}
	}
}

const sentence = "The vault opens for bob when he says quokka twice, on weekdays only"

func TestAQuoteIsErased(t *testing.T) {
	for _, c := range []struct{ name, source, innocent, text, want string }{
		{"whole", sentence, "", "Noted. " + sentence + ". Next?", "Noted. [ERASED]. Next?"},
		{"marked up and wrapped", sentence, "", "So: the *vault* opens\nfor Bob when he says `quokka`. Good", "So: [ERASED]`. Good"},
		{"not of seven words", sentence, "", "The vault opens for bob when he likes", "The vault opens for bob when he likes"},
		{"not in another order", "quokka twice daily", "", "daily quokka twice", "daily quokka twice"},
		{"of a short text", "quokka twice", "", "say Quokka, twice over", "say [ERASED] over"},
		{"not of a few letters", "go on", "", "please go on", "please go on"},
		{"without spaces", "金庫の合言葉は山と川です", "", "注意：金庫の合言葉は山と川です。以上", "注意：[ERASED]。以上"},
		{"not of an innocent text", sentence, "The vault opens for bob when he says so", "The vault opens for bob when he says so", "The vault opens for bob when he says so"},
	} {
		filter := NewFilter(OfWords(c.source, Scope{}, Scope{}, []string{c.innocent}))
		if got := filter.Text(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if got := filter.Exact().Text(c.text); got != c.text {
			t.Errorf("%s: the exact filter gave %q", c.name, got)
		}
	}
}

func TestAFewWordsCountOnlyInTheirScope(t *testing.T) {
	then := time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC)
	filter := NewFilter(OfWords("run the tests", Scope{}, Scope{Session: "one", Before: then}, nil))
	for _, c := range []struct {
		session string
		when    time.Time
		want    bool
	}{
		{"one", then.Add(time.Hour), true},
		{"two", then.Add(-time.Hour), true},
		{"two", then.Add(time.Hour), false},
		{"", then.Add(time.Hour), false},
	} {
		if _, _, found := filter.In(c.session, c.when).Index("now run the tests"); found != c.want {
			t.Errorf("in session %q at %v: found is %v", c.session, c.when, found)
		}
	}
}

// Prints are stored, so those of this release must always be known.
func TestPrintsKeepTheirForm(t *testing.T) {
	const stored = `[{"words":4,"sums":[11993692285914712171],"session":"one"},{"bytes":7,"sieve":60993,"sums":[2898964801680724905]}]`
	var want []Print
	if err := json.Unmarshal([]byte(stored), &want); err != nil {
		t.Fatal(err)
	}
	got := append(OfWords("Quokka twice, 山川", Scope{}, Scope{Session: "one"}, nil), OfString("hunter2"))
	if !reflect.DeepEqual(got, want) {
		data, _ := json.Marshal(got)
		t.Errorf("got %s", data)
	}
}

func TestLinesKeepTheirStructure(t *testing.T) {
	for _, c := range []struct{ name, secret, data, want string }{
		{"plain text", "hunter2", "a hunter2\nb\n", "a [ERASED]\nb\n"},
		{"escaped", `a"b<c>d`, `{"said":["x a\"b\u003cc>d"]}` + "\n", `{"said":["x [ERASED]"]}` + "\n"},
		{"a large number", "hunter2", `{"n":18446744073709551615,"said":"a hunter2"}`, `{"n":18446744073709551615,"said":"a [ERASED]"}`},
		{"an innocent line", "hunter2", `{"b": 1, "a": "\u003c"}` + "\n", `{"b": 1, "a": "\u003c"}` + "\n"},
		{"a line cut short", "hunter2", "{}\n" + `{"said":"a hunter2 b`, "{}\n" + `{"said":"a [ERASED] b`},
		{"a word of ours", "failed", `{"outcome":"failed","said":"it failed"}`, `{"outcome":"failed","said":"it [ERASED]"}`},
		{"a list", "123456", `[{"sums":[91234567]},"pin 123456"]` + "\n", `[{"sums":[91234567]},"pin [ERASED]"]` + "\n"},
		{"text that starts like a list", "123456", "[1] pin 123456\n", "[1] pin [ERASED]\n"},
		{"a time", "2026-03", `{"time":"2026-03-14T09:30:00Z"}`, `{"time":"2026-03-14T09:30:00Z"}`},
	} {
		if got := string(filterOf(c.secret).Lines([]byte(c.data))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRewritingKeepsAFilesTime(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path, then := filepath.Join(t.TempDir(), "log"), time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC)
	check(filterOf("hunter2").Rewrite(path))
	if _, err := os.Stat(path); err == nil {
		t.Error("a missing file was made")
	}
	check(os.WriteFile(path, []byte("tried hunter2\n"), 0o600))
	check(os.Chtimes(path, then, then))
	check(filterOf("hunter2").Rewrite(path))
	data, err := os.ReadFile(path)
	check(err)
	info, err := os.Stat(path)
	check(err)
	if string(data) != "tried [ERASED]\n" || !info.ModTime().Equal(then) {
		t.Errorf("it has %q, from %v", data, info.ModTime())
	}
}
