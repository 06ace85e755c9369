package gitstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/safefile"
)

// DropObjects deletes the objects that hold erased records from the user's repository. Call it after [Writer.RestartShared]
// and [Writer.CleanFetched], since it deletes nothing that a ref leads to.
// It rewrites only the packs that hold such an object, and keeps all else that is in them, reachable or not.
// It returns a sentence for each place where the text must remain.
func (r *Repo) DropObjects(ctx context.Context, erasedIDs []ID) (remains []string, err error) {
	if len(erasedIDs) == 0 {
		return nil, nil
	}
	fetched, err := r.allFetchedRefs(ctx)
	if err != nil {
		return nil, err
	}
	s := r.Shared()
	refs := []string{recordsRef, notesRef}
	for _, f := range fetched {
		refs = append(refs, f.name)
	}
	if err := s.emptyReflogs(ctx, refs); err != nil {
		return nil, err
	}
	objects, reached, err := s.unreachable(ctx, pathsOf(erasedIDs))
	if err != nil {
		return nil, fmt.Errorf("finding the unreachable objects: %w", err)
	}
	doomed, err := s.doomedAmong(ctx, objects, erasedIDs)
	if err != nil {
		return nil, fmt.Errorf("reading the unreachable objects: %w", err)
	}
	if len(doomed) > 0 {
		remains, err = s.drop(ctx, doomed)
		err = errors.Join(err, s.dropOvertaken(ctx, fetched))
		if err != nil {
			return nil, fmt.Errorf("deleting objects: %w", err)
		}
	}
	if len(reached) > 0 {
		remains = append(remains, "a ref or a reflog of your own, which `git log --all --reflog --source --oneline -- "+reached[0]+"` finds")
	}
	return remains, nil
}

func (s *Store) emptyReflogs(ctx context.Context, refs []string) error {
	for _, ref := range refs {
		if _, err := s.git.run(ctx, "reflog", "exists", ref); err != nil {
			continue
		}
		awaitOrBreak(filepath.Join(s.dir, ref+".lock"))
		awaitOrBreak(filepath.Join(s.dir, "logs", ref+".lock"))
		if _, err := s.git.run(ctx, "reflog", "expire", "--expire=all", ref); err != nil {
			return err
		}
	}
	return nil
}

// dropOvertaken deletes each tracking ref that a fetch moved meanwhile, since it may need what has gone. The next fetch brings it back.
func (s *Store) dropOvertaken(ctx context.Context, fetched []fetchedRef) error {
	for _, f := range fetched {
		tip, err := s.tip(ctx, f.name)
		if err != nil {
			return err
		}
		if tip == f.tip || tip == "" {
			continue
		}
		if _, err := s.git.run(ctx, "update-ref", "-d", f.name); err != nil {
			return err
		}
	}
	return nil
}

// drop deletes objects, loose or packed, and returns the places where some must remain.
func (s *Store) drop(ctx context.Context, doomed map[string]bool) (remains []string, err error) {
	hadGraph, err := s.removeCommitGraph()
	if err != nil {
		return nil, err
	}
	for name := range doomed {
		if err := safefile.Remove(filepath.Join(s.dir, "objects", name[:2], name[2:])); err != nil {
			return nil, err
		}
	}
	// A repack beside us may copy the objects, so it goes on until it has seen every pack.
	seen := map[string]bool{}
	for unseen := s.packs(".pack"); len(unseen) > 0; {
		for _, pack := range unseen {
			seen[pack] = true
			kept, err := s.dropFromPack(ctx, pack, doomed)
			if err != nil {
				return nil, fmt.Errorf("rewriting %s: %w", pack, err)
			}
			if kept {
				remains = append(remains, pack+", which a .keep file protects")
			}
		}
		unseen = slices.DeleteFunc(s.packs(".pack"), func(pack string) bool { return seen[pack] })
	}
	if hadGraph {
		_, _ = s.git.offline().run(ctx, "commit-graph", "write", "--reachable") // it only saves time, and the next gc writes it
	}
	gone, err := s.repo.missing(ctx, slices.Collect(maps.Keys(doomed)))
	if len(gone) < len(doomed) && len(remains) == 0 {
		remains = append(remains, "an object store that this one borrows from (objects/info/alternates)")
	}
	return remains, err
}

// removeCommitGraph comes first, because git takes a graph that names a missing commit for damage.
func (s *Store) removeCommitGraph() (had bool, err error) {
	for _, name := range []string{"commit-graph", "commit-graphs"} {
		path := filepath.Join(s.dir, "objects", "info", name)
		had = had || exists(path)
		err = errors.Join(err, os.RemoveAll(path))
	}
	return had, err
}

// dropFromPack reports whether the pack holds doomed objects that must stay.
func (s *Store) dropFromPack(ctx context.Context, pack string, doomed map[string]bool) (kept bool, err error) {
	base := strings.TrimSuffix(pack, ".pack")
	index, err := safefile.Read(base + ".idx")
	if err != nil || len(index) == 0 { // it is being written, or being deleted
		return false, err
	}
	listed, err := s.git.feed(ctx, string(index), "show-index", "--object-format="+objectFormat(doomed))
	if err != nil {
		return false, err
	}
	var others strings.Builder
	holds := false
	for line := range strings.Lines(listed) { // offset, name, checksum
		if name := strings.Fields(line)[1]; doomed[name] {
			holds = true
		} else {
			others.WriteString(name + "\n")
		}
	}
	if !holds {
		return false, nil
	}
	// A .keep file that a killed write of ours has left protects nothing.
	if keep := base + ".keep"; exists(keep) && !isKeptByFastImport(keep) {
		return true, nil
	}
	if err := s.repackOnly(ctx, pack, others.String()); err != nil {
		return false, err
	}
	return false, s.deletePack(pack)
}

// objectFormat tells the hash function from any one of some names.
func objectFormat(names map[string]bool) string {
	for name := range names {
		if len(name) == 64 {
			return "sha256"
		}
		break
	}
	return "sha1"
}

// repackOnly writes some of a pack's objects, named one a line, to a pack that takes its place. The new one has
// the old one's time, its .promisor file in a partial clone, and its place in the list of our own packs.
func (s *Store) repackOnly(ctx context.Context, old, names string) error {
	if names == "" {
		return nil
	}
	isOwn := slices.Contains(s.ownPacks(), old)
	modified := time.Unix(0, safefile.Stat(old).Modified)
	prefix := filepath.Join(s.packDir(), "pack")
	hashes, err := s.git.offline().feed(ctx, names, "-c", "core.fsync=pack,pack-metadata", "pack-objects", "--quiet", "--delta-base-offset", prefix)
	if err != nil {
		return err
	}
	for _, hash := range strings.Fields(hashes) {
		base := prefix + "-" + hash
		_ = os.Chtimes(base+".pack", modified, modified) // otherwise gc keeps its unreachable objects a little longer
		if exists(strings.TrimSuffix(old, ".pack") + ".promisor") {
			err = errors.Join(err, safefile.Write(base+".promisor", nil, safefile.Public))
		}
		if isOwn {
			err = errors.Join(err, safefile.Append(s.repo.packList(), []byte(base+".pack\n")))
		}
	}
	return err
}

// deletePack removes the pack before its index, since after a kill a pack without one could not be searched.
func (s *Store) deletePack(pack string) (err error) {
	base := strings.TrimSuffix(pack, ".pack")
	var paths []string
	if strings.Contains(string(s.multiPackNames()), filepath.Base(base)) {
		entries, _ := os.ReadDir(s.packDir()) // it has just been read
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), "multi-pack-index") {
				paths = append(paths, filepath.Join(s.packDir(), entry.Name()))
			}
		}
	}
	for _, suffix := range []string{".bitmap", ".pack", ".idx", ".rev", ".mtimes", ".promisor", ".keep"} {
		paths = append(paths, base+suffix)
	}
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}
