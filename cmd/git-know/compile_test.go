package main

import (
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func TestACompileThatFailsHalfWayNamesWhatItWrote(t *testing.T) {
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	w.Know("decide", strings.Repeat("Invoices are paged by key. ", 100))
	w.Know("decide", strings.Repeat("Amounts are integer cents. ", 100))
	model := w.Model()
	defer model.Close()
	model.LimitContext(9000) // one decision at a time
	model.Say(`{"articles": [{"path": "concepts/paging", "intro": "By key."}]}`, "Prose.")
	out, err := w.Command("git-know", "compile").Output()
	if err == nil || !strings.Contains(string(out), "concepts/paging") || strings.Contains(string(out), "Compiled") {
		t.Errorf("got %v, and:\n%s", err, out)
	}
}
