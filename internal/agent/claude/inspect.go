package claude

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/plain"
)

func inspect(ctx context.Context, repo *gitstore.Repo) (found []agent.Installation, err error) {
	main, err := mainTree(ctx, repo)
	if err != nil {
		return nil, err
	}
	if !repo.IsRoot(main.Root()) {
		found = append(found, inspectLocal(main))
	}
	found = append(found, inspectLocal(repo))

	s, err := openUser()
	user := installation(agent.User, "the user's settings", s, err)
	if shared := repo.Abs(sharedSettings); shared != user.Path { // they are one file in a repository of dotfiles
		s, err := openSettings(shared, "")
		found = append(found, installation("", shared, s, err))
	}
	return append(found, user), nil
}

func inspectLocal(tree *gitstore.Repo) agent.Installation {
	s, err := openLocal(tree)
	return installation(agent.Local, tree.Abs(localSettings), s, err)
}

// installation describes a settings file, or else the error of opening the one with that name.
func installation(scope agent.Scope, name string, s *settingsFile, err error) agent.Installation {
	if err != nil {
		return agent.Installation{Path: name, Scope: scope, Err: err}
	}
	in := agent.Installation{Path: s.path, Scope: scope, Knowhook: s.hasKnowhook(), Disabled: s.disablesHooks(), Repoint: s.repoint}
	for _, event := range hookedEvents {
		current := false
		for _, hook := range s.ourHooks(event.name) {
			program, runs := programOf(hook.line)
			if !runs {
				in.Gone = program
			}
			in.Programs = append(in.Programs, program)
			current = current || hook.matcher == event.matcher
		}
		switch {
		case current:
		case slices.Contains(newerEvents, event.name):
			in.Newer = append(in.Newer, event.name)
		default:
			in.Missing = append(in.Missing, event.name)
		}
	}
	if len(in.Programs) == 0 && !s.installed {
		in.Missing = nil
		in.Newer = nil
	}
	slices.Sort(in.Programs)
	in.Programs = slices.Compact(in.Programs)
	return in
}

// disablesHooks returns nil if the file does not say.
func (s *settingsFile) disablesHooks() *bool {
	data, _ := plain.Decode(s.file.Bytes()) // it has been parsed, so this only drops a byte-order mark
	return fields[struct{ DisableAllHooks *bool }](data).DisableAllHooks
}

func hookLines(text string) (lines []string) {
	type hook struct {
		Command string
		Args    []string
	}
	type file struct {
		Hooks map[string][]struct{ Hooks []hook }
	}
	for _, groups := range fields[file](json.RawMessage(text)).Hooks {
		for _, group := range groups {
			for _, hook := range group.Hooks {
				lines = append(lines, hook.Command+" "+strings.Join(hook.Args, " "))
			}
		}
	}
	return lines
}
