package main

import (
	"context"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/safefile"
)

// expectDoctor runs doctor, and checks its exit status and one line's start.
func expectDoctor(t *testing.T, w *scratch.World, status int, line string, args ...string) {
	t.Helper()
	cmd := w.Command("git-know", append([]string{"doctor"}, args...)...)
	out, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), "\n"+line) {
		t.Fatalf("want status %d and %q; got %d and:\n%s", status, line, cmd.ProcessState.ExitCode(), out)
	}
}

func TestDoctorCallsTheModelOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	expectDoctor(t, w, 0, "note    model     there is none")
	expectDoctor(t, w, 1, "fault   model     this needs a model", "--model")

	model := w.Model()
	defer model.Close()
	model.Say(`{"ok": true}`)
	expectDoctor(t, w, 0, "note    model", "--fix")
	if prompts := model.Prompts(); len(prompts) > 0 {
		t.Fatalf("the model was called unasked: %q", prompts)
	}
	expectDoctor(t, w, 0, "ok      model", "--model")
	expectDoctor(t, w, 1, "fault   model", "--model") // its script has ended

	w.Know("decide", "Dates are UTC")
	w.Know("flush", "--no-model")
	if err := w.Command("git-know", "compile").Run(); err == nil {
		t.Fatal("compile succeeded with no reply")
	}
	expectDoctor(t, w, 1, "fault   model     compile failed just now")
}

func TestDoctorLeavesALiveWriterAlone(t *testing.T) {
	t.Parallel()
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	unlock, err := safefile.Lock(context.Background(), w.Path(".git/know/write.lock"))
	w.Check(err)
	defer unlock()
	w.Write(".git/refs/know/main.lock", "held")
	expectDoctor(t, w, 0, "warning locks     another git know has been writing", "--fix")
	if !safefile.Holds(w.Path(".git/refs/know/main.lock"), []byte("held")) {
		t.Error("the writer's lock was removed")
	}
}
