package redact

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf8"
)

// texts reads a file of testdata. Its keys are put together here, so that no scanner takes it for a leak.
func texts(t testing.TB, name string) (lines []string) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	expand := strings.NewReplacer(`\n`, "\n", "RND", strings.Repeat("a1B2c3D4", 5), "HEX", strings.Repeat("9f8e7d6c", 4),
		"AKIAAWS", "AKIA"+"J7Q2M4XK9ZT3W8VB", "ARMOUR", "KEY")
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && !strings.HasPrefix(line, "# ") {
			lines = append(lines, expand.Replace(line))
		}
	}
	return lines
}

func TestSecretsAreRemoved(t *testing.T) {
	for _, line := range texts(t, "secrets.txt") {
		before, rest, _ := strings.Cut(line, "«")
		secret, after, _ := strings.Cut(rest, "»")
		in, want := before+secret+after, before+Mark+after
		if got := Text(in); got != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", in, got, want)
		}
		if windows := strings.ReplaceAll("Seen:\n"+in+"\nThat is all.", "\n", "\r\n"); strings.Contains(Text(windows), secret) {
			t.Errorf("Text(%q) = %q", windows, Text(windows))
		}
	}
}

func TestOrdinaryTextSurvives(t *testing.T) {
	for _, text := range texts(t, "innocent.txt") {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestGeneratedKeysLookGenerated(t *testing.T) {
	const lower, upper, digits, tries = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789", 500
	random := rand.New(rand.NewPCG(1, 1))
	for _, alphabet := range []string{digits + "abcdef", lower + digits, upper + "234567", lower + upper, lower + upper + digits + "+/", lower + upper + digits + "-_"} {
		missed := 0
		for range tries {
			key := make([]byte, 32)
			for i := range key {
				key[i] = alphabet[random.IntN(len(alphabet))]
			}
			if !isGenerated(string(key)) {
				missed++
			}
		}
		if missed > tries/100 {
			t.Errorf("%d of %d keys from %q do not look generated", missed, tries, alphabet)
		}
	}
}

func TestTheAnchorsFitTheirTable(t *testing.T) {
	if buckets := len(anchors().buckets); buckets > 255 {
		t.Errorf("%d buckets cannot be numbered in a byte", buckets)
	}
}

// What is stored is redacted again when it is quoted, and must not change.
func FuzzText(f *testing.F) {
	for _, line := range append(texts(f, "secrets.txt"), texts(f, "innocent.txt")...) {
		f.Add(strings.NewReplacer("«", "", "»", "").Replace(line))
	}
	f.Fuzz(func(t *testing.T, s string) {
		once := Text(s)
		if twice := Text(once); twice != once {
			t.Errorf("Text(%q) = %q, and then %q", s, once, twice)
		}
		if utf8.ValidString(s) && !utf8.ValidString(once) {
			t.Errorf("Text(%q) = %q, which cuts a character", s, once)
		}
	})
}

// Splicing the examples reaches further into the rules than random bytes do.
func TestSplicedTextsAreRedactedOnceAndForAll(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	lines := append(texts(t, "secrets.txt"), texts(t, "innocent.txt")...)
	unmarked := strings.NewReplacer("«", "", "»", "")
	for range 30_000 {
		var text string
		for range 1 + random.IntN(3) {
			line := unmarked.Replace(lines[random.IntN(len(lines))])
			line = line[:1+random.IntN(len(line))]
			text += line[random.IntN(2)*random.IntN(len(line)):]
		}
		if once := Text(text); Text(once) != once {
			t.Fatalf("Text(%q) = %q, and then %q", text, once, Text(once))
		}
	}
}

func TestJSONReachesNestedStrings(t *testing.T) {
	got := string(JSON([]byte(`{"a":["x\\",{"b":"say \"hi\"\nPASSWORD=swordfish"}],"n":1}`)))
	if want := `{"a":["x\\",{"b":"say \"hi\"\nPASSWORD=[REDACTED]"}],"n":1}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(`password="a\"b" \`)
	f.Add("://a:b@")
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ToValidUTF8(s, "")
		doc, _ := json.Marshal([]string{s})
		var got []string
		if err := json.Unmarshal(JSON(doc), &got); err != nil || got[0] != Text(s) {
			t.Errorf("JSON(%s) gave %q, %v; want %q", doc, got, err, Text(s))
		}
	})
}
