package app

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// BackedUp says what a backup holds.
type BackedUp struct {
	File    string `json:"file"`
	Shared  int    `json:"shared"`
	Private int    `json:"private"`
}

// Backup writes both stores as one file.
func (a *App) Backup(ctx context.Context, path string) (done BackedUp, err error) {
	config, err := a.Config()
	if err != nil {
		return done, err
	}
	if err := a.storeWhatIsPending(ctx); err != nil {
		return done, err
	}
	done.File = path
	done.Shared, done.Private, err = a.Repo.WriteBackup(ctx, config, path)
	return done, errors.Join(err, a.SweepVaults(ctx))
}

// storeWhatIsPending puts in the stores what must travel with them: the latest turns, and which records are the user's own.
func (a *App) storeWhatIsPending(ctx context.Context) error {
	a.warnOf(history.CatchUpAll(ctx, a.Memory))
	return a.VouchForOwn(ctx)
}

func isBackup(in importInput) bool { return !in.isDir() && gitstore.IsBundle(in.content) }

// withBackup calls use with a vault that has read a backup of this project.
func withBackup(ctx context.Context, repo *gitstore.Repo, in importInput, use func(*gitstore.Vault) error) error {
	if ActorIn(repo).Origin != gitstore.Person { // a backup says which rules are the user's
		return memory.ErrPersonOnly
	}
	config, err := repo.Config(ctx)
	if err != nil {
		return err
	}
	err = repo.ReadBackup(ctx, config, in.content, in.AnyProject, use)
	switch {
	case errors.Is(err, gitstore.ErrOtherProject):
		return fmt.Errorf("%s: %w; nothing was imported. If this one's history and address have both changed, add --force", in.path, err)
	case err != nil:
		return fmt.Errorf("%s: %w", in.path, err)
	}
	return nil
}

func (a *App) importBackup(ctx context.Context, in importInput) (result Imported, err error) {
	me, err := a.Author()
	if err != nil {
		return result, err
	}
	err = withBackup(ctx, a.Repo, in, func(vault *gitstore.Vault) error {
		isOwn := strings.EqualFold(vault.Owner(), me.Email)
		restored, err := a.restore(ctx, vault, isOwn)
		if err != nil {
			return err
		}
		result = Imported{Counts: countsOf(restored), Known: restored.Known, Remarks: RemarksOn(restored),
			Took: fmt.Sprintf("%d shared and %s", restored.Shared, plain.Count(restored.Private, "private record"))}
		if !isOwn {
			result.Remarks = append(result.Remarks, "It is the backup of "+plain.Clip(plain.Line(vault.Owner()), 80)+", so its records count as fetched.")
		}
		return nil
	})
	return result, errors.Join(err, a.SweepVaults(ctx))
}

// restore merges a vault's records, and brings all that follows from them up to date.
func (a *App) restore(ctx context.Context, vault *gitstore.Vault, isOwn bool) (memory.Restored, error) {
	restored, err := a.Restore(ctx, vault, isOwn)
	if err != nil || a.IsRehearsing() || restored.Shared+restored.Private == 0 {
		return restored, err
	}
	warnings, err := FinishErasing(ctx, a.Memory) // before anything shows or sends what they erase
	a.warnOfAll(warnings)
	a.catchUp(ctx)
	a.refreshFiles(ctx)
	return restored, err
}

type restoredCounts struct {
	memory.Imported
	Shared  int `json:"shared"`
	Private int `json:"private"`
	Erased  int `json:"erased"`
	Expired int `json:"expired"`
}

func countsOf(r memory.Restored) restoredCounts {
	total := memory.Imported{Added: r.Shared + r.Private, Known: r.Known}
	return restoredCounts{Imported: total, Shared: r.Shared, Private: r.Private, Erased: r.Erased, Expired: r.Expired}
}

// RemarksOn says what a backup or the private remote had that was not taken in.
func RemarksOn(r memory.Restored) (remarks []string) {
	if r.Erased > 0 {
		remarks = append(remarks, "Left out "+plain.Count(r.Erased, "erased record")+".")
	}
	if r.Expired > 0 {
		remarks = append(remarks, "Left out "+plain.Count(r.Expired, "record")+" of sessions older than know.retention; to have them, raise it and run this again.")
	}
	return remarks
}

// SetUpForBackup sets up a new clone if path is a backup that it can import, and reports whether it did.
// Unlike Init it gives the project no name, since the backup has that.
func SetUpForBackup(ctx context.Context, repo *gitstore.Repo, path string, options ImportOptions) (report agent.Report, err error) {
	if info, err := os.Stat(path); err != nil || repo.Enabled() || !info.Mode().IsRegular() {
		return report, nil //nolint:nilerr // the import says what is wrong
	}
	file, err := os.Open(path)
	if err != nil {
		return report, err
	}
	defer func() { _ = file.Close() }() // it was only read
	in := importInput{path: path, content: bufio.NewReader(file), ImportOptions: options}
	if !isBackup(in) {
		return report, nil
	}
	if err := withBackup(ctx, repo, in, func(*gitstore.Vault) error { return nil }); err != nil {
		return report, err
	}
	return setUp(ctx, repo, nil, func(m *memory.Memory, _ string) error { return m.OpenView(ctx) })
}
