// Package hookfile puts our hooks into a client's files, and takes them out again exactly.
// A client describes its files in a [Layout], which does the rest.
package hookfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
)

// A Layout says where a client looks for hooks. Its paths have forward slashes, and start
// at the work tree's root for the local scope and at the user's directory for the user's.
type Layout struct {
	Client  string // its name in commands
	Program string // the client's own, as people type it
	UserDir func() (string, error)

	// Settings is the file that we share with the user, if the client has one.
	Settings *Settings
	// OwnFiles returns the files that hold nothing but ours, the one with the hooks first. Each must name git know.
	// Every work tree gets the local ones. Their paths must not depend on the program.
	OwnFiles func(scope agent.Scope, program string) []File

	// Notes returns what install tells the user: a step that is theirs to take, and what was allowed.
	Notes func(scope agent.Scope) []string
	// RunsTwice says that the client runs a hook of both scopes even if their lines are the same.
	RunsTwice bool
}

// A File is one that is wholly ours.
type File struct{ Path, Text string }

// Settings describes a JSON file in which "hooks" holds a list of groups for each event.
type Settings struct {
	Local, User string // "" for a scope that has no such file
	Shared      string // the team's, which may have hooks of ours that we did not write
	// InEveryTree says that a work tree reads only its own file, and not the main checkout's.
	InEveryTree bool
	// BareIsMain says that the client takes the directory whose .git is a bare clone for the main checkout.
	BareIsMain bool
	// OnlyWhereStarted says that the client reads no local file but that in the directory which it is started in.
	OnlyWhereStarted bool

	Events []Event
	// Arguments follow `hook` in each line.
	Arguments []string
	// Timeout is in the client's unit. It is a backstop, well beyond every handler's own deadline.
	Timeout float64

	// Allowed are the rules to add to the list at the JSON pointer AllowList.
	AllowList string
	Allowed   []string
	// Disables reads the setting that turns all hooks off, and returns nil if the file does not say.
	Disables func(text []byte) *bool
}

// An Event is one that we install a hook for.
type Event struct {
	Name    string
	Matcher string // its tools; "" is all of them
	Newer   bool   // the first release did without it, and that release's hooks still work

	Timeout      float64 // if it is not that of the other events
	ContextLimit *int    // if it is not nil, the hook's additionalContextLimit
	// FormerMatcher is an earlier release's, if that still does on this system.
	FormerMatcher string
}

// Setup returns the part of a client's set-up that follows from its layout.
func (l Layout) Setup() agent.Setup {
	return agent.Setup{
		Found:         l.found,
		WorkingFiles:  l.workingFiles,
		IsInstalledIn: l.isInstalledIn,
		RunsTwice:     l.RunsTwice,
		UsualScope:    l.usualScope(),
		CoverNewTrees: l.coverNewTrees,
		Install:       l.install,
		Uninstall:     l.uninstall,
		Inspect:       l.inspect,
		SettingsFiles: l.settingsFiles,
		HookLines:     hookLines,
	}
}

func (l Layout) usualScope() agent.Scope {
	if l.Settings != nil && l.Settings.OnlyWhereStarted {
		return agent.User
	}
	return agent.Local
}

// found reports whether the client is on PATH, or has been run by this user.
func (l Layout) found() bool {
	if _, err := exec.LookPath(l.Program); err == nil {
		return true
	}
	dir, err := l.UserDir()
	return err == nil && exists(dir)
}

func (l Layout) workingFiles() (paths []string) {
	if name := l.settingsName(agent.Local); name != "" {
		paths = append(paths, name)
	}
	for _, file := range l.ownFiles(agent.Local, "") {
		paths = append(paths, file.Path)
	}
	return paths
}

func (l Layout) isInstalledIn(trees []*gitstore.Repo) bool {
	return slices.ContainsFunc(trees, func(tree *gitstore.Repo) bool { return exists(l.localReceipt(tree)) })
}

func (l Layout) settingsName(scope agent.Scope) string {
	switch {
	case l.Settings == nil:
		return ""
	case scope == agent.User:
		return l.Settings.User
	}
	return l.Settings.Local
}

func (l Layout) ownFiles(scope agent.Scope, program string) []File {
	if l.OwnFiles == nil {
		return nil
	}
	return l.OwnFiles(scope, program)
}

// UserDir returns the directory that a variable names or, if it is not set, one in the home directory.
func UserDir(variable, inHome string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, inHome), err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
