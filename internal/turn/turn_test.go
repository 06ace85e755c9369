package turn

import "testing"

func TestAnEditKnowsTheLinesThatItAdded(t *testing.T) {
	edit := NewEdit("a.go", "func Total() int {\n\treturn 0\n}", "func Total() int {\r\n\treturn cents+tax\r\n}")
	for line, want := range map[string]bool{"  return cents + tax": true, "func Total() int {": false, "return 0": false, "}": false} {
		if edit.Wrote(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}
