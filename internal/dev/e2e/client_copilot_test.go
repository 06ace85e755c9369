//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// copilot is GitHub Copilot CLI with a provider of the user's own, which needs no login.
type copilot struct {
	asks bool // for permissions, as it does by default; otherwise everything is allowed
	acp
}

func (c *copilot) configure(r *rig) habits {
	c.acp = acp{r: r, command: []string{"copilot", "--acp"}}
	if !c.asks {
		c.command = append(c.command, "--allow-all-tools", "--allow-all-paths")
	}
	r.linkPinned("copilot", "@github/copilot-*/copilot")
	r.Write(filepath.Join(r.Home, ".copilot/config.json"), string(encode(object{"trustedFolders": []string{r.Repo}})))
	r.env = append(r.env, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=claude-sonnet-4.6",
		"COPILOT_PROVIDER_BASE_URL="+r.url+"/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_PROVIDER_MAX_PROMPT_TOKENS=200000")
	return habits{
		wire: chatWire,
		summarising: func(sent request) bool {
			return strings.Contains(sent.question, "detailed summary of the conversation")
		},
		usual:        20_000,
		full:         195_000,
		translate:    copilotCall,
		awaitSummary: `until grep -q '^{"type":"session.compaction_complete"' ~/.copilot/session-state/*/events.jsonl; do sleep 0.05; done`,
	}
}

func copilotCall(call reply) reply {
	switch call.tool {
	case "Read":
		return reply{tool: "view", input: scratch.Object("path", call.argument("file_path"))}
	case "Write":
		return reply{tool: "create", input: scratch.Object("path", call.argument("file_path"), "file_text", call.argument("content"))}
	}
	return reply{tool: "bash", input: scratch.Object("command", call.argument("command"), "description", "A step")}
}
