package text

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTokens(t *testing.T) {
	for s, want := range map[string]string{
		"Done. Next--step":      "done next step",
		"refreshAccessToken":    "(refreshaccesstoken) refresh access token",
		"retry_count __init__":  "(retrycount) retry count init",
		"HTTPServer URLs E2E":   "(httpserver) http server urls e2e",
		"db/use_pgx.go":         "db (usepgx.go) (usepgx) use pgx go",
		"C, C++17 and C#":       "c c++ 17 and c#",
		"count++ #7":            "count 7",
		"We chose ＧＯ":           "we choose go",
		"整数でOK":                 "<整> 整数 <数> 数で ok",
		"猫が":                    "猫 猫が",
		"サーバー":                  "サー ーバ バー",
		strings.Repeat("x", 99): "",
	} {
		var words []string
		for _, token := range Tokens(s) {
			words = append(words, [...]string{token.Word, "(" + token.Word + ")", "<" + token.Word + ">"}[token.Role])
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%q: got %q, want %q", s, got, want)
		}
	}
}

func TestPassages(t *testing.T) {
	for s, want := range map[string][]string{
		" \n": nil,
		"One two. Three four\n\nfive six. Seven and eight": {"One two. Three four", "five six. Seven and eight"},
		"One two three. Four five six, seven":              {"One two three.", "Four five six, seven"},
		"One two three\n\n## Four\n\nfive six seven":       {"One two three", "## Four\n\nfive six seven"},
		strings.Repeat("整", 12):                            {strings.Repeat("整", 10), "整整"},
	} {
		if got := Passages(s, 32); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", s, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	known := strings.Fields("cars paginator pagination token taken")
	for word, want := range map[string]string{
		"tokne": "token", "tiken": "token", "tokken": "token", "pagintion": "pagination", "pgaintaion": "pagination",
		"cats": "", "tikin": "",
	} {
		if got := Nearest(word, known); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

func TestMayStemToRulesOutNoStem(t *testing.T) {
	for word := range strings.FieldsSeq("dying école yes cached a colour 整数") {
		if !MayStemTo(word, Stem(word)) {
			t.Errorf("%s is ruled out", word)
		}
	}
}

func FuzzTokensAndPassages(f *testing.F) {
	for _, seed := range []string{"aB_c-d.e__f c++", "整数ー\xff a.\n\n# b:\n1. c", "İX\u0301 _.-", strings.Repeat("\x80", 40)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for _, token := range Tokens(s) {
			if token.Start >= token.End || !utf8.ValidString(s[token.Start:token.End]) {
				t.Errorf("%+v is no part of the text", token)
			}
		}
		unspaced := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if got := strings.Join(Passages(s, 16), ""); utf8.ValidString(s) && unspaced(got) != unspaced(s) {
			t.Errorf("the passages join into %q", got)
		}
	})
}
