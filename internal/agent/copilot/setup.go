package copilot

import (
	"context"
	"path/filepath"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/hookfile"
)

const (
	localHooks = ".github/hooks/git-know.json"
	userHooks  = "hooks/git-know.json"
	// scopeVariable tells a hook which of the two files it is in.
	scopeVariable = "KNOW_HOOK_SCOPE"
)

// userDir holds the user's settings and transcripts.
func userDir() (string, error) { return hookfile.UserDir("COPILOT_HOME", ".copilot") }

func setup() agent.Setup {
	s := hookfile.Layout{Client: name, Program: "copilot", UserDir: userDir, OwnFiles: ownFiles, Notes: notes}.Setup()
	s.BorrowedRules = ".claude/rules/know-usage.md"
	s.OffSwitch = "disableAllHooks"
	inspectHooks := s.Inspect
	s.Inspect = func(ctx context.Context, repo *gitstore.Repo) ([]agent.Installation, error) {
		found, err := inspectHooks(ctx, repo)
		return append(offSwitches(repo), found...), err
	}
	return s
}

func hookedEvents() []hookfile.Event {
	return []hookfile.Event{
		{Name: "sessionStart"},
		{Name: "userPromptSubmitted"},
		{Name: "preToolUse"},
		{Name: "permissionRequest", Matcher: "bash"},
		{Name: "postToolUse"}, // of every tool, since any may be the one to carry a briefing
		{Name: "postToolUseFailure"},
		{Name: "agentStop"},
		{Name: "subagentStart"},
		{Name: "subagentStop"},
		{Name: "preCompact"},
		{Name: "sessionEnd"},
	}
}

func ownFiles(scope agent.Scope, program string) []hookfile.File {
	type hook struct {
		Type       string            `json:"type"`
		Matcher    string            `json:"matcher,omitempty"`
		Bash       string            `json:"bash"`
		PowerShell string            `json:"powershell"`
		Env        map[string]string `json:"env"`
		Timeout    int               `json:"timeoutSec"`
		Comment    string            `json:"comment"`
	}
	hooks := map[string][]hook{}
	for _, event := range hookedEvents() {
		line := hookfile.Line(program, "--agent", name, "--event", event.Name)
		hooks[event.Name] = []hook{{
			Type: "command", Matcher: event.Matcher, Bash: line, PowerShell: line,
			Env: map[string]string{scopeVariable: string(scope)}, Timeout: 20, Comment: "written by git know install",
		}}
	}
	path := localHooks
	if scope == agent.User {
		path = userHooks
	}
	return []hookfile.File{hookfile.JSONFile(path, map[string]any{"version": 1, "hooks": hooks})}
}

func notes(scope agent.Scope) []string {
	allowed := "allowed, by a hook: the `git know` commands that record or read, when one is run by itself in bash"
	if scope == agent.User {
		return []string{allowed}
	}
	return []string{"Copilot CLI runs a project's hooks once you have trusted the folder; it asks when you start it there", allowed}
}

// offSwitches returns the settings files that say whether hooks run, the one that overrides the others first.
func offSwitches(repo *gitstore.Repo) (found []agent.Installation) {
	paths := []string{repo.Abs(".github/copilot/settings.local.json"), repo.Abs(".github/copilot/settings.json")}
	if dir, err := userDir(); err == nil {
		paths = append(paths, filepath.Join(dir, "settings.json"))
	}
	for _, path := range paths {
		if off := hookfile.ReadJSON[struct{ DisableAllHooks *bool }](path).DisableAllHooks; off != nil {
			found = append(found, agent.Installation{Path: path, Disabled: off})
		}
	}
	return found
}
