//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

const maxGrowth = 2 // from the usual size to any other

// A trial is a repository of one size, and the probes that run in it.
type trial struct {
	*scratch.World
	size   size
	probes []*probe // the first is the empty program
	remove func()
}

// trials have the same probes. The first has the usual size.
type trials []*trial

func newTrials(program string, sizes ...size) (all trials) {
	for _, size := range sizes {
		began := time.Now()
		w, remove := newWorld(program)
		buildEmpty(w)
		impatient := w.Env
		w.Env = append(slices.Clip(w.Env), "KNOW_PATIENCE=20") // filling does in a minute what takes a user months
		fill(w, size)
		beginSession(w, size)
		w.Settle()
		w.Env = impatient
		all = append(all, &trial{World: w, size: size, probes: probesFor(w), remove: remove})
		fmt.Fprintf(os.Stderr, "Made the repository %q in %.0f s.\n", size.name, time.Since(began).Seconds())
	}
	return all
}

// buildEmpty puts an empty Go program on the PATH.
func buildEmpty(w *scratch.World) {
	source := filepath.Join(w.Root, "empty.go")
	w.Write(source, "package main\n\nfunc main() {}\n")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", filepath.Join(w.Bin, "empty"), source)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	w.Output(build)
}

func (all trials) remove() {
	for _, t := range all {
		t.remove()
	}
}

// run interleaves the trials, so that a busy moment costs them alike.
func (all trials) run(rounds int) {
	for round := range rounds {
		for _, t := range all {
			t.runRound(round)
		}
	}
	for _, t := range all {
		if failures, _ := os.ReadFile(t.Path(".git/know/log")); len(failures) > 0 {
			t.Check(fmt.Errorf("hooks failed:\n%s", failures))
		}
	}
}

func (t *trial) runRound(round int) {
	for _, p := range t.probes {
		p.run(t.World, round)
	}
	t.Settle()
	// A search looks at each running session, and a user has only a few.
	leftovers, _ := filepath.Glob(t.Path(".git/know/sessions/aside-*")) // the pattern is valid
	for _, file := range leftovers {
		t.Check(os.Remove(file))
	}
}

// report prints each probe's time at the usual size, and how many times that it takes at the others.
func (all trials) report(rounds int) (met bool) {
	fmt.Printf("\n%d files (%d dirty), %d commits, %d ways, %d sessions; %d interleaved rounds; %s/%s, %d cores\n\n",
		files, dirtyFiles, commits, wayCount, usual.sessions, rounds, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Printf("%-24s %10s %6s %5s %6s", "", "usual", "ratio", "limit", "peak")
	for _, t := range all[1:] {
		fmt.Printf(" | %17s", t.size.name)
	}
	fmt.Println()
	met = true
	for i := range all[0].probes {
		met = all.reportProbe(i) && met
	}
	return met
}

func (all trials) reportProbe(i int) (met bool) {
	p, empty := all[0].probes[i], all[0].probes[0]
	counted, limit, note := p.median(), "", ""
	if p.plus != nil {
		counted -= p.plus.median()
		note = "  after one " + p.plus.name
	}
	if p.limit > 0 && p.after == nil {
		limit = fmt.Sprint(p.limit)
	}
	ratio := float64(counted) / float64(empty.median())
	met = p.after != nil || (p.fitsMemory() && (p.limit == 0 || ratio <= p.limit))
	fmt.Printf("%-24s %7.1f ms %6.1f %5s %3d MB", p.name, p.median().Seconds()*1000, ratio, limit, p.peak/1e6)
	for _, t := range all[1:] {
		grown := t.probes[i]
		growth := float64(grown.median()) / float64(p.median())
		met = met && (grown.fitsMemory() || !t.size.limitsMemory) && (p.limit == 0 || growth <= maxGrowth)
		fmt.Printf(" | %8.2f x %3d MB", growth, grown.peak/1e6)
	}
	fmt.Println(note + missed(met))
	return met
}

func (p *probe) fitsMemory() bool { return p.memory == 0 || float64(p.peak)/1e6 <= p.memory }
