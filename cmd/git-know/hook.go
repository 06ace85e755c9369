package main

import (
	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/hooks"
	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/worker"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Handle one Claude Code event from standard input",
		Long: "Handle one Claude Code event from standard input. It always exits 0, and logs failures in .git/know/log.\n" +
			"KNOW_DISABLE=1 turns it off.",
		Example: `  echo '{"hook_event_name": "SessionStart", "source": "startup", "session_id": "trial"}' | git know hook`,
		Run:     func(cmd *cobra.Command, _ []string) { hooks.Run(cmd.InOrStdin(), cmd.OutOrStdout()) },
	}
}

func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    worker.Command,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			repo, err := gitstore.Find(cmd.Context(), ".")
			if err == nil {
				err = worker.Run(cmd.Context(), repo)
				faillog.Write(repo, worker.Command, err)
			}
			return err
		},
	}
}
