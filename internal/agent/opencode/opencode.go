// Package opencode is all that git know knows of OpenCode: its tools, its
// database of sessions, and the plugin that stands in for the hooks that it lacks.
package opencode

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/hookfile"
)

const name = "opencode"

// Client returns OpenCode's line in the table of clients.
func Client() agent.Client {
	return agent.Client{
		Name:      name,
		Title:     "OpenCode",
		Decode:    decode,
		Room:      room,
		Encode:    encode,
		Shell:     inShell,
		Loads:     []string{"AGENTS.md", "CLAUDE.md"}, // the second if there is no first
		Resume:    func(session string) string { return "opencode --session " + session },
		ResumeDir: resumeDir,
		Transcripts: agent.Transcripts{
			Find:       findTranscripts,
			OfSubagent: subagentTranscript,
			Extent:     extent,
			Read:       readTranscript,
			Usage:      usage,
			SameReply:  sameReply,
		},
		Setup: hookfile.Layout{Client: name, Program: "opencode", UserDir: userDir, OwnFiles: ownFiles}.Setup(),
	}
}

// inShell leaves out the terminals that the client opens for the user. The session's variable is the plugin's.
func inShell(getenv agent.Getenv) (session string, ok bool) {
	session = getenv("KNOW_OPENCODE_SESSION")
	return session, session != "" || (getenv("OPENCODE") != "" && getenv("OPENCODE_TERMINAL") == "")
}

// xdgDir returns one of the client's directories, which follow this convention on every system.
func xdgDir(variable, inHome string) (string, error) {
	dir, err := hookfile.UserDir(variable, inHome)
	return filepath.Join(dir, "opencode"), err
}

func userDir() (string, error) { return xdgDir("XDG_CONFIG_HOME", ".config") }

func databasePath() (string, error) {
	chosen := os.Getenv("OPENCODE_DB")
	if filepath.IsAbs(chosen) {
		return chosen, nil
	}
	dir, err := xdgDir("XDG_DATA_HOME", filepath.Join(".local", "share"))
	return filepath.Join(dir, cmp.Or(chosen, "opencode.db")), err
}

//go:embed plugin.js
var plugin string

func ownFiles(scope agent.Scope, program string) []hookfile.File {
	path := "plugins/git-know.js"
	if scope == agent.Local {
		path = ".opencode/" + path
	}
	literal, _ := json.Marshal(program) // a string always encodes
	return []hookfile.File{{Path: path, Text: strings.Replace(plugin, `"{{program}}"`, string(literal), 1)}}
}
