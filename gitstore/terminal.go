package gitstore

import (
	"context"
	"os"
	"strconv"
	"strings"
)

// Pager returns the shell command of git's pager in the current directory,
// which need not be in a repository. It is "" if output is not to be paged.
func Pager(ctx context.Context) (string, error) {
	var git runner
	own, err := git.lookUp(ctx, "config", "--type=bool-or-str", "--get", "pager.know")
	if err != nil || own == "false" {
		return "", err
	}
	pager := own
	if _, overridden := os.LookupEnv("GIT_PAGER"); overridden || own == "" || own == "true" {
		pager, err = git.run(ctx, "var", "GIT_PAGER")
	}
	if pager = strings.TrimSpace(pager); pager == "cat" {
		return "", err
	}
	return pager, err
}

// Colours reports whether color.know, or else color.ui, asks for colour in the current directory.
func Colours(ctx context.Context, toTerminal bool) (bool, error) {
	if !toTerminal && !mayColourPipes(ctx) {
		return false, nil
	}
	answer, err := runner{}.run(ctx, "config", "--get-colorbool", "color.know", strconv.FormatBool(toTerminal))
	return answer == "true", err
}

// mayColourPipes spares most commands a process, by looking at the settings that a repository has cached.
func mayColourPipes(ctx context.Context) bool {
	repo, err := Find(ctx, ".")
	if err != nil || !repo.Enabled() {
		return true
	}
	config, err := repo.Config(ctx)
	return err != nil || strings.EqualFold(config.Get("color.know"), "always") || strings.EqualFold(config.Get("color.ui"), "always")
}

// BranchNames lists the local branches, for a shell to complete.
func (r *Repo) BranchNames(ctx context.Context) ([]string, error) {
	out, err := r.git.run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--sort=-committerdate", "refs/heads/")
	return strings.Fields(out), err
}
