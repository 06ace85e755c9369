package mcp

import "testing"

func TestCallerOf(t *testing.T) {
	inClaudesShell := map[string]string{"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
	for _, c := range []struct {
		introduced      string
		env             map[string]string
		client, session string
	}{
		{"claude-code", nil, "claude", ""},
		{"claude-code", inClaudesShell, "claude", "s1"},
		{"claude-ai", nil, "claude-ai", ""},
		{"codex-mcp-client", nil, "codex", ""},
		{"gemini-cli-mcp-client", nil, "gemini", ""},
		{"github-copilot-developer", nil, "copilot", ""},
		{"opencode", inClaudesShell, "opencode", ""},
		{"cursor-vscode", inClaudesShell, "cursor", ""},
		{"Visual Studio Code", map[string]string{"CLAUDECODE": "1"}, "visual-studio-code", ""},
		{"sdk", map[string]string{"CURSOR_AGENT": "1"}, "cursor", ""},
		{"claude-code", map[string]string{"KNOW_AGENT": "reviewer"}, "reviewer", ""},
		{"", nil, "mcp", ""},
	} {
		got := callerOf(c.introduced, func(name string) string { return c.env[name] })
		if got.Client != c.client || got.Session != c.session {
			t.Errorf("%q with %v is %+v, want %s in %q", c.introduced, c.env, got, c.client, c.session)
		}
	}
}
