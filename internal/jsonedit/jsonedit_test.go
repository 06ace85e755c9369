package jsonedit

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line can still override it
		panic(err)
	}
	os.Exit(m.Run())
}

// document draws a settings file in which any of the containers may be missing
// or empty, with any white space.
func document(t *rapid.T) string {
	space := func() string { return rapid.SampledFrom([]string{"", " ", "\n", "\n  ", "\r\n\t"}).Draw(t, "space") }
	container := func(open, shut string, items ...string) string {
		var kept []string
		for _, item := range items {
			if rapid.Bool().Draw(t, "keep") {
				kept = append(kept, space()+item)
			}
		}
		return open + strings.Join(kept, rapid.SampledFrom([]string{",", " ,"}).Draw(t, "comma")) + space() + shut
	}
	list := func() string { return container("[", "]", `"theirs"`, `{"a": [1.50]}`) }
	top := container("{", "}", `"model":"é\u00e9"`, `"hooks" : `+container("{", "}", `"Start":`+list(), `"Other":`+list()),
		`"permissions":`+container("{", "}", `"allow":`+list()))
	return rapid.SampledFrom([]string{"", "\xef\xbb\xbf"}).Draw(t, "mark") + space() + rapid.SampledFrom([]string{top, top, top, ""}).Draw(t, "top") + space()
}

func TestRemoveRestoresEveryByte(t *testing.T) {
	const ours = `{"ours":[true]}`
	pointers := []string{"/hooks/Start", "/hooks/End", "/permissions/allow", "/permissions/allow"}
	rapid.Check(t, func(t *rapid.T) {
		original := document(t)
		f, err := Parse([]byte(original), Receipt{})
		for _, pointer := range pointers {
			if err == nil {
				err = f.Append(pointer, json.RawMessage(ours))
			}
		}
		if err == nil {
			f, err = Parse(f.Bytes(), f.Receipt)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, pointer := range rapid.Permutation(pointers).Draw(t, "order") {
			i := slices.IndexFunc(f.Items(pointer), func(item json.RawMessage) bool { return strings.Contains(string(item), "ours") })
			if i < 0 {
				t.Fatalf("%s lacks the element in %s", pointer, f.Bytes())
			}
			f.Remove(pointer, i)
		}
		if got := string(f.Bytes()); got != original {
			t.Fatalf("got  %q\nwant %q", got, original)
		}
	})
}

func TestAppendFollowsTheFilesStyle(t *testing.T) {
	f, err := Parse([]byte("{\r\n\t\"a\": 1\r\n}"), Receipt{})
	if err == nil {
		err = f.Append("/b", json.RawMessage(`{"c":2}`))
	}
	want := "{\r\n\t\"a\": 1,\r\n\t\"b\": [\r\n\t\t{\r\n\t\t\t\"c\": 2\r\n\t\t}\r\n\t]\r\n}"
	if err != nil || string(f.Bytes()) != want {
		t.Errorf("got %q, %v", f.Bytes(), err)
	}
}

func TestUTF16IsRefusedByName(t *testing.T) {
	for data, want := range map[string]string{
		"\xff\xfe{\x00}\x00": "it is saved as UTF-16",
		"\xfe\xff\x00{\x00}": "it is saved as UTF-16",
		"{\x00}\x00":         "UTF-16 with no byte-order mark",
		"{\n\"caf\xe9\"}":    "not JSON: line 2",
	} {
		if _, err := Parse([]byte(data), Receipt{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", data, err, want)
		}
	}
}
