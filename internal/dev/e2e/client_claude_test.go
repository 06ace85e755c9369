//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"strings"
)

// claude is Claude Code, spoken to as the Agent SDK does. Its user refuses whatever it asks for.
type claude struct{ r *rig }

func (c *claude) configure(r *rig) habits {
	c.r = r
	r.linkPinned("claude", "@anthropic-ai/claude-code-*/claude")
	r.env = append(r.env,
		"ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL="+r.url,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		"CLAUDE_CONFIG_DIR="+filepath.Join(r.Home, ".claude"), "CLAUDE_CODE_TMPDIR="+r.temp())
	return habits{
		wire:        messagesWire,
		summarising: func(sent request) bool { return strings.Contains(sent.question, "create a detailed summary") },
		summaryForm: "<summary>%s</summary>",
		usual:       1000,
		full:        990_000,
	}
}

func (c *claude) start(dir string, flags ...string) {
	sdk := []string{"-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json",
		"--permission-prompt-tool", "stdio", "--permission-mode", "acceptEdits"}
	c.r.spawn(dir, "claude", append(sdk, flags...)...)
}

func (c *claude) resume()  { c.start(c.r.Repo, "--continue") }
func (c *claude) compact() { c.prompt("/compact") }
func (c *claude) quit()    { c.r.process.hangUp() }

func (c *claude) prompt(text string) {
	p := c.r.process
	p.send(object{"type": "user", "message": object{"role": "user", "content": text}})
	for {
		var line struct {
			Type      string
			RequestID string `json:"request_id"`
			Request   struct{ Input json.RawMessage }
		}
		p.receive(&line)
		switch line.Type {
		case "result":
			return
		case "control_request":
			c.r.asked = append(c.r.asked, flatten(line.Request.Input))
			refusal := object{"behavior": "deny", "message": c.r.denial}
			p.send(object{"type": "control_response", "response": object{"subtype": "success", "request_id": line.RequestID, "response": refusal}})
		}
	}
}
