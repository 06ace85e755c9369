package claude

import (
	"runtime"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/hookfile"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/plain"
)

const localSettings = ".claude/settings.local.json"

// userDir holds the user's settings and transcripts.
func userDir() (string, error) { return hookfile.UserDir("CLAUDE_CONFIG_DIR", ".claude") }

func setup() agent.Setup {
	s := hookfile.Layout{
		Client:  name,
		Program: "claude",
		UserDir: userDir,
		Settings: &hookfile.Settings{
			Local:            localSettings,
			Shared:           ".claude/settings.json",
			User:             "settings.json",
			OnlyWhereStarted: onWindows,
			Events:           hookedEvents,
			Timeout:          15,
			AllowList:        "/permissions/allow",
			Allowed:          allowed(),
			Disables:         disablesHooks,
		},
	}.Setup()
	s.ContextRules = ".claude/rules/know-context.md"
	s.UsageRules = ".claude/rules/know-usage.md"
	s.OffSwitch = "disableAllHooks"
	return s
}

var hookedEvents = []hookfile.Event{
	{Name: "SessionStart"},
	{Name: "UserPromptSubmit"},
	{Name: "PreToolUse"},
	afterTools("PostToolUse", "Read|Edit|Write|MultiEdit|NotebookEdit|Bash|TodoWrite|TaskCreate|TaskUpdate|AskUserQuestion|"+
		"ExitPlanMode|Agent|Task|EnterPlanMode|Workflow"),
	afterTools("PostToolUseFailure", "Bash|Edit|Write|Agent|Task"),
	{Name: "Stop", Newer: true},
	{Name: "SubagentStart"},
	{Name: "SubagentStop"},
	{Name: "PreCompact"},
	{Name: "SessionEnd"},
}

const onWindows = runtime.GOOS == "windows"

// afterTools adds PowerShell to the first release's tools. It is the usual shell only on Windows.
func afterTools(name, tools string) hookfile.Event {
	event := hookfile.Event{Name: name, Matcher: tools + "|PowerShell"}
	if !onWindows {
		event.FormerMatcher = tools
	}
	return event
}

func allowed() (rules []string) {
	for _, command := range agent.AllowedCommands() {
		rules = append(rules, "Bash(git know "+command+":*)")
	}
	for _, command := range agent.AllowedCommands() {
		rules = append(rules, "PowerShell(git know "+command+" *)")
	}
	return rules
}

func disablesHooks(settings []byte) *bool {
	text, _ := plain.Decode(settings) // it has been parsed, so this only drops a byte-order mark
	return jsonl.Fields[struct{ DisableAllHooks *bool }](text).DisableAllHooks
}
