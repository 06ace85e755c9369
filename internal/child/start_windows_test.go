package child

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBatchFileWithSpacesInItsPathAndArguments(t *testing.T) {
	program := filepath.Join(t.TempDir(), "my tool.cmd")
	if err := os.WriteFile(program, []byte("@echo %*\r\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	out, err := Command(t.Context(), program, "", "two words", "a&b").Output()
	if want := `"" "two words" "a&b"`; err != nil || strings.TrimSpace(string(out)) != want {
		t.Errorf("it was given %q (%v), want %s", out, err, want)
	}
}
