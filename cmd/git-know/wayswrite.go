package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/ways"
)

func (a *cli) waysNewCommand() *cobra.Command {
	var draft ways.Draft
	var user bool
	cmd := &cobra.Command{
		Use:   "new ID",
		Short: "Start a way's file",
		Long: "Write the file of a new way, in the project's .claude/ways, for you to fill in.\n" +
			"With no trigger given, it fires on prompts that are about its name and description.",
		Example: "  git know ways new db/migrations --description 'Changing the database schema' --files '^migrations/'\n" +
			"  git know ways new git/force-push --commands '^git push.*--force' --gate --user",
		Args: cobra.ExactArgs(1),
		RunE: a.withWays(func(_ context.Context, l loadedWays, args []string) error {
			if draft.ID, draft.Root = args[0], ways.Project; user {
				draft.Root = ways.User
			} else if l.Repo == nil {
				return fmt.Errorf("%w; --user makes a way for all your projects", gitstore.ErrNoRepository)
			}
			if err := draft.Check(); err != nil {
				return usageError(err.Error())
			}
			path, err := l.Create(draft)
			if err != nil {
				return err
			}
			return emit(a, wayPathJSON{draft.ID, path}, func() {
				a.printf("Wrote %s. Put the guidance in it, and try it with `git know ways match`.\n", l.Short(path))
				if !user && !l.Repo.Enabled() {
					a.printf("It reaches the agent once you have run `git know install`.\n")
				}
			})
		}),
	}
	cmd.Flags().StringVar(&draft.Description, "description", "", "what it is about, in a line of `TEXT`")
	cmd.Flags().StringVar(&draft.Vocabulary, "vocabulary", "", "the `WORDS` that people use for that")
	cmd.Flags().StringVar(&draft.Pattern, "pattern", "", "a `REGEX` for prompts")
	cmd.Flags().StringVar(&draft.Commands, "commands", "", "a `REGEX` for shell commands")
	cmd.Flags().StringVar(&draft.Files, "files", "", "a `REGEX` for the paths of edited files")
	cmd.Flags().BoolVar(&draft.Gate, "gate", false, "refuse the first matching call, so that the agent reads the way before it acts")
	cmd.Flags().BoolVar(&user, "user", false, "for all your projects, in ~/.config/agent-ways/ways")
	return cmd
}

type wayPathJSON struct {
	ID   string `json:"id"`
	Path string `json:"path"`
}

func (a *cli) waysTrustCommand() *cobra.Command {
	var list, revoke bool
	cmd := &cobra.Command{
		Use:   "trust [ID...]",
		Short: "Let the scripts of the project's ways run",
		Long: "Let the scripts of the project's ways, or of those named, run as you. Read them first. Trust is for a script's\n" +
			"present content: one that changes stops running until you trust it again.",
		Example: "  git know ways trust --list\n  git know ways trust delivery/release",
		RunE: a.withWays(func(_ context.Context, l loadedWays, args []string) error {
			if l.Repo == nil {
				return gitstore.ErrNoRepository
			}
			if !list && !revoke && app.ActorIn(l.Repo).Origin != gitstore.Person {
				return errors.New("only a person can trust a script; ask the user to run this in a terminal of their own")
			}
			scripts, err := l.Scripts(args...)
			if err != nil {
				return err
			}
			if !list {
				if err := l.Trust(scripts, !revoke); err != nil {
					return err
				}
				if scripts, err = l.Scripts(args...); err != nil {
					return err
				}
			}
			if revoke && slices.ContainsFunc(scripts, func(s ways.Script) bool { return s.Trusted }) {
				a.warn("~/.claude/trusted-project-macros names this project, so its scripts run until you take that line out")
			}
			return emit(a, append([]ways.Script{}, scripts...), func() {
				for _, s := range scripts {
					a.printf("%-11s  %s  %.12s\n", map[bool]string{true: "trusted", false: "not trusted"}[s.Trusted], s.Path, s.Digest)
				}
				if len(scripts) == 0 {
					a.printf("There are no macros or postchecks of the project's to trust.\n")
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&list, "list", false, "only list the scripts")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "stop them running")
	cmd.MarkFlagsMutuallyExclusive("list", "revoke")
	return cmd
}
