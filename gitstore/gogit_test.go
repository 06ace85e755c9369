package gitstore

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// filesOf reads a ref's files, by path, with go-git and nothing of ours.
func filesOf(w *scratch.World, gitDir string, name plumbing.ReferenceName) map[string]string {
	storage := filesystem.NewStorage(osfs.New(w.Path(gitDir)), cache.NewObjectLRUDefault())
	defer func() { w.Check(storage.Close()) }()
	ref, err := storage.Reference(name)
	w.Check(err)
	commit, err := object.GetCommit(storage, ref.Hash())
	w.Check(err)
	all, err := commit.Files()
	w.Check(err)
	files := map[string]string{}
	w.Check(all.ForEach(func(file *object.File) (err error) {
		files[file.Name], err = file.Contents()
		return err
	}))
	return files
}

// Another implementation of git finds all that we store, by the names in docs/storage.md.
func TestGoGitAloneReadsBothStoresAndTheNotes(t *testing.T) {
	w, repo := newRepo(t)
	head := strings.TrimSpace(w.Git("rev-parse", "HEAD"))
	const note = "Dates are UTC\n"
	_, err := decide(t, repo, "Dates are UTC", map[string]string{head: note})
	w.Check(err)
	_, err = decide(t, repo, "Amounts are cents", nil)
	w.Check(err)
	secret, err := repo.Private().Seal(Record{
		Kind: Lesson, Text: "A private walrus", Time: time.Now(), Author: Author{"Dev", "dev@example.com"}, Origin: Person,
	})
	w.Check(err)
	writer, err := repo.Lock(t.Context())
	w.Check(err)
	_, _, err = writer.Append(t.Context(), repo.Private(), Batch{Parcel: Parcel{Records: []Record{secret}}})
	writer.Unlock()
	w.Check(err)

	check := func(when string) {
		for gitDir, want := range map[string][]string{
			".git":                  {"decision: Amounts are cents", "decision: Dates are UTC"},
			".git/know/private.git": {"lesson: A private walrus"},
		} {
			var got []string
			for path, content := range filesOf(w, gitDir, "refs/know/main") {
				if filepath.Ext(path) != ".json" {
					continue
				}
				var record struct{ Kind, Text string }
				w.Check(json.Unmarshal([]byte(content), &record))
				got = append(got, record.Kind+": "+record.Text)
			}
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Errorf("%s, %s holds %q, want %q", when, gitDir, got, want)
			}
		}
		notes := map[string]string{}
		for path, content := range filesOf(w, ".git", "refs/notes/know") {
			notes[strings.ReplaceAll(path, "/", "")] = content
		}
		if len(notes) != 1 || notes[head] != note {
			t.Errorf("%s, the notes are %q", when, notes)
		}
	}
	check("as written")
	w.Check(repo.Shared().Consolidate(t.Context()))
	w.Check(repo.Private().Consolidate(t.Context()))
	check("once the packs are joined")
	w.Git("gc", "-q")
	check("after git gc")
}
