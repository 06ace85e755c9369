package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/claude"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/settings"
)

func (a *cli) claudeCommand() *cobra.Command {
	var scope agent.Scope
	cmd := &cobra.Command{
		Use:   "claude",
		Short: "Install or uninstall the Claude Code hooks",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usageError("claude needs install or uninstall") },
	}
	cmd.PersistentFlags().StringVar((*string)(&scope), "scope", string(agent.Local), "which settings: local (this repository's) or user")
	var distill bool
	install := &cobra.Command{
		Use:     "install",
		Short:   "Add the hooks and the rule files; implies init",
		Example: "  git know claude install\n  git know claude install --distill",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			repo, err := repoFor(cmd.Context(), scope)
			if err != nil {
				return err
			}
			program, err := app.OwnProgram()
			if err != nil {
				return err
			}
			report, err := app.Install(cmd.Context(), repo, claude.Client(), scope, program)
			if err != nil {
				return err
			}
			next := "Claude Code will be briefed after each compaction, and at each start."
			if scope == agent.User {
				next = "They act in every repository that has had `git know init`."
			}
			distilling := ""
			if cmd.Flags().Changed("distill") {
				if distilling, err = setDistill(cmd.Context(), repo, scope, distill); err != nil {
					return err
				}
			}
			err = a.report(report,
				"Installed the hooks in "+report.Path+".\n"+next+distilling,
				"The hooks are already installed in "+report.Path+"."+distilling)
			if err != nil {
				return err
			}
			return a.offerImport(cmd.Context(), repo, claude.Client())
		},
	}
	install.Flags().BoolVar(&distill, "distill", false, "let a model distil sessions and compile articles in the background; sets know.distill")
	cmd.AddCommand(install, &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the hooks and the rule files; keep the records",
		Example: "  git know claude uninstall",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			repo, err := repoFor(cmd.Context(), scope)
			if err != nil {
				return err
			}
			report, err := app.Uninstall(cmd.Context(), repo, claude.Client(), scope)
			if err != nil {
				return err
			}
			return a.report(report,
				"Removed the hooks from "+report.Path+". The records are kept.",
				"There are no hooks of git know's in "+report.Path+".")
		},
	})
	return cmd
}

// setDistill turns background calls to a model on or off, and says so.
func setDistill(ctx context.Context, repo *gitstore.Repo, scope agent.Scope, on bool) (string, error) {
	if scope == agent.User {
		repo = nil
	}
	err := gitstore.SetConfig(ctx, repo, settings.Distill.Name, strconv.FormatBool(on))
	if !on {
		return "\nNo model will be called in the background.", err
	}
	return "\nEach session will be sent, redacted, to a model (know.model; by default your own `claude`), which costs money or quota.\n" +
		"know.maxCalls and know.maxDollars cap a day's use, and `git know show` has the totals.", err
}

// repoFor returns the repository here, which the user's scope can do without.
func repoFor(ctx context.Context, scope agent.Scope) (*gitstore.Repo, error) {
	if scope != agent.Local && scope != agent.User {
		return nil, usageError(fmt.Sprintf("the scope %q is not local or user", scope))
	}
	repo, err := gitstore.Find(ctx, ".")
	if scope == agent.User && errors.Is(err, gitstore.ErrNoRepository) {
		return nil, nil
	}
	return repo, err
}
