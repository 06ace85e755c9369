package gitstore

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/safefile"
)

// The shared ref lies among the user's, where a pruning fetch or a script can delete or rewind it, and it has no reflog.
// So each write notes the tip that it left, and records that go missing from there are kept aside until the user decides.

func (r *Repo) tipFile() string { return filepath.Join(r.StateDir(), "tip") }

// LostFile returns the path of the file that keeps [Repo.Lost]. Deleting it accepts the loss.
func (r *Repo) LostFile() string { return filepath.Join(r.StateDir(), "lost.json") }

// notedTip returns the tip that our last write left, or "" if that is not known.
func (r *Repo) notedTip() string {
	data, _ := safefile.Read(r.tipFile()) // without it, no loss can be told
	if tip := strings.TrimSpace(string(data)); IsObjectName(tip) {
		return tip
	}
	return ""
}

func (r *Repo) noteTip(tip string) error {
	return safefile.Write(r.tipFile(), []byte(tip+"\n"), safefile.Private)
}

// NoticeLoss keeps aside, for [Repo.Lost], the records that the shared store lacks because something deleted or rewound
// its ref since our last write. If there are none it usually starts no process. Git may have pruned
// them, so cached, unless it is nil, is asked for the [Record.File] of each shared record that the caller still has.
func (r *Repo) NoticeLoss(ctx context.Context, cached func() ([]string, error)) error {
	store, noted := r.Shared(), r.notedTip() // before the tip, since a writer notes it afterwards
	tip, err := store.Tip(ctx)
	if err != nil || noted == "" || noted == tip {
		return err
	}
	if _, err := store.added(ctx, noted, tip); !errors.Is(err, ErrRewritten) {
		return err
	}
	if r.notedTip() != noted { // the ref was restarted on purpose meanwhile
		return nil
	}
	lost := r.lostFiles()
	// What git can no longer read is no failure, unless the cause is that time ran out.
	_, _ = store.Read(ctx, "", noted, func(record Record) error {
		lost[record.ID] = string(record.file)
		return nil
	})
	if cached != nil {
		files, err := cached()
		if err != nil {
			return err
		}
		for _, record := range parseAll(files) {
			lost[record.ID] = string(record.file)
		}
	}
	held, err := store.Added(ctx, "", tip)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	if err := r.keepLost(lost, held); err != nil {
		return err
	}
	return r.noteTip(tip)
}

// Lost returns the records that [Repo.NoticeLoss] has kept aside. A fetch may have brought some back since.
func (r *Repo) Lost() []Record { return parseAll(slices.Sorted(maps.Values(r.lostFiles()))) }

// moveOnPurpose starts the shared ref afresh, so that what it drops does not count as lost, even after a kill.
func (s *Store) moveOnPurpose(ctx context.Context, start freshStart, commit string) error {
	if err := safefile.Remove(s.repo.tipFile()); err != nil {
		return err
	}
	if err := s.moveTo(ctx, start, commit); err != nil {
		return err
	}
	return s.repo.noteTip(commit) // a rewind from here would bring the erased records back
}

func (r *Repo) lostFiles() map[ID]string {
	files, _ := safefile.Load[map[ID]string](r.LostFile())
	if files == nil {
		return map[ID]string{}
	}
	return files
}

func (r *Repo) keepLost(files map[ID]string, except []ID) error {
	for _, id := range except {
		delete(files, id)
	}
	if len(files) == 0 {
		return safefile.Remove(r.LostFile())
	}
	return safefile.Save(r.LostFile(), files)
}

func parseAll(files []string) (records []Record) {
	for _, file := range files {
		if record, err := Parse([]byte(file)); err == nil {
			records = append(records, record)
		}
	}
	return records
}
