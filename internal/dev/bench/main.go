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
	expect  string                    // in its output, to prove that it did its work

	times []time.Duration
	peak  int64 // bytes, of the largest process in its tree
}

func (p *probe) median() time.Duration { return slices.Sorted(slices.Values(p.times))[len(p.times)/2] }

func (p *probe) run(w *scratch.World, round int) {
	cmd := p.prepare(round)
	w.Settle()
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
var suites = map[string]func(program string) (met bool){"hooks": measureHooks, "map": measureMap}

// newWorld returns a repository in a temporary directory, and a function that removes it.
func newWorld(program string) (*scratch.World, func()) {
	root, err := os.MkdirTemp("", "git-know-bench-")
	if err != nil {
		log.Fatal(err)
	}
	w := scratch.New(scratch.Program{}, root, program)
	return w, func() {
		w.Settle()
		w.Check(os.RemoveAll(root))
	}
}
