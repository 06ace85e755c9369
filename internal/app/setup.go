package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/team"
)

// Init sets a repository up, and adopts its .context.yaml if it has one. It
// checks what it can before it changes anything, and is safe to repeat.
// Git is also told to ignore the files of the clients that are about to be installed.
func Init(ctx context.Context, repo *gitstore.Repo, installing ...agent.Client) (agent.Report, error) {
	return setUp(ctx, repo, installing, func(m *memory.Memory, dirName string) error { return m.Begin(ctx, dirName) })
}

func setUp(ctx context.Context, repo *gitstore.Repo, installing []agent.Client, begin func(m *memory.Memory, dirName string) error) (report agent.Report, err error) {
	report = agent.Report{Path: repo.Abs(contextfile.Name), Changed: !repo.Enabled(), Warnings: []string{}}
	config, err := repo.Config(ctx)
	if err != nil {
		return report, err
	}
	if _, err := config.Author(); err != nil {
		return report, err
	}
	if err := memory.CheckView(repo); err != nil {
		return report, err
	}
	trees, err := repo.Worktrees(ctx)
	if err != nil {
		return report, err
	}
	if err := repo.Enable(ctx, workingFiles(trees, installing...)); err != nil {
		return report, fmt.Errorf("creating the stores: %w", err)
	}
	m, err := memory.Open(ctx, repo, ActorIn(repo))
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, m.Close()) }()

	// The team's records come first, so that the project is not named a second time.
	warning, err := joinTeam(ctx, m, report.Changed)
	if err != nil {
		return report, err
	}
	if warning != "" {
		report.Warnings = append(report.Warnings, warning)
	}
	return report, begin(m, filepath.Base(trees[0].Root()))
}

// workingFiles lists what we write in a work tree. The hook files of a client that is not
// installed here are left out, since the user may write one of the same name, and mean to commit it.
func workingFiles(trees []*gitstore.Repo, installing ...agent.Client) []string {
	files := []string{contextfile.Name}
	for i, client := range clients.All() {
		files = append(files, ruleFiles(client)...)
		isInstalling := slices.ContainsFunc(installing, func(c agent.Client) bool { return c.Name == client.Name })
		if isDefault := i == 0; isDefault || isInstalling || client.Setup.IsInstalledIn(trees) {
			files = append(files, client.Setup.WorkingFiles()...)
		}
	}
	return files
}

// joinTeam sets up the refspecs and, the first time, fetches. Being offline is only a warning.
func joinTeam(ctx context.Context, m *memory.Memory, first bool) (warning string, err error) {
	c, err := team.Connect(ctx, m, true)
	switch {
	case errors.Is(err, gitstore.ErrNoRemote):
		return "", nil
	case err != nil:
		return "", err
	case !first && m.Index.Merged() != "":
		return "", nil
	}
	merged, err := c.PullWithin(ctx, 20*time.Second)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return "the team's records could not be fetched from " + c.Remote() + " (" + reason + "); the next `git fetch` brings them", nil
	}
	return merged.Notice(), nil
}

// Deinit undoes Init and every local Install, in every work tree. The records stay.
func Deinit(ctx context.Context, repo *gitstore.Repo) (agent.Report, error) {
	report := agent.Report{Path: repo.Root(), Changed: repo.Enabled() || repo.Excludes(), Warnings: []string{}}
	trees, err := repo.Worktrees(ctx)
	if err != nil {
		return report, err
	}
	for _, client := range clients.All() {
		// Hooks in the user's settings do nothing here from now on, so the warning about them is dropped.
		undone, err := Uninstall(ctx, repo, client, agent.Local)
		if err != nil {
			return report, err
		}
		report.Changed = report.Changed || undone.Changed
	}
	if !repo.Enabled() {
		return report, repo.Disable(ctx) // in case an earlier one was cut short
	}
	for _, tree := range trees {
		m, err := memory.Open(ctx, tree, memory.Actor{Origin: gitstore.Person})
		if err != nil {
			return report, err
		}
		kept, err := m.RemoveView(ctx)
		if err := errors.Join(err, m.Close()); err != nil {
			return report, err
		}
		if kept {
			report.Warnings = append(report.Warnings, "kept "+m.ViewPath()+", which has text of yours that no record holds")
		}
	}
	return report, repo.Disable(ctx)
}

// StoredData lists what a purge would delete. Records that cannot be counted are only a warning.
func StoredData(ctx context.Context, repo *gitstore.Repo) (stored []string, warning string, err error) {
	refs, err := repo.Refs(ctx)
	if err != nil {
		return nil, "", err
	}
	if _, err := os.Stat(repo.StateDir()); err != nil {
		return refs, "", nil
	}
	counts, err := countRecords(ctx, repo)
	if err != nil {
		warning = err.Error()
	}
	return append(append(counts, refs...), repo.StateDir()+" (private records, sessions, cache and log)"), warning, nil
}

// countRecords opens the index alone, since the repository may no longer be set up.
func countRecords(ctx context.Context, repo *gitstore.Repo) (counts []string, err error) {
	ix, err := index.Open(ctx, repo)
	if err != nil {
		return nil, err
	}
	for _, kind := range gitstore.Kinds() {
		n, countErr := ix.Count(ctx, index.Query{Kinds: []gitstore.Kind{kind}, Anywhere: true})
		err = errors.Join(err, countErr)
		if n > 0 {
			counts = append(counts, plain.Count(n, string(kind)+" record"))
		}
	}
	return counts, errors.Join(err, ix.Close())
}
