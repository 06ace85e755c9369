package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
)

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

	file *settingsFile
}

// Inspect reads the settings files that apply in a work tree, the one that overrides the others first.
func Inspect(ctx context.Context, repo *gitstore.Repo) ([]Installation, error) {
	trees, err := repo.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	var found []Installation
	if main := trees[0]; !main.Linked() && main.Root() != repo.Root() {
		found = append(found, inspect(Local, main.Abs(localSettings))(openLocal(main)))
	}
	found = append(found, inspect(Local, repo.Abs(localSettings))(openLocal(repo)))
	user, shared := inspect(User, "the user's settings")(openUser()), repo.Abs(".claude/settings.json")
	if user.Path != shared { // they are one file in a repository of dotfiles
		found = append(found, inspect("", shared)(openSettings(shared, "")))
	}
	return append(found, user), nil
}

func inspect(scope Scope, path string) func(*settingsFile, error) Installation {
	return func(s *settingsFile, err error) Installation {
		if err != nil {
			return Installation{Path: path, Scope: scope, Err: err}
		}
		in := Installation{Path: s.path, Scope: scope, Knowhook: s.hasKnowhook(), Disabled: disablesHooks(s), file: s}
		for _, h := range handlers() {
			current := false
			for _, group := range s.groups(h.event) {
				for _, hook := range group.Hooks {
					if !s.isOurs(hook) {
						continue
					}
					program, runs := programOf(hook.Command)
					if !runs {
						in.Gone = program
					}
					in.Programs, current = append(in.Programs, program), current || group.Matcher == h.matcher
				}
			}
			if !current {
				in.Missing = append(in.Missing, h.event)
			}
		}
		if slices.Sort(in.Programs); len(in.Programs) == 0 && !s.installed {
			in.Missing = nil
		}
		in.Programs = slices.Compact(in.Programs)
		return in
	}
}

// disablesHooks returns nil if the file does not say.
func disablesHooks(s *settingsFile) *bool {
	var switches struct{ DisableAllHooks *bool }
	data, _ := plain.Decode(s.file.Bytes())
	_ = json.Unmarshal(data, &switches) // a value of another type says nothing
	return switches.DisableAllHooks
}

// programOf undoes hookLine. A line that the user has rewritten is the shell's to interpret, and is taken to work.
func programOf(line string) (program string, runs bool) {
	program = strings.TrimSuffix(line, hookSuffix)
	if len(program) > 2 && program[0] == '\'' && program[len(program)-1] == '\'' {
		program = strings.ReplaceAll(program[1:len(program)-1], `'\''`, "'")
	} else if !plainPath().MatchString(program) {
		return program, true
	}
	_, err := exec.LookPath(program)
	return program, err == nil
}

// Repoint makes the hooks that are there run this program. It adds none, and leaves the permissions alone.
func (in Installation) Repoint() error {
	line, err := hookLine()
	if err != nil {
		return err
	}
	s := in.file
	for _, h := range handlers() {
		if !slices.ContainsFunc(s.groups(h.event), func(group hookGroup) bool { return slices.ContainsFunc(group.Hooks, s.isOurs) }) {
			continue
		}
		s.removeHooks(h.event, nil)
		group, err := json.Marshal(hookGroup{h.matcher, []hookCommand{{"command", line, hookTimeout}}})
		if err := errors.Join(err, s.file.Append("/hooks/"+h.event, group)); err != nil {
			return s.explain(err)
		}
	}
	if s.receipt.Command = line; s.installed {
		if err := s.saveReceipt(); err != nil {
			return err
		}
	}
	_, err = s.save()
	return err
}

// ProgramOnPath returns the git-know that `git know` runs, or "", and whether that is this program.
func ProgramOnPath() (path string, ours bool) { return programOnPath() }
