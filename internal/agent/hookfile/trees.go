package hookfile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/plain"
)

// isBareClone reports whether a repository has no main checkout.
func isBareClone(trees []*gitstore.Repo) bool { return trees[0].Linked() || trees[0].Bare() }

// settingsInEveryTree reports whether each work tree needs settings of its own, and cannot use the main checkout's.
func (l Layout) settingsInEveryTree(trees []*gitstore.Repo) bool {
	if l.settingsName(agent.Local) == "" || (l.Settings.BareIsMain && trees[0].Bare()) {
		return false
	}
	return l.Settings.InEveryTree || l.Settings.OnlyWhereStarted || isBareClone(trees)
}

// settingsTree returns the work tree whose settings the client reads in this one.
func (l Layout) settingsTree(here *gitstore.Repo, trees []*gitstore.Repo) *gitstore.Repo {
	if l.settingsName(agent.Local) == "" || l.settingsInEveryTree(trees) {
		return here
	}
	return trees[0]
}

// coverage says where an installation holds, if that is not all of the repository for good.
func (l Layout) coverage(ctx context.Context, scope agent.Scope, targets []target) (notes []string) {
	startMatters := l.Settings != nil && l.Settings.OnlyWhereStarted
	if scope == agent.User {
		if startMatters {
			notes = append(notes, "on this system only your own settings load in a subdirectory; the hooks act wherever `git know init` has been run")
		}
		return notes
	}
	userScope := fmt.Sprintf("`git know install %s --scope user`", l.Client)
	if startMatters {
		notes = append(notes, "they load only in a session that is started at the top of the work tree; "+userScope+" covers subdirectories too")
	}
	trees, err := targets[0].tree.Worktrees(ctx)
	covered := len(slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return t.tree.Bare() }))
	if covered > 1 || (err == nil && isBareClone(trees)) {
		notes = append(notes, fmt.Sprintf("this covers the %s there now; a later one is covered once a session has ended in one of "+
			"these, or from the start by %s", plain.Count(covered, "work tree"), userScope))
	}
	return notes
}

// coverNewTrees repeats a local installation in the work trees that were added after it, and need one of their own.
func (l Layout) coverNewTrees(ctx context.Context, trees []*gitstore.Repo) error {
	isNew := func(tree *gitstore.Repo) bool { return !exists(l.localReceipt(tree)) }
	if !l.isInstalledIn(trees) || !slices.ContainsFunc(trees, isNew) {
		return nil
	}
	sites, _ := l.openAll(trees, agent.Local) // doctor reports a file that cannot be read
	at := slices.IndexFunc(sites, func(s *site) bool { return s.receipt.Program != "" && s.hasOurs() })
	if at < 0 {
		return nil
	}
	targets, err := l.targets(ctx, sites[at].tree, agent.Local)
	program := sites[at].receipt.Program
	for _, t := range targets {
		if !isNew(t.tree) || t.prepare(ctx, program) != nil { // its branch may track a file of that name, which install explains
			continue
		}
		_, writeErr := t.write(program, t.withSettings)
		err = errors.Join(err, writeErr)
	}
	return err
}
