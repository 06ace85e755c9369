package agent

import (
	"context"

	"github.com/git-know/git-know/gitstore"
)

// Setup connects a client to git know, and disconnects it.
// A program is the path of the git-know that the hooks are to run.
type Setup struct {
	// Found reports whether the client is on this machine.
	Found func() bool
	// The rule files, from a work tree's root. A client that has none is given the usage rule at each start.
	ContextRules, UsageRules string
	// BorrowedRules is another client's UsageRules, if this one reads that too.
	BorrowedRules string
	// Serves, if it is not nil, reports whether hooks that run in every repository were installed for this one.
	Serves func(*gitstore.Repo) bool
	// WorkingFiles lists the other files that Install writes in a work tree. Git is told to ignore them all.
	WorkingFiles func() []string
	// IsInstalledIn reports whether any of a repository's work trees has a local installation.
	IsInstalledIn func(trees []*gitstore.Repo) bool

	// UsualScope is the one for a user who names none. It is the user's where local hooks would miss sessions.
	UsualScope Scope
	// CoverNewTrees repeats a local installation in those of a repository's work trees that were added after it.
	CoverNewTrees func(ctx context.Context, trees []*gitstore.Repo) error
	// Install changes nothing until its plan is applied. For the user's scope, repo may be nil.
	Install func(ctx context.Context, repo *gitstore.Repo, scope Scope, program string) (Plan, error)
	// Uninstall undoes Install exactly, given every work tree of the repository.
	Uninstall func(trees []*gitstore.Repo, scope Scope) (Report, error)
	// Inspect reads the settings files that apply in a work tree, the one that overrides the others first.
	Inspect func(ctx context.Context, repo *gitstore.Repo) ([]Installation, error)
	// OffSwitch names the setting behind Installation.Disabled.
	OffSwitch string
	// RunsTwice says that the client handles each event twice if both scopes have the same hooks.
	RunsTwice bool

	// SettingsFiles lists the files that may hold anybody's hooks for a project's directory.
	SettingsFiles func(project string) []string
	// HookLines returns the commands of all hooks in the text of such a file.
	HookLines func(text string) []string
}

// AllowedCommands lists the commands that an agent may run unasked: those that record and
// those that read. Whatever publishes, vouches or deletes is left to the user.
func AllowedCommands() []string {
	return append(RecordingCommands(), "sync", "show", "log", "diff", "search", "sessions", "why", "map",
		"ways list", "ways show", "ways match", "ways lint", "ways stats")
}

// RecordingCommands lists those of them that write to .git. Restore notes which session the agent takes up.
func RecordingCommands() []string {
	return []string{"decide", "reject", "learn", "amend", "update", "snapshot", "restore"}
}

// A Scope says which settings file holds the hooks.
type Scope string

// The scopes.
const (
	Local Scope = "local" // this repository's, for all of its work trees
	User  Scope = "user"  // the user's, for every repository that has had init
)

// A Plan is an installation that has been checked, and not yet written.
type Plan struct {
	Path     string // of the file that gets the hooks
	Warnings []string
	Notes    []string // a step that is the user's to take, and what was allowed
	Apply    func() (changed bool, err error)
}

// A Report says what a change to the set-up did.
type Report struct {
	Path     string   `json:"path"` // of the file that it was about
	Changed  bool     `json:"changed"`
	Warnings []string `json:"warnings"`
	Notes    []string `json:"notes,omitempty"`
}

// An Installation is what one settings file says about our hooks.
type Installation struct {
	Path     string
	Scope    Scope    // "" for the project's shared settings, which Install never writes
	Err      error    // why the file cannot be read; the rest is then empty
	Programs []string // the programs that our hooks run
	Gone     string   // one of them that cannot be run
	Missing  []string // of a file that we installed in, the events whose hook is gone or out of date
	Newer    []string // and those without a hook that an earlier release did without, too
	Stale    []string // the files of our own that are gone or out of date
	Awaits   string   // the step that the user has yet to take before the client runs the hooks
	Disabled *bool    // whether it switches all hooks off, if it says
	Knowhook bool     // it has knowhook's hooks

	// Repoint makes the hooks that are there run another program. It adds none, and leaves the permissions alone.
	Repoint func(program string) error
}
