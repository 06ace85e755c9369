//go:build faults && unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func texts(w *scratch.World, kinds string) map[string]bool {
	var records []recordJSON
	w.Check(json.Unmarshal([]byte(w.Know("log", "--all", "--json", "--kind", kinds)), &records))
	all := map[string]bool{}
	for _, r := range records {
		all[r.Text] = true
	}
	return all
}

// checkStores fails unless both stores are sound, and have the acknowledged records with and without the cache.
func checkStores(t *testing.T, w *scratch.World, acknowledged []string) {
	t.Helper()
	w.Settle()
	w.Git("fsck", "--no-dangling")
	w.Git("--git-dir", ".git/know/private.git", "fsck", "--no-dangling")
	for _, cache := range []string{"kept", "deleted"} {
		stored := texts(w, "decision,snapshot")
		for _, text := range acknowledged {
			if !stored[text] {
				t.Errorf("with the cache %s, %q is lost", cache, text)
			}
		}
		w.Check(os.RemoveAll(w.Path(".git/know/cache")))
	}
}

// writeInParallel has 16 processes write 50 records each, while each of the others runs in a loop.
func writeInParallel(t *testing.T, w *scratch.World, others ...func(round int)) {
	var writers, loops sync.WaitGroup
	done := make(chan struct{})
	for _, other := range others {
		loops.Go(func() {
			for round := 0; ; round++ {
				select {
				case <-done:
					return
				default:
					other(round)
				}
			}
		})
	}
	var written []string
	for writer := range 16 {
		for n := range 50 {
			written = append(written, fmt.Sprint("Writer ", writer, " record ", n))
		}
		own := written[len(written)-50:]
		writers.Go(func() {
			for _, text := range own {
				if out, err := w.Command("git-know", "decide", text).CombinedOutput(); err != nil {
					t.Errorf("%s: %v\n%s", text, err, out)
				}
			}
		})
	}
	writers.Wait()
	close(done)
	loops.Wait()
	checkStores(t, w, written)
}

func TestFaultWritersBesideGC(t *testing.T) {
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	// The two get in each other's way, and may fail.
	writeInParallel(t, w,
		func(int) { _ = w.Command("git", "gc", "--quiet", "--prune=now").Run() },
		func(int) { _ = w.Command("git", "pack-refs", "--all").Run() })
	if n := strings.Count(w.Git("notes", "--ref=know", "show"), "\n"); n != 800 {
		t.Errorf("the note has %d lines, want 800", n)
	}
}

func TestFaultTheUsersGitNeverFails(t *testing.T) {
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("claude", "install")
	s := w.Session("one")
	run := func(cmd *exec.Cmd) {
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v: %v\n%s", cmd.Args, err, out)
		}
	}
	writeInParallel(t, w, func(round int) {
		name := fmt.Sprint("file", round%20, ".go")
		if err := os.WriteFile(w.Path(name), []byte(source(fmt.Sprint("round", round), 3)), 0o644); err != nil {
			t.Error(err)
		}
		run(w.Command("git", "add", name))
		run(w.Command("git", "commit", "-q", "-m", fmt.Sprint("Round ", round)))
		time.Sleep(200 * time.Millisecond)
	}, func(round int) {
		for _, e := range []scratch.Event{
			{Name: "UserPromptSubmit", Prompt: "Go on."},
			{Name: "PostToolUse", Tool: "Edit", Input: scratch.Object("file_path", w.Path(fmt.Sprint("file", round%20, ".go")))},
			{Name: "PreCompact"}, {Name: "SessionStart", Source: "compact"},
		} {
			run(s.HookCommand(e))
		}
	})
}

// A victim is a kind of command to kill. Prepare returns it, and the record that it acknowledges by succeeding.
type victim struct {
	prepare func(round int) (cmd *exec.Cmd, record string)
	after   func(round int) // must work with no repair
}

// kill runs the victim until it has been killed 40 times, and returns the records of the runs that succeeded.
func (v victim) kill(t *testing.T, name string, random *rand.Rand) (acknowledged []string) {
	// The first run is timed, so that the kills fall all through a run on any machine.
	killed, span := 0, time.Minute
	for round := 0; killed < 40 && round < 400; round++ {
		cmd, record := v.prepare(round)
		var stderr bytes.Buffer
		cmd.Stderr, cmd.SysProcAttr = &stderr, &syscall.SysProcAttr{Setpgid: true}
		start := time.Now()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		target, delay := cmd.Process.Pid, span
		if round%2 == 1 { // git dies with it
			target = -target
		}
		if round > 0 {
			delay = time.Duration(random.Int64N(int64(span)))
		}
		timer := time.AfterFunc(delay, func() { _ = syscall.Kill(target, syscall.SIGKILL) })
		err := cmd.Wait()
		switch timer.Stop(); {
		case err == nil:
			if span = time.Since(start); record != "" {
				acknowledged = append(acknowledged, record)
			}
		case cmd.ProcessState.Exited():
			t.Fatalf("%s, round %d: %v\n%s", name, round, err, &stderr)
		default:
			killed++
		}
		v.after(round)
	}
	if killed < 40 {
		t.Errorf("%s was killed only %d times", name, killed)
	}
	return acknowledged
}

func TestFaultKill(t *testing.T) {
	team := newTeam(t)
	w, random := team.World, rand.New(rand.NewPCG(1, 2))
	w.Know("claude", "install")
	mate := team.clone("mate")
	mate.Know("init")
	model := w.Model()
	defer model.Close()
	settings := w.Path(".claude/settings.local.json")
	var acknowledged []string
	for name, v := range map[string]victim{
		"write": {func(round int) (*exec.Cmd, string) {
			text := fmt.Sprint("Decision ", round)
			return w.Command("git-know", "decide", text, fmt.Sprint("--private=", round%3 == 0)), text
		}, func(round int) { w.Know("learn", fmt.Sprint("After decision ", round)) }},

		"snapshot": {func(round int) (*exec.Cmd, string) {
			s, note := w.Session("one"), fmt.Sprint("Snapshot ", round)
			s.Prompt(fmt.Sprint("Always keep promise", round))
			s.Edit("Write", "csv.go", source(fmt.Sprint("csv", round), 3))
			return w.Command("git-know", "snapshot", "-m", note), note
		}, func(round int) {
			if found := w.Know("log", "--kind", "message", "-n", "0"); strings.Count(found, fmt.Sprint("promise", round, " (")) != 1 {
				t.Errorf("want the user's message once, got:\n%s", found)
			}
		}},

		"merge": {func(round int) (*exec.Cmd, string) {
			acknowledged = append(acknowledged, fmt.Sprint("Fetched ", round))
			mate.Know("decide", fmt.Sprint("Fetched ", round))
			mate.Know("push")
			w.Git("fetch", "-q")
			return w.Command("git-know", "show"), ""
		}, func(int) { w.Know("show") }},

		"compile": {func(round int) (*exec.Cmd, string) {
			w.Know("decide", fmt.Sprint("To compile ", round))
			model.Say(compiled(round), compiled(round))
			return w.Command("git-know", "compile"), ""
		}, func(round int) {
			model.Say(compiled(round))
			if w.Know("compile"); strings.Contains(w.Know("compile", "--dry-run"), "To compile") {
				t.Errorf("round %d left a decision uncompiled", round)
			}
		}},

		"install": {func(int) (*exec.Cmd, string) {
			w.Know("claude", "uninstall")
			w.Write(settings, "{\n  \"model\": \"mine\"\n}\n")
			return w.Command("git-know", "claude", "install"), ""
		}, func(int) {
			w.Know("claude", "install")
			w.Know("claude", "uninstall")
			if got, _ := os.ReadFile(settings); string(got) != "{\n  \"model\": \"mine\"\n}\n" {
				t.Errorf("the settings were not restored:\n%s", got)
			}
		}},
	} {
		completed := v.kill(t, name, random)
		acknowledged = append(acknowledged, completed...)
	}
	checkStores(t, w, acknowledged)
}

func TestFaultCorruptCache(t *testing.T) {
	w, random := scratch.New(t, t.TempDir(), program(t)), rand.New(rand.NewPCG(3, 4))
	w.Know("claude", "install")
	commit(w, "Add a ledger", "ledger.go", source("ledger", 3))
	written := []string{"Amounts stay in cents"}
	w.Know("decide", written[0], "--file", "ledger.go")
	s := w.Session("one")
	for round, damage := range []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func(data []byte) []byte { return data[:len(data)/2] },
		func(data []byte) []byte { return bytes.Repeat([]byte("rubbish "), len(data)/8+1) },
		func(data []byte) []byte {
			return append(data[:min(len(data), 4096)], make([]byte, max(0, len(data)-4096))...)
		},
		func(data []byte) []byte {
			for i := len(data) / 3; i < len(data); i++ {
				data[i] = byte(random.IntN(256))
			}
			return data
		},
	} {
		for _, next := range []func() string{
			func() string { return w.Know("search", "cents") },
			func() string {
				briefing := s.Start("compact")
				if !strings.Contains(briefing, "1 file uncommitted") { // which comes from a cached copy of git's index
					t.Errorf("after damage %d:\n%s", round, briefing)
				}
				return briefing
			},
			func() string { return w.Know("why", "ledger.go") + w.Know("map") },
			func() string {
				written = append(written, fmt.Sprint("After damage ", round))
				return w.Know("decide", written[len(written)-1]) + w.Know("log")
			},
		} {
			s.Edit("Edit", "ledger.go", source("ledger", 4+round))
			w.Know("map")
			w.Settle()
			w.Check(filepath.WalkDir(w.Path(".git/know/cache"), func(file string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				data, err := os.ReadFile(file)
				w.Check(err)
				return os.WriteFile(file, damage(data), 0o600)
			}))
			if out := next(); !strings.Contains(out, "Amounts stay in cents") {
				t.Errorf("after damage %d:\n%s", round, out)
			}
		}
	}
	checkStores(t, w, written)
}

// TestFaultFullDisk runs itself again with a small file system of its own.
func TestFaultFullDisk(t *testing.T) {
	disk := os.Getenv("SMALL_DISK")
	if disk == "" {
		enter := []string{"--user", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=6m none "$SMALL_DISK" && exec "$@"`, "sh"}
		env := append(os.Environ(), "SMALL_DISK="+t.TempDir())
		probe, again := exec.Command("unshare", append(enter, "true")...), exec.Command("unshare", append(enter, os.Args[0], "-test.run=^TestFaultFullDisk$")...)
		if probe.Env, again.Env = env, env; probe.Run() != nil {
			t.Skip("this needs unshare, and the right to mount a tmpfs in it")
		}
		if out, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	w := scratch.New(t, disk, program(t))
	w.Know("claude", "install")
	s := w.Session("one")
	s.Start("startup")
	written, refused := []string{"Before the disk filled"}, 0
	w.Know("decide", written[0])
	// Each round leaves a little more room, so the write fails at a later step.
	for room := int64(0); room < 400<<10; room += 8 << 10 {
		filler, err := os.Create(filepath.Join(disk, "filler"))
		w.Check(err)
		size, _ := filler.Write(make([]byte, 6<<20)) // until it is full
		w.Check(filler.Truncate(max(0, int64(size)-room)))
		w.Check(filler.Close())
		text := fmt.Sprint("With room for ", room)
		if out, err := w.Command("git-know", "decide", text).CombinedOutput(); err == nil {
			written = append(written, text)
		} else if refused++; !strings.Contains(string(out), "space") && !strings.Contains(string(out), "full") {
			t.Errorf("the error does not name the cause:\n%s", out)
		}
		s.Prompt("Go on.")
		if briefing := s.Compact("Nothing."); !strings.Contains(briefing, "DECISIONS") {
			t.Errorf("with %d bytes free, the briefing is:\n%s", room, briefing)
		}
		w.Check(os.Remove(filler.Name()))
		w.Know("worker")
		w.Know("learn", fmt.Sprint("Room again after ", room))
		w.Git("gc", "--quiet", "--prune=now")
	}
	if refused == 0 || len(written) == 1 {
		t.Errorf("%d writes failed and %d succeeded; want some of each", refused, len(written)-1)
	}
	checkStores(t, w, written)
}

// compiled is a model's answer to a compile.
func compiled(round int) string {
	return fmt.Sprintf(`{"articles": [{"path": "concepts/round-%d", "title": "Round %[1]d", "summary": "What was decided.", "intro": "A decision was made.",
		"sections": [{"heading": "Details", "text": "It stands."}], "related": [], "sources": []}]}`, round)
}
