package gemini

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/hookfile"
)

// userDir holds the user's settings and transcripts. Its variable stands for the home directory.
func userDir() (dir string, err error) {
	home := os.Getenv("GEMINI_CLI_HOME")
	if home == "" {
		home, err = os.UserHomeDir()
	}
	return filepath.Join(home, ".gemini"), err
}

// extension is the only way in that needs no file of the team's, and that loads in any directory.
func extension() hookfile.Layout {
	return hookfile.Layout{Client: name, Program: "gemini", UserDir: userDir, OwnFiles: ownFiles}
}

func hookedEvents() []hookfile.Event {
	return []hookfile.Event{
		{Name: "SessionStart"},
		{Name: "BeforeAgent"},
		{Name: "BeforeModel"},
		{Name: "BeforeTool"},
		{Name: "AfterTool"}, // of every tool, since any may be the one to carry a briefing
		{Name: "AfterAgent"},
		{Name: "PreCompress", Matcher: "manual"},
		{Name: "SessionEnd"},
	}
}

func ownFiles(scope agent.Scope, program string) []hookfile.File {
	if scope != agent.User {
		return nil
	}
	type hook struct {
		Name    string `json:"name"`
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"` // in milliseconds
	}
	type group struct {
		Matcher string `json:"matcher,omitempty"`
		Hooks   []hook `json:"hooks"`
	}
	hooks := map[string][]group{}
	for _, event := range hookedEvents() {
		hooks[event.Name] = []group{{event.Matcher, []hook{{"git-know", "command", hookfile.Line(program, "--agent", name), 20_000}}}}
	}
	manifest := map[string]string{"name": "git-know", "version": "1.0.0", "description": "Written by git know install"}
	return []hookfile.File{
		hookfile.JSONFile("extensions/git-know/hooks/hooks.json", map[string]any{"hooks": hooks}),
		hookfile.JSONFile("extensions/git-know/gemini-extension.json", manifest),
		{Path: policyFile, Text: policy()},
	}
}

// The client ignores what an extension's own policies allow.
const policyFile = "policies/git-know.toml"

func policy() string {
	var text strings.Builder
	text.WriteString("# Written by git know install: the commands that record or read.\n[[rule]]\n")
	// The lowest priority lets any rule of the user's overrule this one.
	text.WriteString("toolName = \"run_shell_command\"\ndecision = \"allow\"\npriority = 0\ncommandPrefix = [\n")
	for _, command := range agent.AllowedCommands() {
		fmt.Fprintf(&text, "  %q,\n", "git know "+command)
	}
	return text.String() + "]\n"
}
