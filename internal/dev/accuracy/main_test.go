package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestScore(t *testing.T) {
	pairs := filepath.Join(t.TempDir(), "pairs")
	if err := os.WriteFile(pairs, []byte("a\tb\na\tb\na\ta\nb\tc\nc\ta\nc\tb\nd\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	reference, err := readPairs(pairs)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	err = score(&got, graph{"a": {"b", "unbuilt"}, "d": {"a"}, "unbuilt": {"a"}}, reference)
	want := "4 files, 4 edges, precision 50.0%, recall 25.0%\nextra d -> a\nmissed b -> c\nmissed c -> a\nmissed c -> b\n"
	if err != nil || got.String() != want {
		t.Errorf("got %v and\n%swant\n%s", err, &got, want)
	}
}
