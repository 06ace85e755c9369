//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// gemini is Gemini CLI, with every tool allowed. It runs in a terminal, because nowhere else does it have /compress.
type gemini struct {
	r          *rig
	terminal   *terminal
	lastPrompt string
}

func (c *gemini) configure(r *rig) habits {
	c.r = r
	r.linkPinned("gemini", "@google/gemini-cli/bundle/gemini.js")
	node, err := exec.LookPath("node")
	r.Check(err)
	r.Link("node", node)
	r.Write(filepath.Join(r.Home, ".gemini/trustedFolders.json"), string(scratch.Object(r.Repo, "TRUST_FOLDER")))
	r.Write(filepath.Join(r.Home, ".gemini/settings.json"), string(encode(object{
		"model":    object{"name": "gemini-3.1-pro-preview"},
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
		"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"privacy":  object{"usageStatisticsEnabled": false},
		"ui":       object{"showSpinner": false}, // drawing it would take a whole core
	})))
	r.env = append(r.env, "GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+r.url, "GEMINI_CLI_NO_RELAUNCH=true")
	return habits{
		wire:        geminiWire,
		summarising: func(sent request) bool { return strings.Contains(sent.text, "distilling chat history") },
		summaryForm: "<state_snapshot>%s</state_snapshot>",
		usual:       20_000,
		full:        600_000,
		translate:   geminiCall,
	}
}

func geminiCall(call reply) reply {
	call.tool = map[string]string{"Read": "read_file", "Write": "write_file", "Bash": "run_shell_command"}[call.tool]
	return call
}

// emptyBox is what the box for the prompt shows when nothing has been typed.
const emptyBox = "Type your message"

func (c *gemini) start(dir string, flags ...string) {
	c.terminal = c.r.openTerminal(dir, "gemini", append(flags, "--approval-mode", "yolo")...)
	c.terminal.until("it took a prompt", func(v view) bool { return v.shows("Gemini CLI v") && v.shows(emptyBox) })
}

func (c *gemini) resume() {
	c.start(c.r.Repo, "--resume", "latest")
	c.terminal.until("it showed the history", func(v view) bool { return v.shows(c.lastPrompt) && v.shows(emptyBox) })
}

// enter submits a line. The client takes an Enter that comes straight after a letter for part of a paste, and
// loses one that comes straight after it has drawn the letter. So the cursor is seen to move in between.
func (c *gemini) enter(line string) {
	const home, enter = "\x1b[H", "\r"
	c.terminal.press(line)
	c.terminal.until("it showed "+line, func(v view) bool { return v.shows("* " + line) })
	c.terminal.press(home)
	c.terminal.until("it moved the cursor", func(v view) bool { return v.cursor == line[:1] })
	c.terminal.press(enter)
}

func (c *gemini) prompt(text string) {
	c.lastPrompt = text
	c.enter(text)
	c.terminal.until("the turn ended", func(v view) bool { return strings.Contains(v.title, "Ready") && v.shows(emptyBox) })
}

func (c *gemini) compact() {
	const done = "Chat history compressed"
	before := strings.Count(c.terminal.look().text, done)
	c.enter("/compress")
	c.terminal.until("it compressed", func(v view) bool { return strings.Count(v.text, done) > before && v.shows(emptyBox) })
}

func (c *gemini) quit() {
	c.enter("/quit")
	c.terminal.wait()
}
