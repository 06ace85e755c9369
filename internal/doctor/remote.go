package doctor

import (
	"context"
	"errors"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/settings"
	"github.com/git-know/git-know/internal/team"
)

// checkRemote makes no connection: it goes by the last fetch.
func (e *exam) checkRemote(ctx context.Context) error {
	harmful, err := e.repo.HarmfulRefspecs(ctx)
	if err != nil {
		return err
	}
	for _, setting := range harmful {
		e.report(Fault, "%s covers refs/know/main, so git can overwrite unpushed records or publish held ones", setting).Advice =
			"take it out with `git config --edit`; `git know push` and `pull` need none"
	}
	remote, err := e.repo.Remote(e.config)
	if errors.Is(err, gitstore.ErrNoRemote) && settings.Remote.Text(e.config) == "" {
		e.report(Note, "%v", err)
		return nil
	} else if err != nil {
		return err
	}
	if !remote.Tracked() {
		e.repairable(func() error { return remote.Track(ctx) }, "%s lacks our refspecs, so `git fetch` does not bring its records", remote.Name)
		return nil // what it has is not known until the next fetch
	}
	e.report(OK, "`git fetch` brings the records of %s", remote.Name)
	invalid, err := team.Invalid(ctx, e.memory)
	if err != nil {
		return err
	}
	if len(invalid) > 0 {
		e.report(Warning, "%s", team.Merged{Skipped: invalid}.Notice())
	}
	plan, err := team.Unpushed(ctx, e.memory)
	if err != nil {
		return err
	}
	held := 0
	for _, record := range plan.Held {
		if record.Why.Waits() {
			held++
		}
	}
	const lists = "`git know push --dry-run` lists them"
	switch toPush := plain.Count(len(plan.Send), "record") + " to push"; {
	case held > 0:
		e.report(Note, "%s, and %d held back until their work is pushed; %s", toPush, held, lists)
	case len(plan.Send) > 0:
		e.report(Note, "%s; %s", toPush, lists)
	default:
		e.report(OK, "nothing is unpushed")
	}
	return nil
}
