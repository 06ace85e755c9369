package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestCaseIsOnlyIgnoredWhereTheFileSystemIgnoresIt(t *testing.T) {
	root := t.TempDir()
	at := func(name string) string { return filepath.Join(root, "src", name) }
	if err := errors.Join(Write(at("Main.go"), []byte("1"), Public), Write(at("Two.go"), []byte("2"), Public)); err != nil {
		t.Fatal(err)
	}
	// Where case matters, a second link stands in for the other spelling.
	err := os.Link(at("Main.go"), at("main.GO"))
	ignoresCase := errors.Is(err, fs.ErrExist)
	if err != nil && !ignoresCase {
		t.Fatal(err)
	}
	if !SamePath(at("Main.go"), at("main.GO")) || SamePath(at("Main.go"), at("Two.go")) {
		t.Error("SamePath does not go by the file")
	}
	if got := SamePath(at("Two.go"), at("two.go")); got != ignoresCase {
		t.Errorf("SamePath is %v where case is ignored: %v", got, ignoresCase)
	}
	typed, want := filepath.Join("SRC", "two.go"), filepath.Join("src", "Two.go")
	if !ignoresCase {
		want = typed
	}
	if got := Spelling(root, typed); got != want {
		t.Errorf("the spelling is %s, want %s", got, want)
	}
	if unborn := filepath.Join("src", "New", "file.go"); Spelling(root, unborn) != unborn {
		t.Errorf("%s became %s", unborn, Spelling(root, unborn))
	}
}
