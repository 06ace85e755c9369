package erased

import (
	"path/filepath"
	"sync"

	"github.com/git-know/git-know/internal/safefile"
)

// PrintsFile lists the prints of all that has been erased in the repository with this directory
// of state. The private store has them; this copy is for hooks, which open no store.
func PrintsFile(stateDir string) string { return filepath.Join(stateDir, "erased-prints.json") }

// lastLoaded spares an import the reading of the prints for each record.
var lastLoaded struct {
	sync.Mutex
	path   string
	stamp  safefile.Stamp
	filter Filter
}

// Load returns the filter of the [PrintsFile]. Any text must pass it before it is written below .git.
func Load(stateDir string) Filter {
	path := PrintsFile(stateDir)
	stamp := safefile.Stat(path)
	if !stamp.Exists() {
		return Filter{}
	}
	lastLoaded.Lock()
	defer lastLoaded.Unlock()
	if lastLoaded.path != path || lastLoaded.stamp != stamp {
		prints, _ := safefile.Load[[]Print](path)
		lastLoaded.path, lastLoaded.stamp = path, stamp
		lastLoaded.filter = NewFilter(prints)
	}
	return lastLoaded.filter
}
