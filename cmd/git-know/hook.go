package main

import (
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/hooks"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/worker"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Handle one hook event from standard input",
		Long: "Handle one hook event from standard input. This is the command that `install` gives to each client.\n" +
			"It always exits 0, and logs failures in .git/know/log. KNOW_DISABLE=1 turns it off.",
		Example: `  echo '{"hook_event_name": "SessionStart", "source": "startup", "session_id": "trial"}' | git know hook`,
	}
	client, event := hookFlags(cmd.Flags())
	cmd.Run = func(cmd *cobra.Command, _ []string) {
		hooks.RunFor(*client, *event, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	return cmd
}

func hookFlags(flags *pflag.FlagSet) (client, event *string) {
	client = flags.String("agent", clients.Default().Name, "the `client` that sends the event")
	event = flags.String("event", "", "the event's `name`, where the input does not give it")
	return client, event
}

func runHook(args []string, stdin io.Reader, stdout io.Writer) {
	flags := pflag.NewFlagSet("hook", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	client, event := hookFlags(flags)
	_ = flags.Parse(args) // no argument may fail a hook
	hooks.RunFor(*client, *event, stdin, stdout)
}

func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    worker.Command,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			repo, err := gitstore.Find(cmd.Context(), ".")
			if err == nil {
				err = worker.Run(cmd.Context(), repo, app.FinishErasing)
				faillog.Write(repo, worker.Command, err)
			}
			return err
		},
	}
}
