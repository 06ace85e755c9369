package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/memory"
)

func (a *cli) updateCommand() *cobra.Command {
	var u memory.Update
	cmd := &cobra.Command{
		Use:   "update",
		Short: "Change the task, goals, rules or steps",
		Long: "Change the task, goals, rules or steps. A task and its steps belong to a branch.\n" +
			"--done finishes the pending step that has the same text.\n" +
			"A rule that an agent adds is marked as an agent's, and stays out of the rule file until you `confirm` it.\n" +
			"An agent cannot remove your rules.\n" +
			"knowhook's --task-status, --add-rule and --add-goal are other names for --status, --rule and --goal.",
		Example: `  git know update --task "Add CSV export" --task-id 42 --pending "README section"
  git know update --done "README section" --status completed
  git know update --rule "No floats for money" --remove-goal "Ship in May"`,
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return checkUpdate(cmd.Flags(), &u) },
		RunE: a.withApp(app.Options{NeedsContextFile: true}, func(ctx context.Context, m *app.App, _ []string) error {
			if err := m.Update(ctx, u); err != nil {
				return err
			}
			return a.showProject(ctx, m)
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&u.Task.Description, "task", "", "start a new task, described by this `text`")
	flags.StringVar(&u.Task.ID, "task-id", "", "the task's own `id`, such as a ticket number")
	flags.StringVar(&u.Task.Status, "status", "", "the task's `status`: active, skipped or completed")
	flags.BoolVar(&u.RemoveTask, "remove-task", false, "remove the task")
	flags.StringVar(&u.Name, "name", "", "give the project this `name`")
	lists := []struct {
		flag, what string
		update     *memory.ListUpdate
	}{
		{"goal", "a goal", &u.Goals}, {"rule", "a rule", &u.Rules}, {"stack", "a part of the tech stack", &u.Stack},
		{"pending", "a step still to do", &u.Pending}, {"done", "a finished step", &u.Done},
	}
	for _, l := range lists {
		flags.StringArrayVar(&l.update.Add, l.flag, nil, "add this `text` as "+l.what+" (repeatable)")
		flags.StringArrayVar(&l.update.Remove, "remove-"+l.flag, nil, "remove the one with this `text`")
	}
	flags.SetNormalizeFunc(acceptKnowhookFlags)
	return cmd
}

// acceptKnowhookFlags takes knowhook's names for ours, since scripts and agents that know that tool use them.
func acceptKnowhookFlags(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	ours := map[string]string{"task-status": "status", "add-rule": "rule", "add-goal": "goal"}
	return pflag.NormalizedName(cmp.Or(ours[name], name))
}

func checkUpdate(flags *pflag.FlagSet, u *memory.Update) (err error) {
	changes := 0
	flags.Visit(func(flag *pflag.Flag) {
		if flag.Name != "json" && flag.Name != "no-pager" {
			changes++
		}
		if flag.Value.String() == "" {
			err = fmt.Errorf("the value of --%s is empty", flag.Name)
		}
	})
	switch {
	case err != nil:
		return err
	case changes == 0:
		return usageError("update needs something to change, such as --task or --rule")
	case u.RemoveTask && u.Task != contextfile.Task{}:
		return usageError("--remove-task cannot go with --task, --task-id or --status")
	case u.Task.Status != "":
		if u.Task.Status, err = contextfile.ParseStatus(u.Task.Status); err != nil {
			return usageError(err.Error())
		}
	}
	return nil
}
