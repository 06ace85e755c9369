package gemini

// Both scopes install the one extension. It stays while anything has a claim on it, and its hooks act only for those.

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/hookfile"
	"github.com/git-know/git-know/internal/safefile"
)

func setup() agent.Setup {
	s := extension().Setup()
	s.Install = install
	s.Uninstall = uninstall
	s.Inspect = inspect
	s.Serves = serves
	s.IsInstalledIn = func(trees []*gitstore.Repo) bool { return len(trees) > 0 && isClaimedBy(trees[0]) }
	s.CoverNewTrees = func(context.Context, []*gitstore.Repo) error { return nil } // it covers them all
	s.OffSwitch = "hooksConfig.enabled to false"
	return s
}

// claims says what the extension was installed for.
type claims struct {
	Everywhere bool     `json:"everywhere,omitempty"`
	Receipts   []string `json:"receipts,omitempty"` // of repositories
}

// receiptOf is the file that marks a repository as served, wherever it is moved to.
func receiptOf(repo *gitstore.Repo) string {
	return filepath.Join(repo.StateDir(), "gemini-extension")
}

func isClaimedBy(repo *gitstore.Repo) bool { return safefile.Stat(receiptOf(repo)).Exists() }

func claimsPath() string {
	dir, _ := userDir() // without it there is no extension either, and installing says so
	return filepath.Join(dir, "extensions", "git-know", "installed-for.json")
}

// serves is true of every repository for a hook that install did not write.
func serves(repo *gitstore.Repo) bool {
	if isClaimedBy(repo) {
		return true
	}
	c, installed := safefile.Load[claims](claimsPath())
	return c.Everywhere || !installed
}

func install(ctx context.Context, repo *gitstore.Repo, scope agent.Scope, program string) (agent.Plan, error) {
	plan, err := extension().Setup().Install(ctx, repo, agent.User, program)
	if err != nil {
		return plan, err
	}
	plan.Notes = notes(scope)
	writeFiles := plan.Apply
	plan.Apply = func() (bool, error) {
		wrote, err := writeFiles()
		if err != nil {
			return wrote, err
		}
		added, err := addClaim(repo, scope)
		return wrote || added, err
	}
	return plan, nil
}

func notes(scope agent.Scope) []string {
	allowed := "allowed, in every project: the `git know` commands that record or read (" + policyFile + ")"
	trust := "Gemini CLI runs hooks once you have trusted the folder; it asks when you start it there"
	if scope == agent.User {
		return []string{trust, allowed}
	}
	return []string{"the extension is in your home directory, and acts in the repositories that you install it for", trust, allowed}
}

func addClaim(repo *gitstore.Repo, scope agent.Scope) (added bool, err error) {
	c, _ := safefile.Load[claims](claimsPath())
	if scope == agent.User {
		added, c.Everywhere = !c.Everywhere, true
		return added, safefile.Save(claimsPath(), c)
	}
	if !slices.Contains(c.Receipts, receiptOf(repo)) {
		c.Receipts = append(c.Receipts, receiptOf(repo))
	}
	added = !isClaimedBy(repo)
	return added, errors.Join(safefile.Write(receiptOf(repo), nil, safefile.Private), safefile.Save(claimsPath(), c))
}

func uninstall(trees []*gitstore.Repo, scope agent.Scope) (agent.Report, error) {
	report := agent.Report{Path: filepath.Dir(claimsPath()), Warnings: []string{}}
	c, _ := safefile.Load[claims](claimsPath())
	if scope == agent.User {
		report.Changed, c.Everywhere = c.Everywhere, false
	} else if len(trees) > 0 && isClaimedBy(trees[0]) {
		report.Changed = true
		if err := safefile.Remove(receiptOf(trees[0])); err != nil {
			return report, err
		}
	}
	c.Receipts = slices.DeleteFunc(c.Receipts, func(path string) bool { return !safefile.Stat(path).Exists() })
	switch {
	case c.Everywhere:
		report.Warnings = append(report.Warnings, "Gemini CLI's hooks still act in every repository; `git know uninstall gemini --scope user` ends that")
	case scope == agent.User && len(c.Receipts) > 0:
		report.Warnings = append(report.Warnings, "the extension stays for the repositories that it was installed for; "+
			"run `git know uninstall gemini` in each")
	}
	if c.Everywhere || len(c.Receipts) > 0 {
		return report, safefile.Save(claimsPath(), c)
	}
	if scope == agent.Local && !report.Changed { // it may be there for a repository that has been moved
		return report, nil
	}
	if err := safefile.Remove(claimsPath()); err != nil {
		return report, err
	}
	removed, err := extension().Setup().Uninstall(nil, agent.User)
	report.Changed = report.Changed || removed.Changed
	return report, err
}

func inspect(ctx context.Context, repo *gitstore.Repo) ([]agent.Installation, error) {
	if !serves(repo) {
		return nil, nil
	}
	found, err := extension().Setup().Inspect(ctx, repo)
	found = slices.DeleteFunc(found, func(in agent.Installation) bool { return in.Scope != agent.User })
	if len(found) == 0 || len(found[0].Programs)+len(found[0].Stale) == 0 {
		return found, err
	}
	if isClaimedBy(repo) {
		found[0].Scope = agent.Local // which is the one to install again
	}
	return append(offSwitches(repo), found...), err
}

// offSwitches returns the settings files that say whether hooks run, the one that overrides the other first.
func offSwitches(repo *gitstore.Repo) (found []agent.Installation) {
	type settings struct{ HooksConfig struct{ Enabled *bool } }
	dir, _ := userDir() // the extension has been found in it
	for _, path := range []string{repo.Abs(".gemini/settings.json"), filepath.Join(dir, "settings.json")} {
		if enabled := hookfile.ReadJSON[settings](path).HooksConfig.Enabled; enabled != nil {
			found = append(found, agent.Installation{Path: path, Disabled: new(!*enabled)})
		}
	}
	return found
}
