//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// measureHooks times the hooks and the everyday commands, at both sizes.
func measureHooks(program string) (met bool) {
	trials := newTrials(program, usual, large)
	defer trials.remove()
	trials.run(rounds)
	for _, t := range trials {
		if n := strings.Count(t.Know("log", "--kind", "snapshot", "-n", "0"), "\n"); n < 2*rounds {
			t.Check(fmt.Errorf("only %d snapshots were taken in %d rounds", n, rounds))
		}
	}
	met = trials.report(rounds)
	fmt.Println()
	for _, t := range trials {
		met = rebuild(t.World, t.size) && met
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
	fmt.Printf("%d records and %d sessions, cache deleted: SessionStart answers in %.2f s%s; a rebuild takes %.1f s\n",
		size.records, size.sessions, answered.Seconds(), missed(met), time.Since(start).Seconds())
	return met
}

func missed(met bool) string {
	if met {
		return ""
	}
	return "  MISSED"
}

// sentence is a question with words of the sessions, from one of the commonest to a rare one.
func sentence() string {
	return fmt.Sprintf("why did the %s %s fail when we changed the %s in %s and %s?", wordOf(2), wordOf(15), wordOf(60), wordOf(250), wordOf(1000))
}

func pagingRequest(round int) string {
	return fmt.Sprintf("We should page handler %d by key, not by offset.", round)
}

const sessionUnderWay = "long"

func beginSession(w *scratch.World, size size) {
	s := w.Session(sessionUnderWay)
	s.Start("startup")
	s.Prompt("Move the invoice handlers to the new store, and never change the public API.")
	// The session has been compacted before, so what it had written by then has been read.
	appendTranscript(s, rounds, size.transcript-transcriptBytes)
	w.Know("snapshot")
	playCalls(s, size.calls)
}

func probesFor(w *scratch.World) []*probe {
	s := w.Session(sessionUnderWay)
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
	beforeTests := scratch.Event{Name: "PreToolUse", Tool: "Bash", Input: scratch.Object("command", testCommand, "description", "Run the tests")}
	know := func(args ...string) func(int) *exec.Cmd {
		return func(int) *exec.Cmd { return w.Command("git-know", args...) }
	}
	status := &probe{name: "git status", prepare: func(int) *exec.Cmd { return w.Command("git", "--no-optional-locks", "status", "--porcelain") }}
	blame := &probe{name: "git blame", prepare: func(int) *exec.Cmd { return w.Command("git", "blame", "-L8,8", explained) }}
	return []*probe{
		{name: "empty Go program", prepare: func(int) *exec.Cmd { return w.Command("empty") }},
		status, blame,
		{name: "UserPromptSubmit", limit: 7, memory: 30, prepare: func(round int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "UserPromptSubmit", Prompt: pagingRequest(round)})
		}},
		{name: "  with a way to give", limit: 7, memory: 30, expect: "[way ", prepare: func(round int) *exec.Cmd {
			return started(round, "prompt").HookCommand(scratch.Event{Name: "UserPromptSubmit", Prompt: "Add unit tests for the export."})
		}},
		{name: "PreToolUse, Edit", limit: 5, memory: 25, prepare: func(round int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "PreToolUse", Tool: "Edit", Input: edit(s, round).Input})
		}},
		{name: "PreToolUse, Bash", limit: 5, memory: 25, prepare: func(int) *exec.Cmd { return s.HookCommand(beforeTests) }},
		{name: "  with a way to give", limit: 6, memory: 25, expect: "[way ", prepare: func(round int) *exec.Cmd { return started(round, "call").HookCommand(beforeTests) }},
		{name: "PostToolUse, Read", limit: 4, memory: 25, prepare: func(round int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "PostToolUse", Tool: "Read", Input: scratch.Object("file_path", w.Path(fmt.Sprint("docs/page", round, ".md")))})
		}},
		{name: "  with a record to give", limit: 6, memory: 25, expect: "git know has this", prepare: func(round int) *exec.Cmd {
			return started(round, "read").HookCommand(scratch.Event{Name: "PostToolUse", Tool: "Read", Input: scratch.Object("file_path", w.Path(explained))})
		}},
		{name: "PostToolUse, Edit", limit: 4, memory: 25, prepare: func(round int) *exec.Cmd {
			for s.Hook(edit(s, round)) != "" { // until it has been given the file's records
			}
			return s.HookCommand(edit(s, round))
		}},
		{name: "PostToolUse, Bash", limit: 4, memory: 25, prepare: func(int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "PostToolUse", Tool: "Bash", Input: scratch.Object("command", testCommand),
				Response: scratch.Object("stdout", testOutput)})
		}},
		{name: "Stop", limit: 4, memory: 25, prepare: func(round int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "Stop", LastMessage: fmt.Sprintf("Handler %d now pages by key, and its tests pass.", round)})
		}},
		// It stores the turn that the hooks above have spooled, so the searches below find nothing new to store.
		{name: "search, after a turn", memory: 40, expect: "now pages by key", prepare: know("search", "pages", "tests", "pass")},
		{name: "search", limit: 10, memory: 40, expect: "Refunds are booked", prepare: know("search", "refunds", "booked")},
		{name: "  by a sentence", limit: 10, memory: 40, expect: "session ", prepare: know("search", sentence())},
		{name: "  for common words", memory: 40, expect: "invoice", prepare: know("search", "invoice", "store")},
		{name: "  --author", limit: 10, memory: 40, expect: "session ", prepare: know("search", sentence(), "--author", "dev@")},
		{name: "sessions", limit: 10, memory: 40, expect: "older ones", prepare: know("sessions")},
		{name: "  --branch", limit: 10, memory: 40, expect: "on work-3", prepare: know("sessions", "--branch", "work-3")},
		{name: "  --file", limit: 10, memory: 40, expect: "Resume:", prepare: know("sessions", "--file", "area7/pkg7")},
		{name: "why PATH:LINE", limit: 15, plus: blame, memory: 40, expect: "Behind", prepare: know("why", explained+":8")},
		{name: "decide", limit: 20, memory: 40, expect: "Recorded", prepare: func(round int) *exec.Cmd {
			return w.Command("git-know", "decide", fmt.Sprint("The ledger handler ", round, " keeps its own cursor"), "-r", "pages must be stable", "--file", sourceFile(500+round))
		}},
		{name: "restore", limit: 20, plus: status, memory: 40, expect: "DECISIONS", prepare: know("restore")},
		{name: "PreCompact", limit: 20, plus: status, memory: 40, expect: "<know>", prepare: func(round int) *exec.Cmd {
			appendTranscript(s, round, transcriptBytes)
			return s.HookCommand(scratch.Event{Name: "PreCompact"})
		}},
		{name: "SessionStart, compact", limit: 20, plus: status, memory: 40, expect: "FILES TOUCHED", prepare: func(int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "SessionStart", Source: "compact"})
		}},
		{name: "SessionStart, startup", limit: 10, plus: status, memory: 40, expect: "LAST SESSION", prepare: func(round int) *exec.Cmd {
			return fresh(round).HookCommand(scratch.Event{Name: "SessionStart", Source: "startup"})
		}},
		{name: "SessionEnd", limit: 25, plus: status, memory: 40, prepare: func(round int) *exec.Cmd {
			fresh(round).Prompt("Rename the handler.")
			fresh(round).Hook(edit(fresh(round), round))
			return fresh(round).HookCommand(scratch.Event{Name: "SessionEnd"})
		}},
	}
}
