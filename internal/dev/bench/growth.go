//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

const growthRounds = 15

func init() {
	suites["branches"] = measureBranches
	suites["growth"] = measureGrowth
	suites["million"] = measureMillion
}

// measureGrowth compares the usual repository with two that have each grown in one way.
func measureGrowth(program string) (met bool) {
	sessions, calls := usual, usual
	sessions.name, sessions.sessions = "4,000 sessions", 4000
	calls.name, calls.calls = "20,000 calls", 20_000
	trials := newTrials(program, usual, sessions, calls)
	defer trials.remove()
	trials.run(growthRounds)
	return trials.report(growthRounds)
}

// measureBranches compares it with one of many branches. In both, each call comes just after a commit,
// and so must run git to follow the code. The usual limits are not for such a call, and only the growth counts.
func measureBranches(program string) (met bool) {
	branches := usual
	branches.name, branches.branches, branches.trees = "500 branches", 500, 50
	trials := newTrials(program, usual, branches)
	defer trials.remove()
	for _, t := range trials {
		for _, p := range t.probes {
			if p.limit > 0 {
				p.after = t.commit
			}
		}
	}
	trials.run(growthRounds)
	fmt.Print("\nEach call with a limit comes just after a commit.\n")
	return trials.report(growthRounds)
}

// measureMillion only reports, since no limit is set at this size.
func measureMillion(program string) (met bool) {
	million := usual
	million.name, million.moreRecords = "1,000,000 records", 1_000_000-usual.records
	trials := newTrials(program, usual, million)
	defer trials.remove()
	trials.run(growthRounds)
	trials.report(growthRounds)
	return true
}

// commit commits one file, as a user does in the shell, where no hook hears of it.
func (t *trial) commit() {
	const file = "CHANGES.md"
	t.Write(file, time.Now().String())
	t.Git("add", file)
	t.Git("commit", "-q", "-m", "Note a change", file)
}

// fillBranches adds branches that each have a commit and a decision of their own, and work trees on some of them.
func fillBranches(w *scratch.World, size size) {
	const fromOneCommit = 20
	name := func(n int) string { return fmt.Sprint("dev/feature-", n) }
	script := filepath.Join(w.Root, "branches")
	stream(w, script, os.O_TRUNC, func(out *bufio.Writer) {
		for n := range size.branches {
			fmt.Fprintf(out, "commit refs/heads/%s\ncommitter Dev <dev@example.com> %d +0000\ndata <<END\nFeature %d\nEND\n", name(n), time.Now().Unix(), n)
			fmt.Fprintf(out, "from refs/heads/main~%d\nM 100644 inline %s\ndata <<END\n%s\nEND\n", n/fromOneCommit, sourceFile(6000+n), sourceText(6000+n, name(n)))
		}
	})
	w.Output(w.Command("sh", "-c", `git fast-import --quiet < "$0"`, script))

	var decisions bytes.Buffer
	for line := range strings.Lines(w.Git("for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads/dev/")) {
		branch, head, _ := strings.Cut(strings.TrimSpace(line), " ")
		w.Check(json.NewEncoder(&decisions).Encode(object{"kind": "decision", "text": "The " + branch + " keeps a table of its own",
			"branch": branch, "head": head, "ahead": true, "imported": false}))
	}
	runHelper(w, "store-records", &decisions)
	// The work trees have no files, which only a command that runs in one of them would read.
	for n := range size.trees {
		w.Git("worktree", "add", "-q", "--no-checkout", filepath.Join(w.Root, "trees", fmt.Sprint(n)), name(n))
	}
	w.Know("worker")
}

// playCalls makes a session long. It is compacted after every 1,000 calls of the first half, and then never again.
func playCalls(s scratch.Session, count int) {
	const window, atOnce = 1000, 250
	a := newAuthor(5)
	for done := atOnce; done <= count; done += atOnce {
		playRequests(s, a, atOnce/callsPerRequest)
		s.Settle()
		if done%window == 0 && done <= count/2 {
			s.Compact("The work goes on.")
		}
	}
}

// playRequests gives the hooks some requests, with their calls and all that the agent says.
func playRequests(s scratch.Session, a author, count int) {
	var events bytes.Buffer
	add := func(e scratch.Event) {
		_, err := io.Copy(&events, s.HookCommand(e).Stdin)
		s.Check(err)
		events.WriteString("\n")
	}
	for range count {
		add(scratch.Event{Name: "UserPromptSubmit", Prompt: a.request()})
		for range callsPerRequest {
			c := a.call(s.World)
			add(scratch.Event{Name: "PostToolUse", Tool: c.tool, Input: c.input, Response: scratch.Object("stdout", c.output)})
		}
		add(scratch.Event{Name: "Stop", LastMessage: a.prose(answersPerRequest * answerWords)})
	}
	runHelper(s.World, "play-events", &events)
}

// storeImported adds records like those of an import, which takes no more than 128 MB.
func storeImported(w *scratch.World, first, count int) {
	const atOnce = 50_000
	lines := filepath.Join(w.Root, "records.jsonl")
	for done := 0; done < count; done += atOnce {
		stream(w, lines, os.O_TRUNC, func(out *bufio.Writer) { writeRecords(out, first+done, min(atOnce, count-done)) })
		file, err := os.Open(lines)
		w.Check(err)
		runHelper(w, "store-records", file)
		w.Check(file.Close())
	}
}
