package codex

import (
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/agent/patch"
)

// An item is the transcript's account of a message, or of a call that has ended.
type item struct {
	Type, ID string
	Content  content // of a message
	Text     string  // of a plan
	Status   string

	// Of a command:
	Command  []string
	Cwd      string // a URL
	Source   string
	Output   string `json:"aggregated_output"`
	ExitCode *int   `json:"exit_code"`
	Duration struct{ Secs, Nanos int64 }
	Parsed   []struct{ Type, Path string } `json:"parsed_cmd"`

	Changes map[string]change // of a patch, by path

	// Of a subagent's start or end:
	Thread string `json:"agent_thread_id"`
	Agent  string `json:"agent_path"`
}

type content []struct{ Text string }

func (c content) text() string {
	var parts []string
	for _, block := range c {
		parts = append(parts, block.Text)
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

type change struct {
	Type    string
	Content string // of a file that is added or deleted
	Diff    string `json:"unified_diff"`
	MovedTo string `json:"move_path"`
}

// itemIn returns the item that a line completes. Its Type is "" for any other line.
func itemIn(raw json.RawMessage) item {
	return jsonl.Fields[struct{ Payload struct{ Item item } }](raw).Payload.Item
}

// call reports false for an item that is no call of the agent's, or one that never ran.
func (it item) call() (call agent.Call, ok bool) {
	switch {
	case it.Type == "CommandExecution" && it.Source != "user_shell" && it.Status != "declined":
		call = it.command()
	case it.Type == "FileChange" && it.Status == "completed":
		call = it.edit()
	default:
		return call, false
	}
	call.ID = it.ID
	return call, true
}

func (it item) command() agent.Call {
	call := agent.Call{
		Name: agent.ShellName, Tool: agent.Shell,
		Command: commandLine(it.Command), Dir: pathOf(it.Cwd), Output: it.Output, Outcome: outcomeOf(it.ExitCode),
		Took: time.Duration(it.Duration.Secs)*time.Second + time.Duration(it.Duration.Nanos),
	}
	for _, part := range it.Parsed {
		if part.Type == "read" && part.Path != "" && call.Outcome == agent.Succeeded {
			call.Paths = append(call.Paths, part.Path)
		}
	}
	return call
}

func outcomeOf(exitCode *int) agent.Outcome {
	switch {
	case exitCode == nil:
		return agent.Unknown
	case *exitCode == 0:
		return agent.Succeeded
	}
	return agent.Failed
}

// commandLine returns a command as the agent wrote it, without the shell that was to run it.
func commandLine(words []string) string {
	if n := len(words); n >= 3 && slices.Contains([]string{"-lc", "-c", "-Command", "/c"}, words[n-2]) {
		return words[n-1]
	}
	return strings.Join(words, " ")
}

// pathOf accepts a file's URL or its path.
func pathOf(location string) string {
	u, err := url.Parse(location)
	if err != nil || u.Scheme != "file" {
		return location
	}
	if rest := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(rest) != "" { // file:///C:/dir
		return filepath.FromSlash(rest)
	}
	return filepath.FromSlash(u.Path)
}

func (it item) edit() agent.Call {
	call := agent.Call{Name: agent.EditName, Tool: agent.Edit, Outcome: agent.Succeeded}
	add := func(path string, part agent.Change) {
		call.Paths = append(call.Paths, pathOf(path))
		call.Parts = append(call.Parts, part)
	}
	for _, path := range slices.Sorted(maps.Keys(it.Changes)) {
		switch c := it.Changes[path]; {
		case c.Type == "add":
			add(path, agent.Change{Added: strings.TrimSpace(c.Content)})
		case c.MovedTo != "":
			add(path, agent.Change{})
			add(c.MovedTo, patch.Lines(c.Diff))
		default:
			add(path, patch.Lines(c.Diff))
		}
	}
	return call
}
