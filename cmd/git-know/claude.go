package main

import (
	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/claude"
)

// claudeCommand is install and uninstall for one client. Its JSON is one report, and not a list.
func (a *cli) claudeCommand() *cobra.Command {
	var scope agent.Scope
	only := []agent.Client{claude.Client()}
	oneReport := func(reports []setupJSON) any { return reports[0].Report }
	cmd := &cobra.Command{
		Use:   "claude",
		Short: "Install or uninstall for Claude Code alone",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usageError("claude needs install or uninstall") },
	}
	scopeFlag(cmd, &scope)
	install := &cobra.Command{
		Use:     "install",
		Short:   "Set up this repository, and add Claude Code's hooks and rule files",
		Example: "  git know claude install\n  git know claude install --distill",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.install(cmd, only, scope, oneReport) },
	}
	distillFlag(install)
	cmd.AddCommand(install, &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove Claude Code's hooks and rule files; keep the records",
		Example: "  git know claude uninstall",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.uninstall(cmd.Context(), only, scope, oneReport) },
	})
	return cmd
}
