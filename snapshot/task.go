package snapshot

import (
	"slices"

	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
)

// currentTask names a task only if someone has called it that. A request may long be over, or called off.
func (w *writer) currentTask(set *memory.Task) {
	requests := requestsIn(w.activity.Said)
	judgement := w.activity.Judgement
	layout := &w.page.layouts[taskLine]
	layout.separator = "\nLATEST REQUEST: "
	switch {
	case w.activity.Assignment != "":
		layout.start += " (from the agent that started you): "
		w.task = `"` + plain.Clip(plain.Line(w.activity.Assignment), 2*maxItem) + `"`
		w.page.add(taskLine, rankEssential+1, w.task)
	case set != nil && !w.isOvertaken(set, len(requests) > 0):
		if set.ID != "" {
			layout.start += " [" + plain.Clip(plain.Line(set.ID), 40) + "]"
		}
		layout.start += ": "
		w.task = clip(set.Text)
		w.hasTask = true
		w.page.add(taskLine, rankEssential+1, w.task+remarks("status: "+set.Status, set.By))
	case judgement.Task != "":
		layout.start += ": "
		w.task = clip(judgement.Task)
		w.page.add(taskLine, rankEssential+1, w.task+remarks("as the last summary has it"))
		if n := len(requests); n > 0 && w.activity.Said[requests[n-1]].Time.After(judgement.Time) {
			w.showRequests(requests[n-1])
		}
	case len(requests) == 0:
	case w.summary != "": // which says what the work is now
		w.task = requestText(w.activity.Said[requests[len(requests)-1]]) + " " + requestText(w.activity.Said[requests[0]])
	default:
		layout.start = "FIRST REQUEST: "
		w.showRequests(slices.Compact([]int{requests[0], requests[len(requests)-1]})...)
	}
}

// isOvertaken reports whether a task is over, and the session is about something else.
func (w *writer) isOvertaken(task *memory.Task, hasRequests bool) bool {
	endedBefore := hasRequests && task.Entry.Time.Before(w.memory.Actor.Started)
	return task.Status != contextfile.Active && (endedBefore || w.activity.Judgement.Task != "")
}

func requestText(said session.Said) string { return excerpt(said.Text, maxItem+maxItem/3) }

// showRequests gives each request with the words that took it back, unless those are one of the requests.
func (w *writer) showRequests(requests ...int) {
	withdrawals := w.withdrawals()
	for _, i := range requests {
		words := requestText(w.activity.Said[i])
		line := `"` + words + `"`
		for _, later := range withdrawals.of(i) {
			isShown := slices.Contains(requests, later.index) && later.isIn(requestText(later.said))
			if !isShown {
				line += remarks("later: " + later.quote())
				w.requests = append(w.requests, later.index)
			}
		}
		w.task = words + " " + w.task
		w.requests = append(w.requests, i)
		w.page.add(taskLine, rankEssential+1, line)
	}
}
