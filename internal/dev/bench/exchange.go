//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/git-know/git-know/internal/dev/scratch"
)

const (
	exchanged      = 100
	exchangeRounds = 9
)

// These limit the large store's time over the small one's. A push is bound by git's receiving end, which walks the whole tree.
var exchangeLimits = map[string]float64{"push": 3, "merge": 2}

func init() { suites["exchange"] = measureExchange }

// measureExchange times a push and a merge of 100 records, in a store of 1,000 and in one of 100,000.
func measureExchange(program string) (met bool) {
	var worlds []*scratch.World
	var probes []*probe
	for _, held := range []int{usual.records, large.records} {
		w, remove := newWorld(program)
		defer remove()
		worlds, probes = append(worlds, w, w), append(probes, exchangeProbes(w, held)...)
	}
	for round := range exchangeRounds {
		for i, p := range probes {
			p.run(worlds[i], round)
		}
	}
	fmt.Printf("\n%d records over a local remote; %d interleaved rounds\n\n%-8s %12s %14s %8s %6s\n", exchanged, exchangeRounds, "", "1,000 held", "100,000 held", "ratio", "limit")
	met = true
	for i, small := range probes[:2] {
		large, note := probes[i+2], ""
		ratio := float64(large.median()) / float64(small.median())
		if ratio > exchangeLimits[small.name] {
			met, note = false, "  MISSED"
		}
		fmt.Printf("%-8s %9.1f ms %11.1f ms %8.2f %6.0f%s\n", small.name, small.median().Seconds()*1000, large.median().Seconds()*1000, ratio, exchangeLimits[small.name], note)
	}
	return met
}

func exchangeProbes(w *scratch.World, held int) []*probe {
	remote, mate := filepath.Join(w.Root, "team.git"), *w
	mate.Repo = filepath.Join(w.Root, "mate")
	w.Git("clone", "-q", "--bare", ".", remote)
	w.Git("remote", "add", "origin", remote)
	w.Know("init")
	add := func(first, count int) {
		lines := filepath.Join(w.Root, "records.jsonl")
		stream(w, lines, os.O_TRUNC, func(out *bufio.Writer) { writeRecords(out, first, count) })
		w.Know("import", lines)
	}
	add(0, held)
	w.Know("push")
	w.Git("clone", "-q", "-c", "user.email=mate@example.com", "file://"+remote, mate.Repo)
	mate.Know("init")
	return []*probe{
		{name: "push", expect: fmt.Sprint("Published ", exchanged), prepare: func(round int) *exec.Cmd {
			add(held+round*exchanged, exchanged)
			return w.Command("git-know", "push")
		}},
		{name: "merge", expect: "dev@example.com", prepare: func(round int) *exec.Cmd {
			mate.Git("fetch", "-q")
			return mate.Command("git-know", "search", fmt.Sprint(held+(round+1)*exchanged-1))
		}},
	}
}
