package codex

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/hookfile"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

// userDir holds the user's settings and transcripts.
func userDir() (string, error) { return hookfile.UserDir("CODEX_HOME", ".codex") }

func setup() agent.Setup {
	s := hookfile.Layout{
		Client:  name,
		Program: "codex",
		UserDir: userDir,
		Settings: &hookfile.Settings{
			Local:     ".codex/hooks.json",
			User:      "hooks.json",
			Events:    hookedEvents,
			Arguments: []string{"--agent", name},
			Timeout:   15,

			BareIsMain: true,
		},
		OwnFiles:  ownFiles,
		Notes:     notes,
		RunsTwice: true,
	}.Setup()
	inspect := s.Inspect
	s.Inspect = func(ctx context.Context, repo *gitstore.Repo) ([]agent.Installation, error) {
		found, err := inspect(ctx, repo)
		for i, in := range found {
			if len(in.Programs) > 0 && !wasReviewed(in.Path) {
				found[i].Awaits = trustStep
			}
		}
		return found, err
	}
	return s
}

// A change here makes every user review that hook again.
var hookedEvents = []hookfile.Event{
	{Name: "SessionStart", ContextLimit: new(0)},
	{Name: "UserPromptSubmit"},
	{Name: "PreToolUse"},
	{Name: "PostToolUse"},
	{Name: "Stop"},
	{Name: "SubagentStart"},
	{Name: "SubagentStop"},
	{Name: "PreCompact"},
	{Name: "SessionEnd", Timeout: 3}, // the most that the client allows
}

// ownFiles returns the rule that lets the recording commands out of the sandbox. In a linked
// work tree it also makes the .codex directory, without which the main checkout's hooks do not apply.
func ownFiles(scope agent.Scope, _ string) []hookfile.File {
	const rule = `# Written by git know, and removed by "git know uninstall codex".
# These commands write to .git, which the sandbox makes read-only.
prefix_rule(pattern=["git", "know", ["%s"]], decision="allow")
`
	path := "rules/git-know.rules"
	if scope == agent.Local {
		path = ".codex/" + path
	}
	return []hookfile.File{{Path: path, Text: fmt.Sprintf(rule, strings.Join(agent.RecordingCommands(), `", "`))}}
}

const (
	trustStep = `start codex here, trust the folder, and accept the hooks under "Hooks need review"; ` +
		"until then it does not run them, and `codex exec` does not say so"
	sandboxAdvice = "run the command by itself, with no cd, pipe, redirection or variable, so that the rule from `git know install codex` " +
		"lets it out; if that fails too, ask the user to approve it outside the sandbox"
)

func notes(scope agent.Scope) []string {
	allowed := fmt.Sprintf("allowed `git know` %s to run outside the sandbox, where .git is read-only, by a rule in %s",
		plain.And(agent.RecordingCommands()), ownFiles(scope, "")[0].Path)
	return []string{allowed, "one step is yours: " + trustStep}
}

// wasReviewed reports whether the user's configuration has a verdict on our first hook in a file.
// The client keys those by file, event and position.
func wasReviewed(hooksPath string) bool {
	dir, _ := userDir()                                           // without it there is no configuration
	config, _ := safefile.Read(filepath.Join(dir, "config.toml")) // and without that, no verdict
	data, _ := safefile.Read(hooksPath)                           // it has just been read
	text, _ := plain.Decode(data)
	groups := jsonl.Fields[struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}](text).Hooks["SessionStart"]
	// The path is compared with forward slashes, since TOML has two ways to write a backslash.
	keys := strings.NewReplacer(`\\`, "/", `\`, "/").Replace(string(config))
	for g, group := range groups {
		for h, hook := range group.Hooks {
			if strings.Contains(hook.Command, " hook --agent "+name) {
				return strings.Contains(keys, fmt.Sprintf("%s:session_start:%d:%d", filepath.ToSlash(hooksPath), g, h))
			}
		}
	}
	return true // there is nothing to review
}
