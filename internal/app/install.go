package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/ways"
)

// Install gives a client hooks that run a program, and sets up the repository,
// which may be nil for the user's scope. Installing again changes nothing.
func Install(ctx context.Context, repo *gitstore.Repo, client agent.Client, scope agent.Scope, program string) (agent.Report, error) {
	plan, err := client.Setup.Install(ctx, repo, scope, program)
	if err != nil {
		return agent.Report{}, err
	}
	report := agent.Report{Path: plan.Path, Warnings: append(installWarnings(ctx, repo, client), plan.Warnings...), Notes: plan.Notes}
	if repo != nil {
		warnings, err := initWithRules(ctx, repo, client, scope)
		report.Warnings = append(report.Warnings, warnings...)
		if err != nil {
			return report, err
		}
	}
	report.Changed, err = plan.Apply()
	return report, err
}

func initWithRules(ctx context.Context, repo *gitstore.Repo, client agent.Client, scope agent.Scope) (warnings []string, err error) {
	var installing []agent.Client
	if scope == agent.Local {
		installing = append(installing, client)
	}
	report, err := Init(ctx, repo, installing...)
	if err != nil {
		return nil, err
	}
	m, err := memory.Open(ctx, repo, ActorIn(repo))
	if err != nil {
		return nil, err
	}
	if err = m.SyncView(ctx); err == nil {
		err = WriteRules(ctx, m, client)
	}
	return report.Warnings, errors.Join(err, m.Close())
}

func installWarnings(ctx context.Context, repo *gitstore.Repo, client agent.Client) []string {
	warnings := []string{}
	if path, _ := ProgramOnPath(); path == "" {
		warnings = append(warnings, "git-know is not on PATH: the hooks will work, but the agent cannot run `git know decide` until it is")
	}
	if notice := ways.PlaceOf(repo, "").Notice(); notice != "" {
		warnings = append(warnings, notice)
	}
	if repo == nil {
		return warnings
	}
	for _, name := range ruleFiles(client) {
		if tracked, _ := repo.Tracked(ctx, name); tracked { // a failure of git's shows in the next step
			warnings = append(warnings, "git tracks "+name+", so git know will not keep it up to date")
		}
	}
	return warnings
}

// Uninstall takes our hooks out of a client's settings, and removes its rule
// files. The records stay. The repository may be nil for the user's scope.
func Uninstall(ctx context.Context, repo *gitstore.Repo, client agent.Client, scope agent.Scope) (report agent.Report, err error) {
	var trees []*gitstore.Repo
	if repo != nil {
		if trees, err = repo.Worktrees(ctx); err != nil {
			return report, err
		}
	}
	if report, err = client.Setup.Uninstall(trees, scope); err != nil {
		return report, err
	}
	var failures []error
	for _, tree := range trees {
		failures = append(failures, removeRules(ctx, tree, client))
	}
	if report.Changed && repo != nil && repo.Enabled() { // git need no longer ignore the client's files
		failures = append(failures, repo.Enable(ctx, workingFiles(trees)))
	}
	return report, errors.Join(failures...)
}

// OwnProgram returns the path by which hooks should run this program.
func OwnProgram() (string, error) {
	// A package manager's link outlives the versioned directory that it points into.
	if link, ours := ProgramOnPath(); ours {
		return link, nil
	}
	program, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("finding this program: %w", err)
	}
	return program, nil
}

// ProgramOnPath returns the git-know that `git know` runs, or "", and whether that is this program.
func ProgramOnPath() (path string, ours bool) {
	path, lookErr := exec.LookPath("git-know")
	program, ownErr := os.Executable()
	linkInfo, linkErr := os.Stat(path)
	ownInfo, statErr := os.Stat(program)
	return path, errors.Join(lookErr, ownErr, linkErr, statErr) == nil && os.SameFile(linkInfo, ownInfo)
}
