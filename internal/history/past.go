package history

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/session"
)

// A Past session is one of this repository's whose transcript still exists.
type Past struct {
	agent.Transcript
	Client agent.Client
	Tree   string // its work tree, which may have been removed
	Stored bool   // some of its turns are
}

func (p Past) who() session.Agent { return session.NewAgent(p.Session, "") }

// FindPast returns a client's past sessions in this repository: those that have turns first, and then the oldest.
// So the lines that a fork repeats belong to whichever was read first, now or before.
func FindPast(ctx context.Context, m *memory.Memory, client agent.Client) ([]Past, error) {
	f := finder{writer: newWriter(m), client: client, trees: map[string]string{}}
	transcripts, err := client.Transcripts.Find(f.workTrees(ctx))
	if err != nil {
		return nil, err
	}
	stored, err := m.Index.LatestBySession(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Turn}, Ended: true})
	if err != nil {
		return nil, err
	}
	var known, fresh []Past
	for _, t := range transcripts {
		p := Past{Transcript: t, Client: client, Tree: f.treeOf(ctx, t)}
		_, p.Stored = stored[p.who().String()]
		switch {
		case p.Tree == "":
		case p.Stored:
			known = append(known, p)
		default:
			fresh = append(fresh, p)
		}
	}
	return append(known, fresh...), nil
}

// A finder tells this repository's sessions from those of billing-old beside billing, or of a repository inside this one.
type finder struct {
	*writer
	client agent.Client
	trees  map[string]string // by a session's directory; "" for another repository's
	files  map[string]bool   // that git tracks here; read when first needed
}

// treeOf returns the work tree that a session was started in, or "" if that is none of ours.
func (f *finder) treeOf(ctx context.Context, t agent.Transcript) string {
	if tree, known := f.trees[t.Dir]; known || t.Dir == "" {
		return tree
	}
	if _, err := os.Stat(t.Dir); err == nil {
		f.trees[t.Dir] = ""
		if repo, err := gitstore.Find(ctx, t.Dir); err == nil && safefile.SamePath(repo.StateDir(), f.m.Repo.StateDir()) {
			f.trees[t.Dir] = repo.Root()
		}
		return f.trees[t.Dir]
	}
	around := innermost(f.workTrees(ctx), t.Dir)
	state, _ := session.NewAgent(t.Session, "").State(f.m.Repo)
	switch {
	case around != "":
		f.trees[t.Dir] = removedTreeIn(around, t.Dir)
	case state.Tree != "":
		f.trees[t.Dir] = state.Tree
	case f.workedOnOurCode(ctx, t):
		f.trees[t.Dir] = t.Dir
	}
	return f.trees[t.Dir] // another session of the same directory may yet show more
}

// removedTreeIn returns the work tree of a directory that is gone from inside another. Tools keep theirs in a folder such as .worktrees.
func removedTreeIn(tree, dir string) string {
	for ; len(dir) > len(tree); dir = filepath.Dir(dir) {
		if strings.Contains(filepath.Base(filepath.Dir(dir)), "worktree") && filepath.Dir(dir) != tree {
			return dir
		}
	}
	return tree
}

// Any project may have these branches.
var commonBranches = []string{"", "main", "master", "trunk", "dev", "develop", "development", "staging"}

// workedOnOurCode decides for a directory that is gone, of which git remembers nothing. It was a work tree
// of ours if a commit made there is here, or its branch is, or nearly all the files that the agent used.
func (f *finder) workedOnOurCode(ctx context.Context, t agent.Transcript) bool {
	const maxRead, enoughFiles = 4 << 20, 3
	var revisions []string
	used := map[string]bool{}
	cursor := agent.Cursor{Path: t.Path}
	var first int64 // offsets need not start at 0
	for entry, err := range f.client.Transcripts.Read(ctx, &cursor, agent.Wanted{}) {
		first = cmp.Or(first, entry.End)
		if err != nil || entry.End-first > maxRead {
			break
		}
		if !slices.Contains(commonBranches, entry.Branch) {
			revisions = append(revisions, entry.Branch)
		}
		if entry.Call == nil {
			continue
		}
		revisions = append(revisions, session.CommitIn(*entry.Call))
		for _, path := range entry.Call.Paths {
			// A file at the top, such as a README, is in any project.
			if file, err := filepath.Rel(t.Dir, path); err == nil && isInside(path, t.Dir) && filepath.Dir(file) != "." {
				used[filepath.ToSlash(file)] = true
			}
		}
	}
	slices.Sort(revisions)
	if slices.ContainsFunc(slices.Compact(revisions), func(name string) bool { return f.knows(ctx, name) }) {
		return true
	}
	tracked := 0
	for file := range used {
		if f.tracks(ctx, file) {
			tracked++
		}
	}
	return tracked >= enoughFiles && 3*tracked >= 2*len(used)
}

// knows reports whether a commit or a branch is here, or on the remote.
func (f *finder) knows(ctx context.Context, name string) bool {
	if name == "" {
		return false
	}
	config, _ := f.m.Config() // without it, the remote is origin
	for _, revision := range []string{name, f.m.Repo.CodeRemote(ctx, config) + "/" + name} {
		if _, found, _ := f.m.Repo.Commit(ctx, revision); found { // a failure is no evidence
			return true
		}
	}
	return false
}

func (f *finder) tracks(ctx context.Context, file string) bool {
	if f.files == nil {
		f.files = map[string]bool{}
		all, _ := f.m.Repo.Files(ctx) // likewise
		for _, name := range all {
			f.files[name] = true
		}
	}
	return f.files[file]
}
