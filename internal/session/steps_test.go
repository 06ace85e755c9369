package session

import (
	"slices"
	"testing"
)

func TestErrorLines(t *testing.T) {
	for _, c := range []struct {
		command, output string
		failed          bool
		want            []string
	}{
		{"go test", "Exit code 1\n=== RUN TestA\n--- FAIL: TestA (0s)\n  a_test.go:3: got 1\nFAIL\n", true, []string{"--- FAIL: TestA (0s)", "a_test.go:3: got 1"}},
		{"make", "Exit code 1\na\nb\nc\nzlib cache is stale", true, []string{"b", "c", "zlib cache is stale"}},
		{"make", "zlib cache is stale\nmake: *** [all] Error 1", true, []string{"zlib cache is stale", "make: *** [all] Error 1"}},
		{"cargo run", "thread panicked at a.rs:1:2:\nno port\nbye", true, []string{"thread panicked at a.rs:1:2:", "no port"}},
		{"python x.py | tail", "starting\nKeyError: 'id'\n0 errors", false, []string{"KeyError: 'id'"}},
		{"cat x.log | head", "KeyError: 'id'", false, nil},
		{"ls", "error.go", false, nil},
	} {
		if got := errorLines(c.command, c.output, c.failed); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.command, got, c.want)
		}
	}
}

func TestWorthKeeping(t *testing.T) {
	for line, want := range map[string]string{
		"cat > a.go <<EOF\npackage a\nEOF":            "cat > a.go <<EOF …",
		"cat <<'E' | tee a.go\npackage a\nE":          "cat <<'E' | tee a.go …",
		"git commit -m \"$(cat <<E\nMend it\nE\n)\"":  "git commit -m \"$(cat <<E\nMend it\nE\n)\"",
		`cd x && git know decide "Use cents" -r "so"`: "cd x && git know decide …",
		"git know why a.go:3":                         "git know why a.go:3",
	} {
		if got := worthKeeping(line); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
