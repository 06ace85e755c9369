package claude

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
)

const (
	localSettings  = ".claude/settings.local.json"
	sharedSettings = ".claude/settings.json"
)

func setup() agent.Setup {
	return agent.Setup{
		ContextRules:  ".claude/rules/know-context.md",
		UsageRules:    ".claude/rules/know-usage.md",
		LocalSettings: localSettings,
		Install:       install,
		Uninstall:     uninstall,
		Inspect:       inspect,
		OffSwitch:     "disableAllHooks",
		SettingsFiles: settingsFiles,
		HookLines:     hookLines,
	}
}

// A hookedEvent is an event that we install a hook for. The matcher names its tools; "" is all of them.
type hookedEvent struct{ name, matcher string }

var hookedEvents = []hookedEvent{
	{"SessionStart", ""},
	{"UserPromptSubmit", ""},
	{"PreToolUse", ""},
	{"PostToolUse", "Read|Edit|Write|MultiEdit|NotebookEdit|Bash|TodoWrite|TaskCreate|TaskUpdate|AskUserQuestion|ExitPlanMode|" +
		"Agent|Task|EnterPlanMode|Workflow"},
	{"PostToolUseFailure", "Bash|Edit|Write|Agent|Task"},
	{"Stop", ""},
	{"SubagentStart", ""},
	{"SubagentStop", ""},
	{"PreCompact", ""},
	{"SessionEnd", ""},
}

// newerEvents were not hooked by the first release, whose hooks still work.
var newerEvents = []string{"Stop"}

// allowed are the commands that an agent may run unasked: those that record and
// those that read. Whatever publishes, vouches or deletes is left to the user.
func allowed() (rules []string) {
	const commands = "decide,reject,learn,amend,update,snapshot,sync,show,restore,log,diff,search,sessions,why,map," +
		"ways list,ways show,ways match,ways lint,ways stats"
	for command := range strings.SplitSeq(commands, ",") {
		rules = append(rules, "Bash(git know "+command+":*)")
	}
	return rules
}

// userDir holds the user's settings and transcripts.
func userDir() (string, error) {
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".claude"), err
}

// settingsFiles lists the user's, and then the project's unless that is "".
func settingsFiles(project string) (paths []string) {
	if dir, err := userDir(); err == nil {
		paths = append(paths, filepath.Join(dir, "settings.json"))
	}
	if project != "" {
		paths = append(paths, filepath.Join(project, sharedSettings), filepath.Join(project, localSettings))
	}
	return paths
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
