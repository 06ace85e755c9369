package gitstore

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/config"

	"github.com/git-know/git-know/internal/safefile"
)

// GitVersion returns the version of git, such as 2.39.5.
func GitVersion(ctx context.Context) (string, error) {
	out, err := runner{}.run(ctx, "version")
	return strings.TrimPrefix(out, "git version "), err
}

// Keys lists the settings under know. that are set, in lower case.
func (c Config) Keys() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.settings.Values)), func(key string) bool { return !strings.HasPrefix(key, "know.") })
}

// Excludes reports whether info/exclude still has the block that Enable put there.
func (r *Repo) Excludes() bool {
	data, _ := safefile.Read(filepath.Join(r.commonDir, "info", "exclude")) // nor does git heed a file that it cannot read
	return strings.Contains(string(data), excludeBegin)
}

// StaleLocks lists the locks that killed git processes left on our refs. It waits to see whether a young one goes.
func (r *Repo) StaleLocks() (stale []string) {
	var locks []string
	for _, ref := range []string{recordsRef, notesRef} {
		locks = append(locks, filepath.Join(r.commonDir, ref+".lock"), filepath.Join(r.Private().dir, ref+".lock"))
	}
	_ = filepath.WalkDir(filepath.Join(r.commonDir, trackingRefs), func(path string, _ os.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".lock") {
			locks = append(locks, path)
		}
		return nil
	})
	for _, lock := range locks {
		before, err := os.Stat(lock)
		if err != nil {
			continue
		}
		time.Sleep(staleLockAge - time.Since(before.ModTime()).Abs())
		if after, err := os.Stat(lock); err == nil && after.ModTime().Equal(before.ModTime()) {
			stale = append(stale, lock)
		}
	}
	return stale
}

// Newer reports whether a file was skipped only because a later version wrote it.
func (s Skipped) Newer() bool { return s.Reason == errNewer.Error() }

// WrongNotes lists the commits whose note is not the wanted one. A commit that is
// not in wanted should have none. One that this clone lacks does not count, since `git notes prune` drops its note.
func (r *Repo) WrongNotes(ctx context.Context, wanted map[string]string) ([]string, error) {
	s := r.Shared()
	tip, err := s.tip(ctx, notesRef)
	if err != nil {
		return nil, err
	}
	blobs, err := s.added(ctx, "", tip)
	if err != nil {
		return nil, err
	}
	stored := map[string]string{}
	err = s.readBlobs(ctx, blobs, func(b blob, note []byte) error {
		if commit := strings.ReplaceAll(b.path, "/", ""); len(commit) == len(tip) && strings.Trim(commit, "0123456789abcdef") == "" {
			stored[commit] += string(note)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var wrong []string
	for _, notes := range []map[string]string{wanted, stored} {
		for commit := range notes {
			if wanted[commit] != stored[commit] {
				wrong = append(wrong, commit)
			}
		}
	}
	slices.Sort(wrong)
	wrong = slices.Compact(wrong)
	missing, err := r.missing(ctx, wrong)
	absent := setOf(missing)
	return slices.DeleteFunc(wrong, func(commit string) bool { return absent[commit] }), err
}

// HarmfulRefspecs lists the user's refspecs that write straight into refs/know, or send it whole.
// The first kind lets a fetch discard unpushed records, and the second publishes what a push holds back.
func (r *Repo) HarmfulRefspecs(ctx context.Context) ([]string, error) {
	out, err := r.git.lookUp(ctx, "config", "-z", "--get-regexp", `^remote\..*\.(fetch|push)$`)
	var harmful []string
	for _, entry := range fields(out) {
		key, spec, _ := strings.Cut(entry, "\n")
		if coversRecords(spec, strings.HasSuffix(key, ".fetch")) {
			harmful = append(harmful, key+" = "+spec)
		}
	}
	return harmful, err
}

// coversRecords reports whether our ref is on the local side of a refspec.
func coversRecords(spec string, fetch bool) bool {
	if !fetch && !strings.Contains(spec, ":") { // git's short form of SRC:SRC, which go-git lacks
		spec += ":" + spec
	}
	refspec := config.RefSpec(spec)
	if refspec.Validate() != nil {
		return false
	}
	if fetch {
		refspec = refspec.Reverse()
	}
	return refspec.Match(recordsRef)
}
