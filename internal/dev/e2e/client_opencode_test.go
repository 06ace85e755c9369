//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// opencode is OpenCode, which asks for no permission by default.
type opencode struct{ acp }

func (c *opencode) configure(r *rig) habits {
	c.acp = acp{r: r, command: []string{"opencode", "acp"}}
	r.linkPinned("opencode", "opencode-*/bin/opencode")
	provider := object{
		"npm":     "@ai-sdk/openai-compatible", // it is built in
		"options": object{"baseURL": r.url + "/v1", "apiKey": "dummy"},
		"models":  object{"model": object{"limit": object{"context": 200_000, "output": 8000}}},
	}
	r.Write(filepath.Join(r.Home, ".config/opencode/opencode.json"), string(encode(object{
		"provider": object{"scripted": provider}, "enabled_providers": []string{"scripted"}, "model": "scripted/model",
		"autoupdate": false, "share": "disabled",
	})))
	r.env = append(r.env, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true")
	return habits{
		wire:        chatWire,
		summarising: func(sent request) bool { return strings.Contains(sent.text, "context summarization agent") },
		usual:       20_000,
		full:        195_000,
		translate:   opencodeCall,
	}
}

func opencodeCall(call reply) reply {
	switch call.tool {
	case "Read":
		return reply{tool: "read", input: scratch.Object("filePath", call.argument("file_path"))}
	case "Write":
		return reply{tool: "write", input: scratch.Object("filePath", call.argument("file_path"), "content", call.argument("content"))}
	}
	return reply{tool: "bash", input: scratch.Object("command", call.argument("command"), "description", "A step")}
}
