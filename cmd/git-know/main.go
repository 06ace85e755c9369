// Command git-know gives coding agents a memory, kept in git refs and notes.
// Each command's file parses its flags, calls one function and prints the result.
//
// Watching the number of CPUs and naming memory would cost every hook call, and gain nothing in so short a run.
//
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
)

// Exit codes.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	putOffFirstCollection()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	// A hook skips the command parser, for speed and so that no argument can make it fail.
	if len(args) > 0 && args[0] == "hook" && !slices.Contains(args, "-h") && !slices.Contains(args, "--help") {
		signal.Ignore(syscall.SIGPIPE)
		runHook(args[1:], os.Stdin, os.Stdout)
		return exitDone
	}
	a := newCLI(os.Stdin, os.Stdout, os.Stderr)
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...))
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		addCompletions(root)
	}
	cmd, err := root.ExecuteContextC(context.Background())
	// A reader that has seen enough is no failure. Usually SIGPIPE has ended us by now, as it ends git.
	if flushErr := a.out.Flush(); errors.Is(flushErr, syscall.EPIPE) && errors.Is(err, flushErr) {
		err = nil
	} else if !errors.Is(flushErr, syscall.EPIPE) && !errors.Is(err, flushErr) {
		err = errors.Join(err, flushErr)
	}
	a.screen.close()
	if err == nil {
		return exitDone
	}
	fmt.Fprintln(os.Stderr, "git know:", plain.Text(redact.Text(app.NameSandbox(err).Error())))
	if _, misuse := errors.AsType[usageError](err); misuse || !a.running {
		fmt.Fprintf(os.Stderr, "See `%s -h`.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

// A usageError is a wrong use of a command that the parser cannot catch.
type usageError string

func (e usageError) Error() string { return string(e) }

// unknownCommand suggests what was meant, but never a command that deletes or publishes: an agent would run it.
func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	root.SuggestionsMinimumDistance = 2
	for _, name := range root.SuggestionsFor(args[0]) {
		if !slices.Contains([]string{"deinit", "erase", "forget", "push", "share", "uninstall"}, name) {
			return fmt.Errorf("there is no command %q; did you mean %s?", args[0], name)
		}
	}
	return fmt.Errorf("there is no command %q", args[0])
}

func (a *cli) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	var noPager bool
	root := &cobra.Command{
		Use:         "git-know",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "git know"},
		Short:       "A memory for coding agents, kept in git",
		Long: "git know is a memory for coding agents, kept in git refs and notes. After `git know install`,\n" +
			"hooks keep each session and tell the agent what it needs, without your typing anything.\n" +
			"With no command it opens the dashboard, or runs `show` if there is no terminal.\n\n" +
			"Each thing that it keeps is a record. Any unique prefix of a record's id (D7f3ka) will do.\n" +
			"Paths are taken from the current directory, and printed from the repository's root.\n" +
			"The exit status is 0 for success, 1 if it failed or found problems, and 2 for wrong usage.",
		Example:           "  git know install\n  git know search \"why cents\"\n  git know decide \"Dates are UTC\" -r \"customers span time zones\"",
		Version:           version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			a.running = true
			a.screen.prepare(cmd, noPager)
		},
		Args: unknownCommand,
		RunE: a.runBare,
	}
	root.SetOut(a.out)
	root.SetErr(a.errOut)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	root.PersistentFlags().BoolVar(&noPager, "no-pager", false, "do not use git's pager")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			if cmd.Example == "" && cmd.HasSubCommands() {
				cmd.Example = cmd.Commands()[0].Example
			}
			root.AddCommand(cmd)
		}
	}
	group("Set up", a.installCommand(), a.initCommand(), a.claudeCommand(), a.doctorCommand(), a.syncCommand(),
		a.completionCommand(), a.uninstallCommand(), a.deinitCommand())
	group("Record", a.decideCommand(), a.rejectCommand(), a.learnCommand(), a.amendCommand(), a.updateCommand(),
		a.editCommand(), a.snapshotCommand(), a.importCommand(), a.confirmCommand(), a.forgetCommand(), a.eraseCommand())
	group("Read", a.showCommand(), a.restoreCommand(), a.logCommand(), a.diffCommand(), a.searchCommand(),
		a.sessionsCommand(), a.whyCommand(), a.mapCommand())
	group("Team", a.pushCommand(), a.pullCommand(), a.shareCommand(), a.handoffCommand(), a.backupCommand())
	group("Knowledge base", a.flushCommand(), a.compileCommand(), a.queryCommand(), a.lintCommand(), a.exportCommand())
	group("Guidance", a.waysCommand())
	group("For agents", a.mcpCommand(), hookCommand())
	root.AddCommand(workerCommand(), manualCommand())
	root.SetHelpCommand(helpCommand())
	root.SetHelpCommandGroupID("Set up")
	return root
}
