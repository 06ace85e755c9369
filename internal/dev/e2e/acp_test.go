//go:build e2e

package e2e

// An acp drives a client through the Agent Client Protocol, as an editor does.
type acp struct {
	r       *rig
	command []string
	server  *rpc
	session string
}

func (c *acp) connect(dir string, flags ...string) {
	process := c.r.spawn(dir, c.command[0], append(c.command[1:], flags...)...)
	c.server = &rpc{process: process, refusal: object{"outcome": object{"outcome": "cancelled"}}}
	c.server.call("initialize", object{"protocolVersion": 1, "clientCapabilities": object{}}, nil)
}

func (c *acp) start(dir string, flags ...string) {
	c.connect(dir, flags...)
	var started struct{ SessionID string }
	c.server.call("session/new", object{"cwd": dir, "mcpServers": []any{}}, &started)
	c.session = started.SessionID
}

func (c *acp) resume() {
	c.connect(c.r.Repo)
	c.server.call("session/load", object{"sessionId": c.session, "cwd": c.r.Repo, "mcpServers": []any{}}, nil)
}

func (c *acp) prompt(text string) {
	c.server.call("session/prompt", object{"sessionId": c.session, "prompt": []object{{"type": "text", "text": text}}}, nil)
}

func (c *acp) compact() { c.prompt("/compact") }
func (c *acp) quit()    { c.server.hangUp() }
