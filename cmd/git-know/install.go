package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/settings"
)

// setupJSON is one client's line in the output of install and uninstall.
type setupJSON struct {
	Agent string `json:"agent"`
	agent.Report
}

func scopeFlag(cmd *cobra.Command, scope *agent.Scope) {
	cmd.PersistentFlags().StringVar((*string)(scope), "scope", string(agent.Local), "the `scope`: local (this repository) or user (all that are set up)")
}

// namedScope returns "" if the user has named none, which leaves it to each client.
func namedScope(cmd *cobra.Command, scope agent.Scope) agent.Scope {
	if !cmd.Flags().Changed("scope") {
		return ""
	}
	return scope
}

func distillFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("distill", false, "let a model write daily logs and articles in the background; sets know.distill")
}

func (a *cli) installCommand() *cobra.Command {
	var scope agent.Scope
	cmd := &cobra.Command{
		Use:   "install [AGENT...]",
		Short: "Set up this repository, and add the hooks to your coding agents",
		Long: "Run `init`, and add hooks to the clients that you name: " + strings.Join(clients.Names(), ", ") + ".\n" +
			"With no name, it takes those that are on PATH or have settings in your home directory.\n" +
			"It edits no file that git tracks, and `git status` stays clean. It is safe to repeat.",
		Example:   "  git know install\n  git know install claude codex\n  git know install --scope user",
		ValidArgs: clients.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen, err := clientsNamed(args, clients.Found)
			if err != nil {
				return err
			}
			if len(chosen) == 0 {
				return errors.New("found no coding agent on PATH or in your home directory; name one of " + strings.Join(clients.Names(), ", "))
			}
			return a.install(cmd, chosen, namedScope(cmd, scope), func(reports []setupJSON) any { return reports })
		},
	}
	scopeFlag(cmd, &scope)
	distillFlag(cmd)
	return cmd
}

func (a *cli) uninstallCommand() *cobra.Command {
	var scope agent.Scope
	cmd := &cobra.Command{
		Use:       "uninstall [AGENT...]",
		Short:     "Remove the hooks from your coding agents; keep the records",
		Long:      "Remove the hooks and the rule files of the clients that you name, or else of all. The records stay.",
		Example:   "  git know uninstall\n  git know uninstall gemini --scope user",
		ValidArgs: clients.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen, err := clientsNamed(args, clients.All)
			if err != nil {
				return err
			}
			return a.uninstall(cmd.Context(), chosen, namedScope(cmd, scope), func(reports []setupJSON) any { return reports })
		},
	}
	scopeFlag(cmd, &scope)
	return cmd
}

// clientsNamed returns the clients with these names or, with no name, the usual ones.
func clientsNamed(names []string, usual func() []agent.Client) ([]agent.Client, error) {
	if len(names) == 0 {
		return usual(), nil
	}
	var chosen []agent.Client
	for _, name := range names {
		client, err := clients.Lookup(strings.ToLower(name))
		if err != nil {
			return nil, usageError(err.Error())
		}
		if !slices.ContainsFunc(chosen, func(c agent.Client) bool { return c.Name == client.Name }) {
			chosen = append(chosen, client)
		}
	}
	return chosen, nil
}

// install goes on to the next client when one fails. AsJSON gives the reports the shape that the command promises.
func (a *cli) install(cmd *cobra.Command, chosen []agent.Client, scope agent.Scope, asJSON func([]setupJSON) any) error {
	ctx := cmd.Context()
	repo, err := repoFor(ctx, cmp.Or(scope, agent.Local))
	if err != nil {
		return err
	}
	program, err := app.OwnProgram()
	if err != nil {
		return err
	}
	var installed []agent.Client
	reports, failed := a.forEachClient(chosen, func(client agent.Client) (agent.Report, error) {
		report, err := app.Install(ctx, repo, client, cmp.Or(scope, client.Setup.UsualScope), program)
		if err == nil {
			installed = append(installed, client)
		}
		return report, err
	})
	if len(reports) == 0 {
		return failed
	}
	distilling, err := setDistill(cmd, repo, scope)
	if err != nil {
		return errors.Join(failed, err)
	}
	err = emit(a, asJSON(reports), func() {
		a.printInstalled(reports, scope)
		a.printf("%s", distilling)
	})
	if err == nil {
		err = a.offerImport(ctx, repo, installed)
	}
	return errors.Join(failed, err)
}

func (a *cli) printInstalled(reports []setupJSON, scope agent.Scope) {
	var briefed []string
	for _, report := range reports {
		if report.Changed {
			a.printf("Installed the hooks in %s.\n", report.Path)
			briefed = append(briefed, clients.Named(report.Agent).Title)
		} else {
			a.printf("The hooks are already installed in %s.\n", report.Path)
		}
		for _, note := range report.Notes {
			a.printf("  %s\n", note)
		}
	}
	switch {
	case len(briefed) == 0:
	case scope == agent.User:
		a.printf("They act in every repository that has had `git know init`.\n")
	default:
		a.printf("%s will be briefed after each compaction, and at each start.\n", plain.And(briefed))
	}
}

func (a *cli) uninstall(ctx context.Context, chosen []agent.Client, scope agent.Scope, asJSON func([]setupJSON) any) error {
	repo, err := repoFor(ctx, cmp.Or(scope, agent.Local))
	if err != nil {
		return err
	}
	reports, failed := a.forEachClient(chosen, func(client agent.Client) (agent.Report, error) {
		return app.Uninstall(ctx, repo, client, cmp.Or(scope, client.Setup.UsualScope))
	})
	if len(reports) == 0 {
		return failed
	}
	return errors.Join(failed, emit(a, asJSON(reports), func() { a.printUninstalled(reports, scope) }))
}

func (a *cli) printUninstalled(reports []setupJSON, scope agent.Scope) {
	var paths []string
	for _, report := range reports {
		if report.Changed {
			paths = append(paths, report.Path)
		}
	}
	switch {
	case len(paths) > 0:
		a.printf("Removed the hooks from %s. The records are kept.\n", plain.And(paths))
	case len(reports) == 1:
		a.printf("There are no hooks of git know's in %s.\n", reports[0].Path)
	default:
		a.printf("There are no hooks of git know's in any agent's %s settings.\n", cmp.Or(scope, agent.Local))
	}
}

// forEachClient returns the reports of the changes that worked, and the errors of the rest. It gives each warning once.
func (a *cli) forEachClient(chosen []agent.Client, change func(agent.Client) (agent.Report, error)) (reports []setupJSON, failed error) {
	warned := map[string]bool{}
	for _, client := range chosen {
		report, err := change(client)
		if err != nil {
			if len(chosen) > 1 {
				err = fmt.Errorf("%s: %w", client.Title, err)
			}
			failed = errors.Join(failed, err)
			continue
		}
		for _, warning := range report.Warnings {
			if !warned[warning] {
				a.warn(warning)
			}
			warned[warning] = true
		}
		reports = append(reports, setupJSON{client.Name, report})
	}
	return reports, failed
}

// setDistill turns background calls to a model on or off if the flag is given, and says so.
func setDistill(cmd *cobra.Command, repo *gitstore.Repo, scope agent.Scope) (string, error) {
	flag := cmd.Flags().Lookup("distill")
	if !flag.Changed {
		return "", nil
	}
	if scope == agent.User {
		repo = nil
	}
	err := gitstore.SetConfig(cmd.Context(), repo, settings.Distill.Name, flag.Value.String())
	if flag.Value.String() == strconv.FormatBool(false) {
		return "No model will be called in the background.\n", err
	}
	return "Each session will be sent, redacted, to a model (know.model; by default your own `claude`), which costs money or quota.\n" +
		"know.maxCalls and know.maxDollars cap a day's use, and `git know show` has the totals.\n", err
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
	if errors.Is(err, gitstore.ErrNoRepository) {
		return nil, fmt.Errorf("%w; for sessions that start in a folder of repositories, use --scope user", err)
	}
	return repo, err
}
