package main

// These tests need no POSIX tool, so that the workflow can run them on Windows and macOS.

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/git-know/git-know/internal/child"
	"github.com/git-know/git-know/internal/dev/scratch"
)

// portableWorld has a space and an apostrophe in every path, as many users' home directories have.
func portableWorld(t *testing.T) *scratch.World {
	root := filepath.Join(t.TempDir(), "Jo O'Brien")
	if err := os.Mkdir(root, 0o755); err != nil {
		t.Fatal(err)
	}
	w := scratch.New(t, root, program(t))
	w.Write("report/Rows.go", "package report\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Add reports")
	return w
}

func TestPortableSession(t *testing.T) {
	w := portableWorld(t)
	w.Know("claude", "install")
	w.Know("decide", "Rows are streamed", "--file", filepath.Join("report", "Rows.go"))
	s := w.Session("s1")
	s.Prompt("Never touch the tax tables.")
	read := scratch.Event{Name: "PostToolUse", Tool: "Read", Input: scratch.Object("file_path", w.Path("report/Rows.go"))}
	wantAll(t, s.Hook(read), "on report/Rows.go", "Rows are streamed")

	var edits sync.WaitGroup
	for n := range 6 {
		edits.Go(func() { s.Edit("Write", fmt.Sprintf("report/part%d.go", n), "package report\n") })
	}
	edits.Wait()
	wantAll(t, s.Compact("Work."), "Never touch the tax tables.", "part0.go", "part5.go")
	s.Hook(scratch.Event{Name: "SessionEnd"})
	w.Settle()
	wantAll(t, w.Know("sessions"), "Never touch the tax tables.")
	if failures, err := os.ReadFile(w.Path(".git/know/log")); err == nil {
		t.Errorf("hooks have failed:\n%s", failures)
	}
	connectMCP(t, w, "report").says("search", `{"words": "streamed"}`, "Rows are streamed")
	w.Know("deinit")
	if status := w.Git("status", "--porcelain", "--ignored"); strings.Contains(status, ".claude") {
		t.Errorf("deinit has left files:\n%s", status)
	}
}

func TestPortableHookLineInEachShell(t *testing.T) {
	w := portableWorld(t)
	var installed []struct{ Path string }
	w.Check(json.Unmarshal([]byte(w.Know("install", "claude", "--json")), &installed))
	if isUsers := strings.HasPrefix(installed[0].Path, w.Home); isUsers != (runtime.GOOS == "windows") {
		t.Errorf("the hooks are in %s; only Windows needs the user's settings", installed[0].Path)
	}
	text, err := os.ReadFile(installed[0].Path)
	w.Check(err)
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	w.Check(json.Unmarshal(text, &settings))
	line := settings.Hooks["SessionStart"][0].Hooks[0].Command
	w.Know("decide", "Dates are UTC")

	var shells [][]string
	if sh, err := child.ShellPath("sh"); err == nil {
		shells = append(shells, []string{sh, "-c", line})
	}
	if runtime.GOOS == "windows" {
		batch := filepath.Join(w.Root, "hook.cmd")
		w.Write(batch, "@"+line+"\r\n")
		shells = append(shells, []string{batch}, []string{"powershell", "-NoProfile", "-Command", line}, []string{"pwsh", "-NoProfile", "-Command", line})
	}
	for n, shell := range shells {
		if _, err := exec.LookPath(shell[0]); err != nil {
			t.Logf("not run: %v", err)
			continue
		}
		hook := w.Session(fmt.Sprint("s", n)).HookCommand(scratch.Event{Name: "SessionStart", Source: "startup"})
		cmd := child.Command(t.Context(), shell[0], shell[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin = w.Path("report"), hook.Env, hook.Stdin
		t.Log("running", shell[0])
		wantAll(t, w.Output(cmd), "Dates are UTC")
	}
}

func TestPortableEditorWithoutAShell(t *testing.T) {
	w := portableWorld(t)
	w.Know("init")
	_ = os.Remove(filepath.Join(w.Bin, "sh")) // on Windows it is no link, and Git's own is used if there is one
	edited := filepath.Join(w.Root, "edited.yaml")
	w.Write(edited, "goals:\n  - Ship the export\n")
	editor := `cp "` + edited + `"`
	if _, err := child.ShellPath("sh"); err != nil && runtime.GOOS == "windows" { // Git's own sh brings cp
		editor = `"` + filepath.ToSlash(filepath.Join(w.Root, "my editor.cmd")) + `"`
		w.Write(strings.Trim(editor, `"`), `@type "`+edited+"\" > %1\r\n")
	}
	w.Git("config", "core.editor", editor)
	w.Know("edit")
	wantAll(t, w.Know("show"), "Ship the export")
}

func TestPortablePathInAnotherCase(t *testing.T) {
	w := portableWorld(t)
	shouted := filepath.Join(w.Root, "BILLING")
	if _, err := os.Stat(shouted); err != nil {
		t.Skip("this file system tells the cases apart")
	}
	w.Know("init")
	w.Session("s1").Edit("Write", "report/stream.go", "package report\n")
	know := func(args ...string) string {
		cmd := w.Command("git-know", args...)
		cmd.Dir, cmd.Env = shouted, append(cmd.Env, "PWD="+shouted)
		return w.Output(cmd)
	}
	know("decide", "Rows are streamed", "--file", "REPORT/rows.GO")
	wantAll(t, know("restore"), "stream.go (write)")
	wantAll(t, w.Know("log", "--kind", "decision", "--json"), `"report/Rows.go"`)
}

func TestPortableClaudeAsABatchFile(t *testing.T) {
	if runtime.GOOS != "windows" {
		t.Skip("only Windows has batch files")
	}
	w := portableWorld(t)
	w.Know("init")
	given := filepath.Join(w.Root, "given.txt")
	w.Write(filepath.Join(w.Bin, "claude.cmd"), strings.Join([]string{
		`@echo %* > "` + given + `"`,
		`@type system-prompt.txt >> "` + given + `"`,
		`@echo {"type": "result", "structured_output": {"ok": true}}`, "",
	}, "\r\n"))
	out, _ := w.Command("git-know", "doctor", "--model").Output() // its other checks may fail
	wantAll(t, string(out), "answered in")
	text, err := os.ReadFile(given)
	w.Check(err)
	wantAll(t, string(text), `--tools ""`, `additionalProperties`, "This is a test of the connection")
}
