//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

const maxGrowth = 2 // from the usual size to the large one

// measureHooks times the hooks and the everyday commands, at both sizes.
func measureHooks(program string) (met bool) {
	var worlds []*scratch.World
	var probes [][]*probe
	for _, size := range []size{usual, large} {
		w, remove := newWorld(program)
		defer remove()
		w.Write(filepath.Join(w.Root, "empty.go"), "package main\n\nfunc main() {}\n")
		build := exec.Command("go", "build", "-ldflags=-s -w", "-o", filepath.Join(w.Bin, "empty"), filepath.Join(w.Root, "empty.go"))
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		w.Output(build)
		fill(w, size)
		worlds, probes = append(worlds, w), append(probes, probesFor(w, size))
	}
	for round := range rounds {
		for i, w := range worlds {
			for _, p := range probes[i] {
				p.run(w, round)
			}
			w.Settle()
			// A search looks at each running session, and a user has only a few.
			leftovers, _ := filepath.Glob(w.Path(".git/know/sessions/aside-*")) // the pattern is valid
			for _, file := range leftovers {
				w.Check(os.Remove(file))
			}
		}
	}
	for _, w := range worlds {
		if failures, _ := os.ReadFile(w.Path(".git/know/log")); len(failures) > 0 {
			w.Check(fmt.Errorf("hooks failed:\n%s", failures))
		}
		if n := strings.Count(w.Know("log", "--kind", "snapshot", "-n", "0"), "\n"); n < 2*rounds {
			w.Check(fmt.Errorf("only %d snapshots were taken in %d rounds", n, rounds))
		}
	}
	met = report(probes[0], probes[1])
	fmt.Println()
	for i, size := range []size{usual, large} {
		met = rebuild(worlds[i], size) && met
	}
	return met
}

// rebuild deletes the cache, and times a session's start and the worker that it leaves the rest to.
func rebuild(w *scratch.World, size size) (met bool) {
	const deadline = 6 * time.Second
	w.Check(os.RemoveAll(w.Path(".git/know/cache")))
	start := time.Now()
	briefing := w.Session("cold").Start("startup")
	answered := time.Since(start)
	w.Settle()
	w.Check(os.RemoveAll(w.Path(".git/know/cache")))
	start = time.Now()
	w.Know("log", "-n", "1")
	met = answered < deadline && strings.Contains(briefing, "PROJECT")
	fmt.Printf("%d records, cache deleted: SessionStart answers in %.2f s%s; a rebuild takes %.0f µs a record\n",
		size.records, answered.Seconds(), missed(met), time.Since(start).Seconds()*1e6/float64(size.records))
	return met
}

func missed(met bool) string {
	if met {
		return ""
	}
	return "  MISSED"
}

func probesFor(w *scratch.World, size size) []*probe {
	s := w.Session("long")
	s.Start("startup")
	s.Prompt("Move the invoice handlers to the new store, and never change the public API.")
	// The session has been compacted before, so what it had written by then has been read.
	appendTranscript(s, rounds, size.transcript-transcriptBytes)
	w.Know("snapshot")
	fresh := func(round int) scratch.Session { return w.Session(fmt.Sprintf("short-%d", round)) }
	edit := func(s scratch.Session, round int) scratch.Event {
		name := sourceFile(round % dirtyFiles)
		w.Write(name, sourceText(round%dirtyFiles, fmt.Sprint(s.ID, round)))
		content := strings.Repeat("func handler() {}\n", 500)
		return scratch.Event{Name: "PostToolUse", Tool: "Edit", Input: scratch.Object("file_path", w.Path(name)), Response: scratch.Object("originalFile", content)}
	}
	// started returns a session that is under way, and has been given only the ways that any gets.
	started := func(round int, name string) scratch.Session {
		s := w.Session(fmt.Sprint("aside-", name, round))
		s.Prompt("Hello.")
		return s
	}
	beforeTests := scratch.Event{Name: "PreToolUse", Tool: "Bash", Input: scratch.Object("command", "go test ./... 2>&1 | tail -40", "description", "Run the tests")}
	know := func(args ...string) func(int) *exec.Cmd {
		return func(int) *exec.Cmd { return w.Command("git-know", args...) }
	}
	status := &probe{name: "git status", prepare: func(int) *exec.Cmd { return w.Command("git", "--no-optional-locks", "status", "--porcelain") }}
	blame := &probe{name: "git blame", prepare: func(int) *exec.Cmd { return w.Command("git", "blame", "-L8,8", explained) }}
	return []*probe{
		{name: "empty Go program", prepare: func(int) *exec.Cmd { return w.Command("empty") }},
		status, blame,
		{name: "UserPromptSubmit", limit: 7, memory: 30, prepare: func(round int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "UserPromptSubmit", Prompt: fmt.Sprintf("We should page handler %d by key, not by offset.", round)})
		}},
		{name: "  with a way to give", limit: 7, memory: 30, expect: "[way ", prepare: func(round int) *exec.Cmd {
			return started(round, "prompt").HookCommand(scratch.Event{Name: "UserPromptSubmit", Prompt: "Add unit tests for the export."})
		}},
		{name: "PreToolUse, Edit", limit: 5, memory: 25, prepare: func(round int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "PreToolUse", Tool: "Edit", Input: edit(s, round).Input})
		}},
		{name: "PreToolUse, Bash", limit: 5, memory: 25, prepare: func(int) *exec.Cmd { return s.HookCommand(beforeTests) }},
		{name: "  with a way to give", limit: 5, memory: 25, expect: "[way ", prepare: func(round int) *exec.Cmd { return started(round, "call").HookCommand(beforeTests) }},
		{name: "PostToolUse, Read", limit: 4, memory: 25, prepare: func(round int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "PostToolUse", Tool: "Read", Input: scratch.Object("file_path", w.Path(fmt.Sprint("docs/page", round, ".md")))})
		}},
		{name: "  with a record to give", memory: 25, expect: "git know has this", prepare: func(round int) *exec.Cmd {
			return started(round, "read").HookCommand(scratch.Event{Name: "PostToolUse", Tool: "Read", Input: scratch.Object("file_path", w.Path(explained))})
		}},
		{name: "PostToolUse, Edit", limit: 4, memory: 25, prepare: func(round int) *exec.Cmd {
			for s.Hook(edit(s, round)) != "" { // until it has been given the file's records
			}
			return s.HookCommand(edit(s, round))
		}},
		{name: "PostToolUse, Bash", limit: 4, memory: 25, prepare: func(int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "PostToolUse", Tool: "Bash", Input: scratch.Object("command", "go test ./... 2>&1 | tail -40"),
				Response: scratch.Object("stdout", strings.Repeat("ok  \texample.com/billing/pkg\t0.012s\n", 40))})
		}},
		{name: "Stop", limit: 4, memory: 25, prepare: func(round int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "Stop", LastMessage: fmt.Sprintf("Handler %d now pages by key, and its tests pass.", round)})
		}},
		// It stores the turn that the hooks above have spooled, so the searches below find nothing new to store.
		{name: "search, after a turn", memory: 40, expect: "now pages by key", prepare: know("search", "pages", "tests", "pass")},
		{name: "search", limit: 15, memory: 40, expect: "Refunds are booked", prepare: know("search", "refunds", "booked")},
		{name: "  for common words", memory: 40, expect: "invoice", prepare: know("search", "invoice", "store")},
		{name: "why PATH:LINE", limit: 15, plus: blame, memory: 40, expect: "Behind", prepare: know("why", explained+":8")},
		{name: "decide", limit: 20, memory: 40, expect: "Recorded", prepare: func(round int) *exec.Cmd {
			return w.Command("git-know", "decide", fmt.Sprint("The ledger handler ", round, " keeps its own cursor"), "-r", "pages must be stable", "--file", sourceFile(500+round))
		}},
		{name: "restore", limit: 25, plus: status, memory: 40, expect: "DECISIONS", prepare: know("restore")},
		{name: "PreCompact", limit: 25, plus: status, memory: 40, prepare: func(round int) *exec.Cmd {
			appendTranscript(s, round, transcriptBytes)
			return s.HookCommand(scratch.Event{Name: "PreCompact"})
		}},
		{name: "SessionStart, compact", limit: 25, plus: status, memory: 40, expect: "not touched yet", prepare: func(int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "SessionStart", Source: "compact"})
		}},
		{name: "SessionStart, startup", limit: 25, plus: status, memory: 40, expect: "LAST SESSION", prepare: func(round int) *exec.Cmd {
			return fresh(round).HookCommand(scratch.Event{Name: "SessionStart", Source: "startup"})
		}},
		{name: "SessionEnd", limit: 25, plus: status, memory: 40, prepare: func(round int) *exec.Cmd {
			fresh(round).Prompt("Rename the handler.")
			fresh(round).Hook(edit(fresh(round), round))
			return fresh(round).HookCommand(scratch.Event{Name: "SessionEnd"})
		}},
	}
}

func report(probes, largeProbes []*probe) (met bool) {
	fmt.Printf("%d files (%d dirty), %d commits, %d ways; %d interleaved rounds; %s/%s, %d cores\n\n",
		files, dirtyFiles, commits, wayCount, rounds, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Printf("%-24s %10s %6s %5s %6s | %10s %6s %6s\n", "", "usual", "ratio", "limit", "peak", "large", "growth", "peak")
	met = true
	for i, p := range probes {
		big, counted, limit, note := largeProbes[i], p.median(), "", ""
		if p.plus != nil {
			counted, note = counted-p.plus.median(), "  after one "+p.plus.name
		}
		ratio, growth := float64(counted)/float64(probes[0].median()), float64(big.median())/float64(p.median())
		ok := p.memory == 0 || float64(max(p.peak, big.peak))/1e6 <= p.memory
		if p.limit > 0 {
			ok, limit = ok && ratio <= p.limit && growth <= maxGrowth, fmt.Sprint(p.limit)
		}
		met = met && ok
		fmt.Printf("%-24s %7.1f ms %6.1f %5s %3d MB | %7.1f ms %6.2f %3d MB%s%s\n", p.name, p.median().Seconds()*1000, ratio, limit, p.peak/1e6,
			big.median().Seconds()*1000, growth, big.peak/1e6, note, missed(ok))
	}
	return met
}
