package session

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

// A month of sessions leaves thousands of files, and most readers want only today's. So
// the cache has a directory with an empty file for each recent agent. Hooks add to it, and
// the worker makes it and takes from it. Until it is whole, every agent counts as recent.

// wholeMark is the file that says so. No agent has such a name.
const wholeMark = ".whole"

func recentDir(repo *gitstore.Repo) string { return filepath.Join(repo.StateDir(), "cache", "recent") }

func (a Agent) recentMark(repo *gitstore.Repo) string {
	return filepath.Join(recentDir(repo), a.String())
}

func (a Agent) markRecent(repo *gitstore.Repo) {
	_ = safefile.Append(a.recentMark(repo), nil) // the directory may be missing, and otherwise the worker tries again
}

// Recent is [Agents] for those that were heard from within [Abandoned], or have anything that no record holds yet. It may list more.
func Recent(repo *gitstore.Repo) []Known { return known(repo, RecentNames(repo)) }

// RecentNames is [Recent] for a caller who needs neither their times nor their order.
func RecentNames(repo *gitstore.Repo) []string {
	names := marks(repo)
	at := slices.Index(names, wholeMark)
	if at < 0 {
		return allNames(repo)
	}
	return slices.Delete(names, at, at+1)
}

func marks(repo *gitstore.Repo) (names []string) {
	entries, _ := os.ReadDir(recentDir(repo)) // absent until the worker has run
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// ListRecent brings the list of recent agents up to date.
func ListRecent(repo *gitstore.Repo) error {
	if err := os.MkdirAll(recentDir(repo), 0o700); err != nil {
		return err
	}
	var err error
	// A hook marks its agent after it has written, so one that is at work now is found below, or marks itself again.
	for _, name := range marks(repo) {
		if who := ParseAgent(name); name != wholeMark && !who.isRecent(repo) {
			err = errors.Join(err, safefile.Remove(who.recentMark(repo)))
		}
	}
	for _, name := range allNames(repo) {
		if who := ParseAgent(name); who.isRecent(repo) {
			who.markRecent(repo)
		}
	}
	return errors.Join(err, safefile.Append(filepath.Join(recentDir(repo), wholeMark), nil))
}

func (a Agent) isRecent(repo *gitstore.Repo) bool {
	spool := safefile.Stat(a.file(repo, spoolExt))
	return spool.Size > 0 || time.Since(time.Unix(0, spool.Modified)) < Abandoned || a.HasSteps(repo)
}

// latestFirst is [Agents] for a caller who seldom reads past today's.
func latestFirst(repo *gitstore.Repo, yield func(Known) bool) {
	today := slices.DeleteFunc(Recent(repo), func(seen Known) bool { return time.Since(seen.Time) >= Abandoned })
	for _, seen := range today {
		if !yield(seen) {
			return
		}
	}
	for _, seen := range Agents(repo) {
		isYielded := slices.ContainsFunc(today, func(other Known) bool { return other.Agent == seen.Agent })
		if !isYielded && !yield(seen) {
			return
		}
	}
}
