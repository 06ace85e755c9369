package hooks

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/app"
)

// A Scope says which settings file holds the hooks.
type Scope = agent.Scope

// The scopes.
const (
	Local = agent.Local // this repository's, for all of its work trees
	User  = agent.User  // the user's, for every repository that has had Init
)

// A Report says what a change to the set-up did: the Path of the file that it was about, whether it Changed, and Warnings.
type Report = agent.Report

// Init sets a repository up, as `git know init` does. It is safe to repeat.
func Init(ctx context.Context, repo *gitstore.Repo) (Report, error) { return app.Init(ctx, repo) }

// Deinit undoes Init and a local Install, in every work tree. The records stay.
func Deinit(ctx context.Context, repo *gitstore.Repo) (Report, error) { return app.Deinit(ctx, repo) }

// Install gives Claude Code hooks that run the git-know on PATH, and sets up the
// repository, which may be nil for the user's scope. Installing again changes nothing.
func Install(ctx context.Context, repo *gitstore.Repo, scope Scope) (Report, error) {
	if repo == nil && scope != User {
		return Report{}, errors.New("only the user's scope can do without a repository")
	}
	program, err := installedProgram()
	if err != nil {
		return Report{}, err
	}
	return app.Install(ctx, repo, clients.Default(), scope, program)
}

// Uninstall takes the hooks out of Claude Code's settings, and removes the rule
// files. The records stay. The repository may be nil for the user's scope.
func Uninstall(ctx context.Context, repo *gitstore.Repo, scope Scope) (Report, error) {
	return app.Uninstall(ctx, repo, clients.Default(), scope)
}

// An Installation is what one of Claude Code's settings files says about our hooks.
type Installation struct {
	Path     string
	Scope    Scope    // "" for the project's shared settings, which Install never writes
	Err      error    // why the file cannot be read; the rest is then empty
	Programs []string // the programs that our hooks run
	Gone     string   // one of them that cannot be run
	Missing  []string // of a file that we installed in, the events whose hook is gone or out of date
	Disabled *bool    // its disableAllHooks, if it has one
	Knowhook bool     // it has knowhook's hooks

	repoint func(program string) error
}

// Inspect reads the settings files that apply in a work tree, the one that overrides the others first.
func Inspect(ctx context.Context, repo *gitstore.Repo) (found []Installation, err error) {
	all, err := clients.Default().Setup.Inspect(ctx, repo)
	for _, in := range all {
		found = append(found, Installation{in.Path, in.Scope, in.Err, in.Programs, in.Gone, in.Missing, in.Disabled, in.Knowhook, in.Repoint})
	}
	return found, err
}

// Repoint makes the hooks that are there run the git-know on PATH. It adds none, and leaves the permissions alone.
func (in Installation) Repoint() error {
	if in.Err != nil {
		return in.Err
	}
	program, err := installedProgram()
	if err != nil {
		return err
	}
	return in.repoint(program)
}

// ProgramOnPath returns the git-know that `git know` runs, or "", and whether that is this program.
func ProgramOnPath() (path string, ours bool) { return app.ProgramOnPath() }

// installedProgram is not os.Executable, because the program that calls this package is not git-know.
func installedProgram() (string, error) {
	program, err := exec.LookPath("git-know")
	if err != nil {
		return "", fmt.Errorf("the hooks run git-know, so install it and put it on PATH: %w", err)
	}
	return program, nil
}
