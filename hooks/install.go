package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/team"
	"github.com/git-know/git-know/internal/ways"
)

const localSettings = ".claude/settings.local.json"

// A Scope says which settings file holds the hooks.
type Scope string

// The scopes.
const (
	Local Scope = "local" // this repository's, for all of its work trees
	User  Scope = "user"  // the user's, for every repository that has had init
)

// A Report says what a change to the set-up did.
type Report struct {
	Path     string   `json:"path"` // of the file that it was about
	Changed  bool     `json:"changed"`
	Warnings []string `json:"warnings"`
}

// Init sets a repository up, and adopts its .context.yaml if it has one. It
// checks what it can before it changes anything, and is safe to repeat.
func Init(ctx context.Context, repo *gitstore.Repo, actor memory.Actor) (Report, error) {
	report := Report{Path: repo.Abs(contextfile.Name), Changed: !repo.Enabled(), Warnings: []string{}}
	config, err := repo.Config(ctx)
	if err != nil {
		return report, err
	}
	if _, err := config.Author(); err != nil {
		return report, err
	}
	if err := memory.CheckView(repo); err != nil {
		return report, err
	}
	trees, err := repo.Worktrees(ctx)
	if err != nil {
		return report, err
	}
	if err := repo.Enable(ctx, []string{contextfile.Name, contextRules, usageRules, localSettings}); err != nil {
		return report, err
	}
	m, err := memory.Open(ctx, repo, actor)
	if err != nil {
		return report, err
	}
	// The team's records come first, so that the project is not named a second time.
	if warning, err := joinTeam(ctx, m, report.Changed); err != nil {
		return report, errors.Join(err, m.Close())
	} else if warning != "" {
		report.Warnings = append(report.Warnings, warning)
	}
	err = m.Begin(ctx, filepath.Base(trees[0].Root()))
	return report, errors.Join(err, m.Close())
}

// joinTeam sets up the refspecs and, the first time, fetches. Being offline is only a warning.
func joinTeam(ctx context.Context, m *memory.Memory, first bool) (warning string, err error) {
	c, err := team.Connect(ctx, m, true)
	switch {
	case errors.Is(err, gitstore.ErrNoRemote):
		return "", nil
	case err != nil || !first && m.Index.Merged() != "":
		return "", err
	}
	merged, err := c.PullWithin(ctx, 20*time.Second)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return "the team's records could not be fetched from " + c.Remote() + " (" + reason + "); the next `git fetch` brings them", nil
	}
	return merged.Notice(), nil
}

func userDir() (string, error) {
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".claude"), err
}

func openLocal(tree *gitstore.Repo) (*settingsFile, error) {
	return openSettings(tree.Abs(localSettings), filepath.Join(tree.TreeStateDir(), "install.json"))
}

func openUser() (*settingsFile, error) {
	dir, err := userDir()
	if err != nil {
		return nil, err
	}
	return openSettings(filepath.Join(dir, "settings.json"), filepath.Join(dir, "git-know.json"))
}

// Install adds the hooks to Claude Code's settings, and sets up the repository,
// which may be nil for the user's scope. Installing again changes nothing.
func Install(ctx context.Context, repo *gitstore.Repo, actor memory.Actor, scope Scope) (Report, error) {
	s, err := settingsFor(ctx, repo, scope)
	if err != nil {
		return Report{}, err
	}
	line, err := hookLine()
	if err != nil {
		return Report{}, err
	}
	if err := s.add(line); err != nil {
		return Report{}, err
	}
	report := Report{Path: s.path, Warnings: installWarnings(ctx, repo, s.path)}
	if repo != nil {
		warnings, err := setUp(ctx, repo, actor)
		if report.Warnings = append(report.Warnings, warnings...); err != nil {
			return report, err
		}
	}
	// The receipt goes first: one without hooks is harmless, hooks without one are not undone exactly.
	if err := s.saveReceipt(); err != nil {
		return report, err
	}
	report.Changed, err = s.save()
	return report, err
}

func settingsFor(ctx context.Context, repo *gitstore.Repo, scope Scope) (*settingsFile, error) {
	if scope == User {
		return openUser()
	}
	trees, err := repo.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	// The client reads the main checkout's local settings in every linked work tree, too.
	if !trees[0].Linked() {
		repo = trees[0]
	}
	if tracked, err := repo.Tracked(ctx, localSettings); err != nil {
		return nil, err
	} else if tracked {
		return nil, fmt.Errorf("git tracks %s, and the hooks name a path on this machine; use --scope user", localSettings)
	}
	return openLocal(repo)
}

func setUp(ctx context.Context, repo *gitstore.Repo, actor memory.Actor) (warnings []string, err error) {
	report, err := Init(ctx, repo, actor)
	if err != nil {
		return nil, err
	}
	m, err := memory.Open(ctx, repo, actor)
	if err != nil {
		return nil, err
	}
	if err = m.SyncView(ctx); err == nil {
		err = Sync(ctx, m)
	}
	return report.Warnings, errors.Join(err, m.Close())
}

func installWarnings(ctx context.Context, repo *gitstore.Repo, target string) []string {
	warnings := []string{}
	if link, _ := programOnPath(); link == "" {
		warnings = append(warnings, "git-know is not on PATH: the hooks will work, but the agent cannot run `git know decide` until it is")
	}
	if notice := ways.PlaceOf(repo, "").Notice(); notice != "" {
		warnings = append(warnings, notice)
	}
	paths := []string{target}
	if dir, err := userDir(); err == nil {
		paths = append(paths, filepath.Join(dir, "settings.json"))
	}
	if repo != nil {
		paths = append(paths, repo.Abs(localSettings), repo.Abs(".claude/settings.json"))
		for _, name := range []string{contextRules, usageRules} {
			if tracked, _ := repo.Tracked(ctx, name); tracked { // a failure of git's shows in the next step
				warnings = append(warnings, "git tracks "+name+", so git know will not keep it up to date")
			}
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if s, err := openSettings(path, ""); err == nil && s.hasKnowhook() {
			warnings = append(warnings, path+" has knowhook's hooks, which write the same rule files and brief the agent a second time; "+
				"take them out with knowhook's own uninstall command")
		}
	}
	return warnings
}

// Uninstall takes the hooks out of Claude Code's settings, and removes the rule
// files. The records stay. The repository may be nil for the user's scope.
func Uninstall(ctx context.Context, repo *gitstore.Repo, scope Scope) (Report, error) {
	report := Report{Warnings: []string{}}
	var trees []*gitstore.Repo
	var err error
	if repo != nil {
		if trees, err = repo.Worktrees(ctx); err != nil {
			return report, err
		}
	}
	// Every file is parsed before any is changed.
	user, userErr := openUser()
	var local []*settingsFile
	for _, tree := range trees {
		s, err := openLocal(tree)
		if err == nil {
			local = append(local, s)
		} else if scope == Local {
			return report, err
		}
	}
	targets, others := local, []*settingsFile{user}
	if scope == User {
		if userErr != nil {
			return report, userErr
		}
		targets, others = others, targets
	} else if userErr != nil {
		others = nil
	}
	for _, s := range targets {
		if report.Path = cmp.Or(report.Path, s.path); s.remove() {
			if _, err := s.save(); err != nil {
				return report, err
			}
			report.Path, report.Changed = s.path, true
		}
		if err := safefile.Remove(s.receiptPath); err != nil {
			return report, err
		}
	}
	for _, s := range others {
		if s.hasHook(s.isOurs) {
			report.Warnings = append(report.Warnings, "the hooks are still in "+s.path+"; `git know claude uninstall --scope "+
				map[Scope]string{Local: "user", User: "local"}[scope]+"` takes those out")
		}
	}
	for _, tree := range trees {
		err = errors.Join(err, removeRules(ctx, tree))
	}
	return report, err
}

// removeRules deletes the rule files that we wrote, and not knowhook's of the same names.
func removeRules(ctx context.Context, tree *gitstore.Repo) error {
	removed := false
	for _, name := range []string{contextRules, usageRules} {
		text, err := safefile.Read(tree.Abs(name))
		if err != nil {
			return err
		}
		if tracked, err := tree.Tracked(ctx, name); err != nil {
			return err
		} else if !tracked && strings.Contains(string(text), "git know") {
			if err := os.Remove(tree.Abs(name)); err != nil {
				return err
			}
			removed = true
		}
	}
	for _, dir := range []string{".claude/rules", ".claude"} {
		if info, err := os.Lstat(tree.Abs(dir)); removed && err == nil && info.IsDir() {
			_ = os.Remove(tree.Abs(dir)) // succeeds only if it is empty
		}
	}
	return nil
}

// Deinit undoes Init and a local Install, in every work tree. The records stay.
func Deinit(ctx context.Context, repo *gitstore.Repo) (Report, error) {
	trees, err := repo.Worktrees(ctx)
	if err != nil {
		return Report{}, err
	}
	report, err := Uninstall(ctx, repo, Local)
	if err != nil {
		return report, err
	}
	// Hooks in the user's settings do nothing here from now on, so they need no warning.
	report = Report{Path: repo.Root(), Changed: report.Changed || repo.Enabled(), Warnings: []string{}}
	if !repo.Enabled() {
		return report, nil
	}
	for _, tree := range trees {
		m, err := memory.Open(ctx, tree, memory.Actor{Origin: gitstore.Person})
		if err != nil {
			return report, err
		}
		kept, err := m.RemoveView(ctx)
		if err := errors.Join(err, m.Close()); err != nil {
			return report, err
		}
		if kept {
			report.Warnings = append(report.Warnings, "kept "+m.ViewPath()+", which has text of yours that no record holds")
		}
	}
	return report, repo.Disable(ctx)
}
