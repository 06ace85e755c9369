package doctor

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/settings"
)

const (
	recently = 7 * 24 * time.Hour
	slowRun  = time.Second
)

// checkRuns reports each event's last run. A failure is a fault only until that event next succeeds.
func (e *exam) checkRuns(context.Context) error {
	now := time.Now()
	failures, err := faillog.Read(e.repo, now.Add(-recently))
	bySource := map[string][]faillog.Failure{}
	for _, f := range failures {
		bySource[f.Source] = append(bySource[f.Source], f)
	}
	advice := e.short(e.repo.StateDir()) + "/log has them all"
	runs := faillog.Runs(e.repo)
	for _, run := range runs {
		status, failed := OK, bySource[run.Event]
		if run.Took > slowRun {
			status = Warning
		}
		if n := len(failed); n > 0 && !failed[n-1].Time.Before(run.Time.Add(run.Took).Truncate(time.Second)) {
			e.report(Fault, "%s failed when it last ran, %s: %s", run.Event, plain.Ago(run.Time, now), failed[n-1].Text).Advice =
				plain.Count(n, "failure") + " this week; " + advice
			delete(bySource, run.Event)
		} else {
			e.report(status, "%s ran %s, in %d ms", run.Event, plain.Ago(run.Time, now), max(1, run.Took.Milliseconds()))
		}
	}
	if len(runs) == 0 {
		e.report(Note, "no hook has run here yet")
	}
	for _, source := range slices.Sorted(maps.Keys(bySource)) {
		failed := bySource[source]
		last := failed[len(failed)-1]
		e.report(Warning, "%s failed %s: %s", source, plain.Ago(last.Time, now), last.Text).Advice = plain.Count(len(failed), "failure") + " this week; " + advice
	}
	return err
}

func (e *exam) checkModel(ctx context.Context) error {
	for _, f := range knowledge.Failures(e.repo) {
		e.report(Fault, "%s failed %s: %s", f.Operation, plain.Ago(f.Time, time.Now()), f.Error).Advice = "`git know " + f.Operation + "` tries again"
	}
	mode, when := knowledge.Typed, "only when you ask"
	if settings.Distill.On(e.config) {
		mode, when = knowledge.Background, "in the background"
	}
	base := knowledge.Open(e.memory, mode)
	switch name, err := base.ModelName(); {
	case err != nil:
		return err
	case name == "" && e.CallModel:
		return knowledge.ErrNoModel
	case name == "":
		e.report(Note, "there is none; `compile` needs one")
	case !e.CallModel:
		e.report(Note, "%s is called %s; `git know doctor --model` tests it with one small call", name, when)
	default:
		began := time.Now()
		if _, err := base.CheckModel(ctx); err != nil {
			return err
		}
		e.report(OK, "%s answered in %.1f s", name, time.Since(began).Seconds())
	}
	return nil
}
