package main

import (
	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/mcp"
)

func (a *cli) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the memory to any agent, over MCP",
		Long: "Run a Model Context Protocol server on the standard streams, for the repository of the current directory\n" +
			"or, failing that, of the client's workspace.\n" +
			"An agent starts it. Its tools are restore, search, sessions, show, why, map, record, amend and update.",
		Example: "  claude mcp add know -- git know mcp\n  codex mcp add know -- git know mcp\n  gemini mcp add --scope user know git know mcp",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if isTerminal(a.in) {
				a.warn("this waits for an MCP client, and Ctrl-D ends it; `git know mcp -h` says how to register it")
			}
			return mcp.Serve(cmd.Context(), version())
		},
	}
}
