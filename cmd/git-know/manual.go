package main

import (
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/manual"
)

// release is set by the linker in a release build.
var release string

// version is the release, or else what Go knows of the commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return strings.Trim(strings.TrimPrefix(info.Main.Version, "v"), "()")
	}
	return release
}

func (a *cli) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print a shell's completion script",
		Long: "Print the script that completes commands, flags, ids and ways, after `git know`, `git-know` and `know`.\n" +
			"`make install` and the release archives put these scripts where bash and fish find them.\n" +
			"For zsh, add ~/.local/share/zsh/site-functions to fpath before compinit.",
		Example: "  source <(git know completion bash)\n  git know completion zsh > ~/.zfunc/_git-know\n" +
			"  git know completion fish > ~/.config/fish/conf.d/git-know.fish",
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			script, err := manual.Completion(args[0])
			if err != nil {
				return usageError(err.Error())
			}
			a.printf("%s", script)
			return nil
		},
	}
}

// manualCommand is for the Makefile and for packagers.
func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "manual DIRECTORY",
		Short:  "Write the man pages and completions into a directory such as /usr/share",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(cmd *cobra.Command, args []string) error { return manual.Write(cmd.Root(), args[0]) },
	}
}

// helpCommand differs from cobra's own in that an unknown command is wrong usage.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Print a command's help",
		Example: "  git know help decide",
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, _ := cmd.Root().Find(args) // what it cannot find is in rest
			if err := unknownCommand(topic, rest); err != nil {
				return usageError(err.Error())
			}
			topic.InitDefaultHelpFlag()
			topic.InitDefaultVersionFlag()
			return topic.Help()
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			topic, _, _ := cmd.Root().Find(args)
			var names []cobra.Completion
			for _, sub := range topic.Commands() {
				if sub.IsAvailableCommand() {
					names = append(names, described(sub.Name(), sub.Short))
				}
			}
			return oneOf(names...)(cmd, nil, typed)
		},
	}
}
