package hookfile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
)

// A target is a site that an installation writes to.
type target struct {
	*site
	withSettings bool // a linked work tree may get our own files alone
}

func (l Layout) install(ctx context.Context, repo *gitstore.Repo, scope agent.Scope, program string) (agent.Plan, error) {
	targets, err := l.targets(ctx, repo, scope)
	if err != nil {
		return agent.Plan{}, err
	}
	for _, t := range targets {
		if err := t.prepare(ctx, program); err != nil {
			return agent.Plan{}, err
		}
	}
	plan := agent.Plan{Path: targets[0].hooksPath(), Warnings: l.knowhookWarnings(repo, targets[0].hooksPath())}
	plan.Notes = l.coverage(ctx, scope, targets)
	if l.Notes != nil {
		plan.Notes = append(plan.Notes, l.Notes(scope)...)
	}
	if l.RunsTwice {
		for _, remains := range l.inOtherScope(treesOf(ctx, repo), scope) {
			plan.Warnings = append(plan.Warnings, "each event will be handled twice, since "+remains)
		}
	}
	plan.Apply = func() (changed bool, err error) {
		for _, t := range targets {
			wrote, err := t.write(program, t.withSettings)
			if err != nil {
				return changed, err
			}
			changed = changed || wrote
		}
		return changed, nil
	}
	return plan, nil
}

// targets returns the sites of a scope that have something to be written, the one whose settings apply here first.
func (l Layout) targets(ctx context.Context, repo *gitstore.Repo, scope agent.Scope) ([]target, error) {
	if scope == agent.User {
		s, err := l.openUser()
		return []target{{s, s.settings != nil}}, err
	}
	trees, err := repo.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	first := l.settingsTree(repo, trees)
	inEveryTree := l.settingsInEveryTree(trees)
	others := slices.DeleteFunc(trees, func(tree *gitstore.Repo) bool { return first.IsRoot(tree.Root()) })
	var targets []target
	for _, tree := range append([]*gitstore.Repo{first}, others...) {
		withSettings := l.settingsName(scope) != "" && (tree == first || inEveryTree)
		if !withSettings && len(l.ownFiles(scope, "")) == 0 {
			continue
		}
		s, err := l.openLocal(tree)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target{s, withSettings})
	}
	return targets, nil
}

// prepare checks that the files may be written, and edits the settings in memory.
func (t target) prepare(ctx context.Context, program string) error {
	for _, file := range t.layout.ownFiles(t.scope, program) {
		if err := t.checkUntracked(ctx, file.Path); err != nil {
			return err
		}
		if path := t.abs(file.Path); exists(path) && !isOurs(path) {
			return fmt.Errorf("%s is there already, and git know did not write it; rename it and run this again", path)
		}
	}
	if !t.withSettings {
		return nil
	}
	if err := t.checkUntracked(ctx, t.layout.settingsName(t.scope)); err != nil {
		return err
	}
	return t.settings.add(program)
}

func (t target) checkUntracked(ctx context.Context, name string) error {
	if t.tree == nil {
		return nil
	}
	tracked, err := t.tree.Tracked(ctx, name)
	if tracked {
		return fmt.Errorf("git tracks %s, and the hooks name a path on this machine; use --scope user", name)
	}
	return err
}

// settingsFiles lists the files that may hold anybody's hooks: the user's, and then the project's unless that is "".
func (l Layout) settingsFiles(project string) (paths []string) {
	if l.Settings == nil {
		return nil
	}
	add := func(dir, name string) {
		if dir != "" && name != "" {
			paths = append(paths, (&site{dir: dir}).abs(name))
		}
	}
	if dir, err := l.UserDir(); err == nil {
		add(dir, l.Settings.User)
	}
	add(project, l.Settings.Shared)
	add(project, l.Settings.Local)
	return paths
}

func (l Layout) knowhookWarnings(repo *gitstore.Repo, target string) (warnings []string) {
	if l.Settings == nil {
		return nil
	}
	project := ""
	if repo != nil {
		project = repo.Root()
	}
	paths := append(l.settingsFiles(project), target)
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if s, err := openSettings(l.Settings, path, new(receipt), false); err == nil && s.hasKnowhook() {
			warnings = append(warnings, path+" has knowhook's hooks, which write the same rule files and brief the agent a second time; "+
				"take them out with knowhook's own uninstall command")
		}
	}
	return warnings
}

func (l Layout) uninstall(trees []*gitstore.Repo, scope agent.Scope) (agent.Report, error) {
	report := agent.Report{Warnings: []string{}}
	sites, err := l.openAll(trees, scope) // every file is parsed before any is changed
	if err != nil {
		return report, err
	}
	for _, s := range sites {
		changed, err := s.clear()
		if err != nil {
			return report, err
		}
		if report.Path == "" || (changed && !report.Changed) {
			report.Path = s.hooksPath()
		}
		report.Changed = report.Changed || changed
	}
	report.Warnings = append(report.Warnings, l.inOtherScope(trees, scope)...)
	return report, nil
}

// inOtherScope returns a warning if the other scope has our hooks.
func (l Layout) inOtherScope(trees []*gitstore.Repo, scope agent.Scope) []string {
	other := agent.User
	if scope == agent.User {
		other = agent.Local
	}
	sites, _ := l.openAll(trees, other) // a broken file there costs only its warning
	i := slices.IndexFunc(sites, (*site).hasOurs)
	if i < 0 {
		return nil
	}
	return []string{fmt.Sprintf("the hooks are still in %s; `git know uninstall %s --scope %s` takes those out", sites[i].hooksPath(), l.Client, other)}
}

// treesOf returns none for no repository, or if git cannot list them.
func treesOf(ctx context.Context, repo *gitstore.Repo) (trees []*gitstore.Repo) {
	if repo != nil {
		trees, _ = repo.Worktrees(ctx)
	}
	return trees
}

// openAll returns the sites of a scope that can be read, and the error of the first that cannot and may hold hooks of ours.
func (l Layout) openAll(trees []*gitstore.Repo, scope agent.Scope) (sites []*site, firstErr error) {
	keep := func(s *site, err error) {
		if err == nil {
			sites = append(sites, s)
		} else if s.installed || isOurs(s.hooksPath()) {
			firstErr = cmp.Or(firstErr, err)
		}
	}
	if scope == agent.User {
		keep(l.openUser())
		return sites, firstErr
	}
	for _, tree := range trees {
		keep(l.openLocal(tree))
	}
	return sites, firstErr
}
