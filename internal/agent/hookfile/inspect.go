package hookfile

import (
	"context"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/safefile"
)

func (l Layout) inspect(ctx context.Context, repo *gitstore.Repo) (found []agent.Installation, err error) {
	trees, err := repo.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	if main := l.settingsTree(repo, trees); !repo.IsRoot(main.Root()) {
		found = append(found, inspectSite(l.openLocal(main)))
	}
	here := inspectSite(l.openLocal(repo))
	if len(here.Programs) == 0 && l.isInstalledIn(trees) && !exists(l.localReceipt(repo)) { // the work tree was added later
		for _, file := range l.ownFiles(agent.Local, "") {
			here.Stale = append(here.Stale, repo.Abs(file.Path))
		}
	}
	found = append(found, here)

	user := inspectSite(l.openUser())
	if l.Settings != nil && l.Settings.Shared != "" {
		if shared := repo.Abs(l.Settings.Shared); shared != user.Path { // they are one file in a repository of dotfiles
			found = append(found, l.inspectShared(shared))
		}
	}
	return append(found, user), nil
}

func (l Layout) inspectShared(path string) agent.Installation {
	in := agent.Installation{Path: path}
	settings, err := openSettings(l.Settings, path, new(receipt), false)
	if in.Err = err; err == nil {
		settings.describe(&in)
	}
	return in
}

// inspectSite describes a site, or else the error of opening it.
func inspectSite(s *site, err error) agent.Installation {
	in := agent.Installation{Path: s.hooksPath(), Scope: s.scope, Err: err, Repoint: s.repoint}
	if err != nil {
		return in
	}
	if s.settings != nil {
		s.settings.describe(&in)
	}
	if !s.installed {
		return in
	}
	for _, file := range s.layout.ownFiles(s.scope, s.receipt.Program) {
		if !safefile.Holds(s.abs(file.Path), []byte(file.Text)) {
			in.Stale = append(in.Stale, s.abs(file.Path))
		}
	}
	if s.settings == nil && exists(in.Path) {
		in.Programs = []string{s.receipt.Program}
		if !canRun(s.receipt.Program) {
			in.Gone = s.receipt.Program
		}
	}
	return in
}

func (s *site) repoint(program string) error {
	if s.settings != nil {
		if err := s.settings.repoint(program); err != nil {
			return err
		}
	}
	if s.installed {
		_, err := s.write(program, s.settings != nil)
		return err
	}
	_, err := s.settings.save()
	return err
}

// describe fills in what a settings file says about our hooks.
func (s *settingsFile) describe(in *agent.Installation) {
	in.Knowhook = s.hasKnowhook()
	if s.spec.Disables != nil {
		in.Disabled = s.spec.Disables(s.file.Bytes())
	}
	for _, event := range s.spec.Events {
		current, former := false, false
		for _, hook := range s.ourHooks(event.Name) {
			program, runs := programOf(hook.line)
			if !runs {
				in.Gone = program
			}
			in.Programs = append(in.Programs, program)
			current = current || hook.matcher == event.Matcher
			former = former || (event.FormerMatcher != "" && hook.matcher == event.FormerMatcher)
		}
		switch {
		case current, former:
		case event.Newer:
			in.Newer = append(in.Newer, event.Name)
		default:
			in.Missing = append(in.Missing, event.Name)
		}
	}
	if len(in.Programs) == 0 && !s.installed {
		in.Missing = nil
		in.Newer = nil
	}
	slices.Sort(in.Programs)
	in.Programs = slices.Compact(in.Programs)
}
