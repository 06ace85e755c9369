//go:build unix

// Command bench times whole processes against others, such as an empty Go
// program, in repositories that it builds. Its arguments are the git-know to
// run and the suites. It exits 1 if a target is missed.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

const rounds = 41

// A probe is one kind of process, and its measurements.
type probe struct {
	name    string
	limit   float64                   // in empty programs; 0 for none
	plus    *probe                    // whose time is allowed on top
	memory  float64                   // the limit, in MB
	prepare func(round int) *exec.Cmd // what it does first is not timed
	after   func()                    // what has just happened each time that it runs, if anything
	expect  string                    // in its output, to prove that it did its work

	times []time.Duration
	peak  int64 // bytes, of the largest process in its tree
}

func (p *probe) median() time.Duration { return slices.Sorted(slices.Values(p.times))[len(p.times)/2] }

func (p *probe) run(w *scratch.World, round int) {
	cmd := p.prepare(round)
	w.Settle()
	if p.after != nil {
		p.after()
	}
	start := time.Now()
	out := w.Output(cmd)
	p.times = append(p.times, time.Since(start))
	if !strings.Contains(out, p.expect) {
		w.Check(fmt.Errorf("%s printed %q, without %q", p.name, out, p.expect))
	}
	p.peak = max(p.peak, peakOf(cmd))
}

// peakOf returns the memory of the largest process that a command has run, in bytes.
func peakOf(cmd *exec.Cmd) int64 {
	unit := int64(1024)
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	return int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * unit //nolint:unconvert // it is 32 bits on some platforms
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: bench PATH_OF_git-know [SUITE]...")
	}
	if helper := helpers[os.Args[1]]; helper != nil {
		if err := helper(os.Stdin); err != nil {
			log.Fatal(err)
		}
		return
	}
	debug.SetGCPercent(10) // a child starts with its parent's peak memory on record
	names, met := os.Args[2:], true
	if len(names) == 0 {
		names = slices.DeleteFunc(slices.Sorted(maps.Keys(suites)), func(name string) bool { return name == "million" })
	}
	for _, name := range names {
		if suites[name] == nil {
			log.Fatalf("there is no suite %q; choose from %v", name, slices.Sorted(maps.Keys(suites)))
		}
		began := time.Now()
		met = suites[name](os.Args[1]) && met
		fmt.Fprintf(os.Stderr, "The suite %s took %.0f s.\n", name, time.Since(began).Seconds())
	}
	if !met {
		os.Exit(1)
	}
}

// A suite prints its figures, and reports whether they meet their targets.
var suites = map[string]func(program string) (met bool){"hooks": measureHooks, "map": measureMap}

// newWorld returns a repository in a temporary directory, and a function that removes it.
// With BENCH_KEEP=1 it stays, for a profiler.
func newWorld(program string) (*scratch.World, func()) {
	root, err := os.MkdirTemp("", "git-know-bench-")
	if err != nil {
		log.Fatal(err)
	}
	w := scratch.New(scratch.Program{}, root, program)
	return w, func() {
		w.Settle()
		if os.Getenv("BENCH_KEEP") != "" {
			fmt.Println("Kept", root)
			return
		}
		w.Check(os.RemoveAll(root))
	}
}
