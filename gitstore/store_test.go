package gitstore

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func newRepo(t *testing.T) (*scratch.World, *Repo) {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	repo, err := Find(t.Context(), w.Repo)
	w.Check(err)
	w.Check(repo.Enable(t.Context(), nil))
	return w, repo
}

func decide(t *testing.T, repo *Repo, text string, notes map[string]string) (Record, error) {
	t.Helper()
	store := repo.Shared()
	r, err := store.Seal(Record{Kind: Decision, Text: text, Time: time.Now(), Author: Author{"Dev", "dev@example.com"}, Origin: Person})
	if err != nil {
		t.Fatal(err)
	}
	writer, err := repo.Lock(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Unlock()
	_, _, err = writer.Append(t.Context(), store, Batch{Parcel: Parcel{Records: []Record{r}}, Notes: notes})
	return r, err
}

// A change to this id is a change to the format.
func TestStoredFormAndID(t *testing.T) {
	_, repo := newRepo(t)
	r, err := repo.Shared().Seal(Record{
		Kind: Decision, Time: time.Date(2026, 3, 14, 10, 30, 0, 0, time.FixedZone("", 3600)), Author: Author{"Dev", "dev@example.com"},
		Origin: Agent, Position: Position{Branch: "main"}, Global: true, Text: "Cents <only>", Files: []string{"money.go"},
	})
	const file = `{"version":1,"kind":"decision","time":"2026-03-14T09:30:00Z","author":{"name":"Dev","email":"dev@example.com"},` +
		`"origin":"agent","branch":"main","global":true,"text":"Cents <only>","files":["money.go"]}` + "\n"
	if err != nil || string(r.File()) != file || r.path() != "decision/r/a/Dra0n45a6sk1dvxass9gbtwpn4c.json" {
		t.Errorf("got %s at %s, %v", r.File(), r.path(), err)
	}
}

func TestUnusableFilesAreKeptAndReported(t *testing.T) {
	w, repo := newRepo(t)
	first, err := decide(t, repo, "First", nil)
	w.Check(err)
	stream := "commit refs/know/main\ncommitter X <x@example.com> 1 +0000\ndata 0\nfrom refs/know/main^0\n"
	want := map[string]string{}
	for _, f := range []struct{ path, content, reason string }{
		{"decision/0/0/newer.json", `{"version": 2, "kind": {"shape": "new"}}`, "newer"},
		{"recipe/0/0/kind.json", `{"version": 1, "kind": "recipe"}`, "newer"},
		{"junk", "<html>", "not a record"},
		{"decision/0/0/renamed.json", strings.TrimSpace(string(first.File())), "does not match its id"},
		{"escape", `{"version":1,"kind":"lesson","time":"2026-01-01T00:00:00Z","text":"x","files":["../x"]}`, "not a path inside"},
	} {
		stream += "M 100644 inline " + f.path + "\ndata <<END\n" + f.content + "\nEND\n"
		want[f.path] = f.reason
	}
	plant := w.Command("git", "fast-import", "--quiet")
	plant.Stdin = strings.NewReader(stream)
	w.Output(plant)
	_, err = decide(t, repo, "Second", nil)
	w.Check(err)

	tip, err := repo.Shared().Tip(t.Context())
	w.Check(err)
	read := 0
	skipped, err := repo.Shared().Read(t.Context(), "", tip, func(Record) error { read++; return nil })
	if err != nil || read != 2 || len(skipped) != len(want) {
		t.Fatalf("read %d and skipped %v, %v", read, skipped, err)
	}
	for _, s := range skipped {
		if !strings.Contains(s.Reason, want[s.Path]) {
			t.Errorf("%s was skipped for %q, want %q", s.Path, s.Reason, want[s.Path])
		}
	}
}

func TestDamagedRefIsNotTakenForAMissingOne(t *testing.T) {
	w, repo := newRepo(t)
	_, err := decide(t, repo, "First", nil)
	w.Check(err)
	w.Write(".git/refs/know/main", "")
	if _, err := decide(t, repo, "Second", nil); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v, want a refusal to start the history afresh", err)
	}
}

func TestRetryAfterALockedNotesRefCommitsOnce(t *testing.T) {
	w, repo := newRepo(t)
	head := strings.TrimSpace(w.Git("rev-parse", "HEAD"))
	w.Git("notes", "--ref=know", "add", "-m", "at git's own depth")
	w.Write(".git/refs/notes/know.lock", "")
	old := time.Now().Add(-time.Minute)
	w.Check(os.Chtimes(w.Path(".git/refs/notes/know.lock"), old, old))
	_, err := decide(t, repo, "Only once", map[string]string{head: "ours\n"})
	w.Check(err)
	if commits, note := w.Git("rev-list", "--count", recordsRef), w.Git("notes", "--ref=know", "show"); commits != "1\n" || note != "ours\n" {
		t.Errorf("got %q commits and the note %q", commits, note)
	}
	if left := repo.Shared().packs(".keep"); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAWriteThatWasKilledInItsPackCanBeRepeated(t *testing.T) {
	for name, left := range map[string]struct {
		owner string
		gone  []string
	}{
		"before the .keep file had its text": {"", []string{".pack", ".idx", ".rev"}},
		"before the pack was in place":       {"fast-import", []string{".pack", ".idx", ".rev"}},
		"before its index was":               {"fast-import", []string{".idx", ".rev"}},
	} {
		t.Run(name, func(t *testing.T) {
			w, repo := newRepo(t)
			s := repo.Shared()
			_, err := decide(t, repo, "First", nil)
			w.Check(err)
			tip, err := s.Tip(t.Context())
			w.Check(err)
			earlier, start := s.packs(".pack"), freshStart{tip: tip, when: time.Unix(1, 0)}
			_, err = s.commitFresh(t.Context(), start)
			w.Check(err)
			written := slices.DeleteFunc(s.packs(".pack"), func(pack string) bool { return slices.Contains(earlier, pack) })
			base := strings.TrimSuffix(written[0], ".pack")
			for _, suffix := range left.gone {
				w.Check(os.RemoveAll(base + suffix))
			}
			w.Write(base+".keep", left.owner)
			usersFetch := filepath.Join(s.packDir(), "pack-incoming.keep")
			w.Write(usersFetch, "fetch-pack 1 on host")

			commit, err := s.commitFresh(t.Context(), start)
			w.Check(err)
			w.Git("cat-file", "-e", commit)
			if keeps := s.packs(".keep"); !slices.Equal(keeps, []string{usersFetch}) {
				t.Errorf("want only the .keep file of the user's fetch, got %v", keeps)
			}
		})
	}
}

func TestAddedNoticesARewrite(t *testing.T) {
	w, repo := newRepo(t)
	var tips []string
	for _, text := range []string{"First", "Second"} {
		_, err := decide(t, repo, text, nil)
		w.Check(err)
		tips = append(tips, strings.TrimSpace(w.Git("rev-parse", recordsRef)))
	}
	if ids, err := repo.Shared().Added(t.Context(), tips[0], tips[1]); len(ids) != 1 || err != nil {
		t.Errorf("forwards: %v, %v", ids, err)
	}
	if _, err := repo.Shared().Added(t.Context(), tips[1], tips[0]); !errors.Is(err, ErrRewritten) {
		t.Errorf("backwards: %v", err)
	}
}

func TestPositionDuringARebase(t *testing.T) {
	w, repo := newRepo(t)
	w.Git("switch", "-qc", "feat/x")
	w.Git("commit", "-q", "--allow-empty", "-m", "Work")
	w.Git("-c", "sequence.editor=echo break >", "rebase", "-i", "main")
	if at, err := repo.Position(t.Context()); err != nil || at != (Position{"feat/x", strings.TrimSpace(w.Git("rev-parse", "main"))}) {
		t.Errorf("got %v, %v", at, err)
	}
}

func TestReplaceDirMatchesWholePaths(t *testing.T) {
	got := replaceDir("/app/a.go, `/app`, /apple, /srv/app/x, /app.old and /app.", "/app", ".")
	if want := "a.go, `.`, /apple, /srv/app/x, /app.old and .."; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"version":1,"kind":"rule","time":"2026-01-01T00:00:00Z","replaces":["R00000000000000000000000000"]}`))
	f.Add([]byte(`{"version":1,"kind":"rule","time":"2026-01-01T00:00:00Z","replaces":[""]}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		if r, err := Parse(file); err == nil && (len(r.ID) != idLength || strings.Contains(r.Line(), "\n")) {
			t.Errorf("accepted with the id %q and the line %q", r.ID, r.Line())
		}
	})
}
