//go:build unix

// Command bench times whole hook processes against an empty Go program, and
// the dependency map against go list and git status, in repositories that it builds. Its argument is the git-know to run. It exits 1 if
// a target is missed.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/git-know/git-know/internal/scratch"
)

const (
	rounds     = 41
	maxMemory  = 40 // MB
	sessionCap = 25 // times the empty program, plus one git status
)

// A probe is one kind of process, and its measurements.
type probe struct {
	name       string
	limit      float64 // in empty programs; 0 for none
	plusStatus bool
	prepare    func(round int) *exec.Cmd // what it does first is not timed
	expect     string                    // in its output, to prove that it did its work

	times []time.Duration
	peak  int64 // bytes, of the largest process in its tree
}

func (p *probe) median() time.Duration { return slices.Sorted(slices.Values(p.times))[len(p.times)/2] }

func (p *probe) run(w *scratch.World, round int) {
	cmd := p.prepare(round)
	start := time.Now()
	out := w.Output(cmd)
	p.times = append(p.times, time.Since(start))
	if !strings.Contains(out, p.expect) {
		w.Check(fmt.Errorf("%s printed %q, without %q", p.name, out, p.expect))
	}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		unit := int64(1024)
		if runtime.GOOS == "darwin" {
			unit = 1
		}
		p.peak = max(p.peak, int64(usage.Maxrss)*unit) //nolint:unconvert // it is 32 bits on some platforms
	}
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: bench PATH_OF_git-know [SUITE]...")
	}
	names, met := os.Args[2:], true
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(suites))
	}
	for _, name := range names {
		if suites[name] == nil {
			log.Fatalf("there is no suite %q; choose from %v", name, slices.Sorted(maps.Keys(suites)))
		}
		met = suites[name](os.Args[1]) && met
	}
	if !met {
		os.Exit(1)
	}
}

// A suite prints its figures, and reports whether they meet their targets.
var suites = map[string]func(program string) (met bool){"hooks": measure, "map": measureMap}

func measure(program string) (met bool) {
	root, err := os.MkdirTemp("", "git-know-bench-")
	if err != nil {
		log.Fatal(err)
	}
	w := scratch.New(scratch.Program{}, root, program)
	defer func() { w.Check(os.RemoveAll(root)) }()
	w.Write(filepath.Join(root, "empty.go"), "package main\n\nfunc main() {}\n")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", filepath.Join(w.Bin, "empty"), filepath.Join(root, "empty.go"))
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	w.Output(build)
	fill(w)

	probes := probesFor(w)
	for round := range rounds {
		for _, p := range probes {
			p.run(w, round)
		}
	}
	if failures, _ := os.ReadFile(w.Path(".git/know/log")); len(failures) > 0 {
		w.Check(fmt.Errorf("hooks failed:\n%s", failures))
	}
	if n := strings.Count(w.Know("log", "--kind", "snapshot", "-n", "0"), "\n"); n < 2*rounds {
		w.Check(fmt.Errorf("only %d snapshots were taken in %d rounds", n, rounds))
	}
	return report(probes)
}

func probesFor(w *scratch.World) []*probe {
	s := w.Session("long")
	s.Start("startup")
	s.Prompt("Move the invoice handlers to the new store, and never change the public API.")
	fresh := func(round int) scratch.Session { return w.Session(fmt.Sprintf("short-%d", round)) }
	edit := func(s scratch.Session, round int) scratch.Event {
		name := sourceFile(round % dirtyFiles)
		w.Write(name, sourceText(round%dirtyFiles, fmt.Sprint(s.ID, round)))
		content := strings.Repeat("func handler() {}\n", 500)
		return scratch.Event{Name: "PostToolUse", Tool: "Edit", Input: scratch.Object("file_path", w.Path(name)), Response: scratch.Object("originalFile", content)}
	}
	// started returns a session that is under way, and has been given only the ways that any gets.
	started := func(round int, name string) scratch.Session {
		s := w.Session(fmt.Sprint(name, round))
		s.Prompt("Hello.")
		return s
	}
	beforeTests := scratch.Event{Name: "PreToolUse", Tool: "Bash", Input: scratch.Object("command", "go test ./... 2>&1 | tail -40", "description", "Run the tests")}
	return []*probe{
		{name: "empty Go program", prepare: func(int) *exec.Cmd { return w.Command("empty") }},
		{name: "git status", prepare: func(int) *exec.Cmd { return w.Command("git", "--no-optional-locks", "status", "--porcelain") }},
		{name: "UserPromptSubmit", limit: 7, prepare: func(round int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "UserPromptSubmit", Prompt: fmt.Sprintf("We should page handler %d by key, not by offset.", round)})
		}},
		{name: "  with a way to give", limit: 7, expect: "[way ", prepare: func(round int) *exec.Cmd {
			return started(round, "prompt").HookCommand(scratch.Event{Name: "UserPromptSubmit", Prompt: "Add unit tests for the export."})
		}},
		{name: "PreToolUse, Edit", limit: 5, prepare: func(round int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "PreToolUse", Tool: "Edit", Input: edit(s, round).Input})
		}},
		{name: "PreToolUse, Bash", limit: 5, prepare: func(int) *exec.Cmd { return s.HookCommand(beforeTests) }},
		{name: "  with a way to give", limit: 5, expect: "[way ", prepare: func(round int) *exec.Cmd { return started(round, "call").HookCommand(beforeTests) }},
		{name: "PostToolUse, Read", limit: 4, prepare: func(round int) *exec.Cmd {
			read := edit(s, round)
			read.Tool = "Read"
			return s.HookCommand(read)
		}},
		{name: "PostToolUse, Edit", limit: 4, prepare: func(round int) *exec.Cmd { return s.HookCommand(edit(s, round)) }},
		{name: "PostToolUse, Bash", limit: 4, prepare: func(int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "PostToolUse", Tool: "Bash", Input: scratch.Object("command", "go test ./... 2>&1 | tail -40"),
				Response: scratch.Object("stdout", strings.Repeat("ok  \texample.com/billing/pkg\t0.012s\n", 40))})
		}},
		{name: "PreCompact", limit: sessionCap, plusStatus: true, prepare: func(round int) *exec.Cmd {
			appendTranscript(s, round)
			return s.HookCommand(scratch.Event{Name: "PreCompact"})
		}},
		{name: "SessionStart, compact", limit: sessionCap, plusStatus: true, expect: "not touched yet", prepare: func(int) *exec.Cmd {
			return s.HookCommand(scratch.Event{Name: "SessionStart", Source: "compact"})
		}},
		{name: "SessionStart, startup", limit: sessionCap, plusStatus: true, expect: "LAST SESSION", prepare: func(round int) *exec.Cmd {
			return fresh(round).HookCommand(scratch.Event{Name: "SessionStart", Source: "startup"})
		}},
		{name: "SessionEnd", limit: sessionCap, plusStatus: true, prepare: func(round int) *exec.Cmd {
			w.Know("worker") // or SessionEnd would start one, which would disturb the next round
			fresh(round).Prompt("Rename the handler.")
			fresh(round).Hook(edit(fresh(round), round))
			return fresh(round).HookCommand(scratch.Event{Name: "SessionEnd"})
		}},
	}
}

func report(probes []*probe) (met bool) {
	empty, status := probes[0].median(), probes[1].median()
	fmt.Printf("%d files (%d dirty), %d commits, %d records, %d ways; %d interleaved rounds; %s/%s, %d cores\n\n",
		files, dirtyFiles, commits, records, wayCount, rounds, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Printf("%-24s %10s %8s %6s %8s\n", "", "median", "ratio", "limit", "peak")
	met = true
	for _, p := range probes {
		counted, note := p.median(), ""
		if p.plusStatus {
			counted, note = counted-status, "  after one git status"
		}
		ratio, megabytes := float64(counted)/float64(empty), float64(p.peak)/1e6
		if p.limit == 0 {
			fmt.Printf("%-24s %7.1f ms %8.1f\n", p.name, p.median().Seconds()*1000, ratio)
			continue
		}
		if ratio > p.limit || megabytes >= maxMemory {
			met, note = false, note+"  MISSED"
		}
		fmt.Printf("%-24s %7.1f ms %8.1f %6.0f %5.0f MB%s\n", p.name, p.median().Seconds()*1000, ratio, p.limit, megabytes, note)
	}
	return met
}
