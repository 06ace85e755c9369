package text

import (
	"slices"
	"strings"
	"testing"
)

func TestFormsOfAWordMeet(t *testing.T) {
	for _, forms := range []string{
		"cache cached caching caches",
		"optimise optimize optimised optimising optimisation optimizations optimiser",
		"realise realized", "serialisable serializable", "criticise criticize", "customise customize",
		"analyse analyze analysed analysing analyser",
		"colour color coloured colors", "behavioural behavioral", "favourite favorite",
		"centre center centred centring centers", "kilometres kilometer",
		"catalogue catalog catalogued cataloguing", "dialogues dialog",
		"cancelled canceled cancelling", "labelled labeled", "modelling modeling", "traveller traveler",
		"fuelled fueled", "dialling dialing", "enrol enroll", "fulfilment fulfillment",
		"licence license", "greyed gray",
		"precise precision precisely", "revise revision", "supervised supervision", "advertise advertisement",
		"café cafe cafe\u0301", "résumé resume",
	} {
		words := strings.Fields(forms)
		for _, word := range words[1:] {
			if Stem(word) != Stem(words[0]) {
				t.Errorf("%s gives %s, but %s gives %s", word, Stem(word), words[0], Stem(words[0]))
			}
		}
	}
}

func TestUnrelatedWordsStayApart(t *testing.T) {
	for one, other := range map[string]string{
		"four": "for", "tour": "tor", "hour": "hor", "timbre": "timber", "acre": "acer", "prise": "prize",
		"prologue": "prolog", "filled": "filed", "polled": "poled", "fill": "file",
	} {
		if Stem(one) == Stem(other) {
			t.Errorf("%s and %s both give %s", one, other, Stem(one))
		}
	}
}

func TestKeywords(t *testing.T) {
	for _, c := range []struct {
		text    string
		ignored List
		want    string
	}{
		{"Why don't we use the Redis cache? The CACHE!", "", "redis cache"},
		{"retry_count in api/v2.go", "", "retry count api v2 go"},
		{"fix the fixture", "add\n\tfix", "fixture"},
		{"rat rate", "rates crate", "rat rate"},
	} {
		if got := strings.Join(Keywords(c.text, c.ignored), " "); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestTerms(t *testing.T) {
	for _, c := range []struct {
		terms, text string
		found       int
		within      bool
	}{
		{"cached invoices", "Caching an invoice", 2, true},
		{"cached invoices", "an invoice", 1, false},
		{"voice", "an invoice", 0, false},
		{"整数", "金額は整数で持つ", 1, false},
		{"the", "the invoice", 0, false},
	} {
		terms := TermsOf(c.terms)
		if found, within := terms.FoundIn(c.text), terms.Within(TermsOf(c.text)); found != c.found || within != c.within {
			t.Errorf("%q in %q: found %d, within %t", c.terms, c.text, found, within)
		}
	}
}

func TestProse(t *testing.T) {
	for message, want := range map[string]string{
		"ERROR is all that it prints":                            "ERROR is all that it prints",
		"this fails:\n```\npanic: nil map\n```\nfix it":          "this fails:\n…\nfix it",
		"see ```\nx := 1\n``` and fix it":                        "see \n…\nand fix it",
		"wrap it in ``` marks\nand keep it short":                "wrap it in ``` marks\nand keep it short",
		"look\n~~~sh\nmake all\n~~~\nthanks":                     "look\n…\nthanks",
		"broken\nTypeError: no\n    at f (a.js:3)\nwhy?":         "broken\n…\nwhy?",
		"[info] started\n2026-03-14 09:30:01 done\nplease stop":  "…\nplease stop",
		"Warning: never run make deploy.\nThanks":                "Warning: never run make deploy.\nThanks",
		"Steps:\n    - keep the tests\nBitte nichts löschen":     "Steps:\n    - keep the tests\nBitte nichts löschen",
		`I got {"error": "` + strings.Repeat("word ", 30) + `"}`: "I got \n…",
	} {
		if got, _ := Prose(message); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
	for lines, want := range map[int]bool{1: false, 10: true} {
		if _, got := Prose("Here is what the nightly export printed before it stopped\n" + strings.Repeat("ERROR no rows\n", lines)); got != want {
			t.Errorf("with %d lines of a log, mostly pasted is %t", lines, got)
		}
	}
}

func TestTyped(t *testing.T) {
	for message, want := range map[string]string{
		"bump versions":                        "bump versions",
		"level=warn msg=late logger=billing":   "",
		"why?\nERROR one\nRetrying\nERROR two": "why?",
		"[INFO] one\n[INFO] two\nDone":         "",
		"Compiling\nLinking\nthe build hangs":  "the build hangs",
	} {
		if got := Typed(message); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestSentences(t *testing.T) {
	got := Sentences("Use a pool, e.g. pgx. See db.go!\n\nIs it safe? or is it slow? No")
	want := []string{"Use a pool, e.g. pgx.", "See db.go!", "Is it safe? or is it slow?", "No"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzProse(f *testing.F) {
	for _, seed := range []string{"a\n```\nb", "\u00a0\n \n1.\n- \n\u2003 x", "é:\n[\n=\n.", "x {\"\n~~~", "Error:\nis"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message string) {
		written, _ := Prose(message)
		for line := range strings.SplitSeq(written+"\n"+Typed(message), "\n") {
			if line != Gap && !strings.Contains(message, line) {
				t.Errorf("%q is not in the message", line)
			}
		}
		Stemmer{}.Terms(strings.Join(Sentences(written), " "))
	})
}
