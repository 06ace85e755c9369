//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
)

// codex is Codex CLI, through the server that its terminal interface speaks to. Its sandbox is on.
type codex struct {
	provider string // with "OpenAI" the server compacts, and the client cannot read the summary

	r      *rig
	server *rpc
	thread string
}

const codexConfig = `model = "gpt-6.3-astra"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
sandbox_workspace_write.exclude_slash_tmp = true # or the whole rig would be writable

[model_providers.scripted]
name = %q
base_url = "%s/v1"
env_key = "SCRIPTED_API_KEY"

[projects.%q]
trust_level = "trusted"
`

func (c *codex) configure(r *rig) habits {
	c.r = r
	r.linkPinned("codex", "@openai/codex-*/vendor/*/bin/codex")
	r.Write(filepath.Join(r.Home, ".codex/config.toml"), fmt.Sprintf(codexConfig, cmp.Or(c.provider, "Scripted"), r.url, r.Repo))
	r.env = append(r.env, "SCRIPTED_API_KEY=dummy")
	return habits{
		wire: responsesWire,
		summarising: func(sent request) bool {
			return sent.opaque || strings.Contains(sent.question, "CONTEXT CHECKPOINT COMPACTION")
		},
		usual:     20_000,
		full:      250_000,
		translate: codexCall,
	}
}

// codexCall is a script that calls the tool, which is how Codex's models do it. There is no tool for reading.
func codexCall(call reply) reply {
	tool, input := "exec_command", encode(object{"cmd": call.argument("command")})
	switch call.tool {
	case "Read":
		input = encode(object{"cmd": "cat " + call.argument("file_path")})
	case "Write":
		patch := "*** Begin Patch\n*** Add File: " + call.argument("file_path") + "\n"
		for line := range strings.Lines(call.argument("content")) {
			patch += "+" + line
		}
		tool, input = "apply_patch", encode(patch+"*** End Patch\n")
	}
	return reply{tool: "exec", input: fmt.Appendf(nil, "text(await tools.%s(%s))", tool, input)}
}

func (c *codex) connect(dir string, flags ...string) {
	process := c.r.spawn(dir, "codex", append(flags, "app-server")...)
	c.server = &rpc{process: process, refusal: object{"decision": "decline"}}
	c.server.call("initialize", object{"clientInfo": object{"name": "e2e", "version": "1"}}, nil)
	c.server.send(object{"method": "initialized"})
	c.trustHooks(dir)
}

// trustHooks does what "Trust all and continue" does in the terminal.
func (c *codex) trustHooks(dir string) {
	var listed struct {
		Data []struct {
			Hooks    []struct{ Key, CurrentHash string }
			Warnings []string
			Errors   []struct{ Message string }
		}
	}
	c.server.call("hooks/list", object{"cwds": []string{dir}}, &listed)
	trusted := object{}
	for _, found := range listed.Data {
		if len(found.Warnings)+len(found.Errors) > 0 {
			c.r.t.Errorf("Codex objects to its hooks: %q %q", found.Warnings, found.Errors)
		}
		for _, hook := range found.Hooks {
			trusted[hook.Key] = object{"trusted_hash": hook.CurrentHash}
		}
	}
	c.server.call("config/value/write", object{"keyPath": "hooks.state", "value": trusted, "mergeStrategy": "upsert"}, nil)
}

func (c *codex) start(dir string, flags ...string) {
	c.connect(dir, flags...)
	var started struct{ Thread struct{ ID string } }
	c.server.call("thread/start", object{"cwd": dir}, &started)
	c.thread = started.Thread.ID
}

func (c *codex) resume() {
	c.connect(c.r.Repo)
	c.server.call("thread/resume", object{"threadId": c.thread}, nil)
}

func (c *codex) prompt(text string) {
	c.server.call("turn/start", object{"threadId": c.thread, "input": []object{{"type": "text", "text": text}}}, nil)
	c.server.await("turn/completed")
}

func (c *codex) compact() {
	c.server.call("thread/compact/start", object{"threadId": c.thread}, nil)
	c.server.await("turn/completed")
}

func (c *codex) quit() { c.server.hangUp() }
