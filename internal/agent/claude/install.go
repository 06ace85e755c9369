package claude

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/safefile"
)

func install(ctx context.Context, repo *gitstore.Repo, scope agent.Scope, program string) (agent.Plan, error) {
	s, err := openScope(ctx, repo, scope)
	if err != nil {
		return agent.Plan{}, err
	}
	if err := s.add(hookLine(program)); err != nil {
		return agent.Plan{}, err
	}
	apply := func() (bool, error) {
		// The receipt goes first: one without hooks is harmless, hooks without one are not undone exactly.
		if err := s.saveReceipt(); err != nil {
			return false, err
		}
		return s.save()
	}
	return agent.Plan{Path: s.path, Warnings: knowhookWarnings(repo, s.path), Apply: apply}, nil
}

func openScope(ctx context.Context, repo *gitstore.Repo, scope agent.Scope) (*settingsFile, error) {
	if scope == agent.User {
		return openUser()
	}
	tree, err := mainTree(ctx, repo)
	if err != nil {
		return nil, err
	}
	tracked, err := tree.Tracked(ctx, localSettings)
	if err != nil {
		return nil, err
	}
	if tracked {
		return nil, fmt.Errorf("git tracks %s, and the hooks name a path on this machine; use --scope user", localSettings)
	}
	return openLocal(tree)
}

// mainTree returns the main checkout, whose local settings the client reads in every work tree. A bare clone has none.
func mainTree(ctx context.Context, repo *gitstore.Repo) (*gitstore.Repo, error) {
	trees, err := repo.Worktrees(ctx)
	if err != nil || trees[0].Linked() {
		return repo, err
	}
	return trees[0], nil
}

func knowhookWarnings(repo *gitstore.Repo, target string) (warnings []string) {
	project := ""
	if repo != nil {
		project = repo.Root()
	}
	paths := append(settingsFiles(project), target)
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if s, err := openSettings(path, ""); err == nil && s.hasKnowhook() {
			warnings = append(warnings, path+" has knowhook's hooks, which write the same rule files and brief the agent a second time; "+
				"take them out with knowhook's own uninstall command")
		}
	}
	return warnings
}

func uninstall(trees []*gitstore.Repo, scope agent.Scope) (agent.Report, error) {
	report := agent.Report{Warnings: []string{}}
	targets, err := openAll(trees, scope) // every file is parsed before any is changed
	if err != nil {
		return report, err
	}
	for _, s := range targets {
		report.Path = cmp.Or(report.Path, s.path)
		if s.remove() {
			if _, err := s.save(); err != nil {
				return report, err
			}
			report.Path = s.path
			report.Changed = true
		}
		if err := safefile.Remove(s.receiptPath); err != nil {
			return report, err
		}
	}
	otherScope := agent.User
	if scope == agent.User {
		otherScope = agent.Local
	}
	others, _ := openAll(trees, otherScope) // a broken file there costs only its warning
	for _, s := range others {
		if s.hasHook(s.isOurs) {
			report.Warnings = append(report.Warnings,
				fmt.Sprintf("the hooks are still in %s; `git know claude uninstall --scope %s` takes those out", s.path, otherScope))
		}
	}
	return report, nil
}

// openAll returns the files of a scope that can be read, and the error of the first that cannot.
func openAll(trees []*gitstore.Repo, scope agent.Scope) (files []*settingsFile, firstErr error) {
	keep := func(s *settingsFile, err error) {
		firstErr = cmp.Or(firstErr, err)
		if err == nil {
			files = append(files, s)
		}
	}
	if scope == agent.User {
		keep(openUser())
		return files, firstErr
	}
	for _, tree := range trees {
		keep(openLocal(tree))
	}
	return files, firstErr
}
