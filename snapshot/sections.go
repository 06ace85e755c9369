package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/handoff"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/text"
)

// The most characters of one text in a briefing. `git know show` has the rest.
const maxItem = 300

func clip(text string) string { return plain.Clip(plain.Line(text), maxItem) }

// remarks returns its non-empty parts in brackets, after a space, or "".
func remarks(parts ...string) string {
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, "; ") + ")"
}

// projectPart adds what does not depend on one session's having happened.
func (w *writer) projectPart(ctx context.Context) {
	project, err := w.memory.Project(ctx)
	w.note(err)
	w.page.add(projectLine, rankEssential+2, clip(cmp.Or(project.Name, path.Base(w.memory.Repo.Root())))+remarks(project.NameBy))
	w.currentTask(project.Task)
	w.startWeighing()
	for i, goal := range project.Goals {
		w.page.add(goalsLine, rankGoal-30*i, clip(goal.Text)+remarks(goal.By))
	}
	users := 0 // however many others come first, they must not push the user's own off the page
	for i, rule := range project.Rules {
		rank := rankAnchored - 10*i
		switch {
		case rule.Users:
			rank = rankRule - users
			users++
		case rule.Trusted:
			rank = rankRule - len(project.Rules) - i
		}
		// A rule is never shortened: its end may be its exception.
		w.page.add(rulesList, rank, rule.Text+remarks(rule.By))
	}
	for i, step := range project.Pending {
		w.page.add(pendingLine, rankPending-15*i, clip(step.Text)+remarks(step.By))
	}
	for i, step := range project.Done {
		w.page.add(completedLine, rankCompleted-10*(len(project.Done)-i), clip(step.Text)+remarks(step.By))
	}
	w.state(ctx)
	w.findings(ctx)
	for _, tell := range []func(context.Context) (string, error){w.memory.LossNotice, w.memory.SkippedNotice} {
		notice, err := tell(ctx)
		if w.note(err); notice != "" {
			w.page.add(noticeLines, rankChange, notice)
		}
	}
}

func (w *writer) state(ctx context.Context) {
	status, activity := w.status, w.activity
	parts := []string{status.Branch}
	switch {
	case w.past:
		parts = append(parts, w.now.Format("2006-01-02 15:04"))
	case status.Branch == "" && status.Head != "":
		parts[0] = "detached HEAD at " + status.Head[:7]
	case status.Head == "":
		parts = append(parts, "no commits yet")
	}
	if activity.Pull.Number != "" && activity.Pull.Branch == status.Branch {
		parts = append(parts, "PR #"+activity.Pull.Number)
	}
	if status.Ahead > 0 {
		parts = append(parts, plain.Count(status.Ahead, "unpushed commit"))
	}
	if status.Behind > 0 {
		parts = append(parts, fmt.Sprintf("%d behind %s", status.Behind, status.Upstream))
	}
	if len(status.Dirty) > 0 {
		uncommitted := plain.Count(len(status.Dirty), "file") + " uncommitted"
		if w.agent.Session == "" { // an agent could take another's files for its own
			uncommitted += remarks(plain.List(status.Dirty, 8))
		}
		parts = append(parts, uncommitted)
	}
	w.page.add(stateLine, rankEssential, strings.TrimPrefix(strings.Join(parts, ", "), ", "))
	if plan := w.plan(); plan != "" {
		w.page.add(stateLine, rankOrder, plan)
	}
	w.snapshotNote(ctx)
}

// plan names the plan that the user approved last, or else one that the agent wrote.
func (w *writer) plan() string {
	if i := lastApproval(w.activity.Said); i >= 0 {
		said := w.activity.Said[i]
		title, _, _ := strings.Cut(said.Text, "\n")
		plan := `approved plan "` + plain.Clip(strings.Trim(title, "# "), 100) + `"`
		if said.About == "" {
			return plan + remarks("whole in `git know log --kind message`")
		}
		return plan + " in " + said.About
	}
	for _, file := range slices.Backward(w.activity.Files) {
		words := text.Words(file.Path)
		if path.Ext(file.Path) == ".md" && file.How != session.Deleted && (slices.Contains(words, "plan") || slices.Contains(words, "plans")) {
			return "plan in " + file.Path
		}
	}
	return ""
}

func recentSnapshots(branch string) index.Query {
	return index.Query{Kinds: []gitstore.Kind{gitstore.Snapshot}, Branch: branch, Limit: 10}
}

// recentNotes returns those of a branch's last few snapshots that have a note. The others are large, and are not read.
func (w *writer) recentNotes(ctx context.Context, branch string) ([]index.Entry, error) {
	recent, err := w.memory.Index.NewestIDs(ctx, recentSnapshots(branch))
	if len(recent) == 0 {
		return nil, err
	}
	return w.memory.Index.Find(ctx, index.Query{IDs: recent, Noted: true})
}

// snapshotNote adds the note of a recent `snapshot -m` on this branch: the
// agent's own, or one that belongs to no session.
func (w *writer) snapshotNote(ctx context.Context) {
	recent, err := w.recentNotes(ctx, w.status.Branch)
	w.note(err)
	for _, e := range recent {
		isHandover := handoff.Approved(e.Record) // which has a section of its own
		isForAgent := e.Session == "" || e.Session == w.agent.String() || e.Session == w.known
		if !isHandover && isForAgent && w.memory.Mine(e.Record) {
			w.page.add(stateLine, rankPending, fmt.Sprintf(`note on %s%s: "%s"`,
				e.Short, remarks(plain.Ago(e.Time, w.now), w.memory.Attribution(e)), clip(e.Text)))
			return
		}
	}
}

// sessionPart adds what the agent itself did and was told. It comes after projectPart.
func (w *writer) sessionPart(ctx context.Context) {
	w.userSaid(w.weighed())
	w.files()
	w.listDependencies(ctx)
	for i, failure := range slices.Backward(w.activity.Failing) {
		w.page.add(failingLine, rankFailing-60*(len(w.activity.Failing)-1-i), w.describeFailure(failure))
	}
	for i, todo := range w.activity.Todos {
		switch {
		case todo.Done():
			w.page.add(completedLine, rankCompleted-10*(len(w.activity.Todos)-i), clip(todo.Text))
		case todo.Status == "in_progress":
			w.page.add(pendingLine, rankPending, clip(todo.Text)+" (in progress)")
		default:
			w.page.add(pendingLine, rankPending-10*i, clip(todo.Text))
		}
	}
}

func (w *writer) files() {
	files := slices.SortedStableFunc(slices.Values(w.activity.Files), func(a, b session.File) int { return b.Time.Compare(a.Time) })
	lost, kept, sideEffects := 0, 0, 0
	for i, file := range files {
		var rank int
		switch {
		case strings.Contains(w.summary, path.Base(file.Path)):
			rank, kept = rankRelated-20*kept, kept+1
		case file.How == session.ByShell: // one formatter run can touch hundreds
			rank, sideEffects = rankOwn-15*sideEffects, sideEffects+1
		default:
			rank, lost = rankFile-5*lost, lost+1
		}
		w.page.addAt(filesList, rank, -i, file.Path+remarks(file.How))
	}
}

func (w *writer) describeFailure(failure session.Failure) string {
	var edited []string
	text := failure.Describe()
	if failure.Detail != "" {
		text += ", " + w.memory.Repo.Portable(failure.Detail)
	}
	for _, file := range slices.Backward(w.activity.Files) {
		if file.Time.After(failure.Time) {
			edited = append(edited, path.Base(file.Path))
		}
	}
	if len(edited) == 0 {
		return text + remarks(plain.Ago(failure.Time, w.now))
	}
	return text + remarks(plain.Ago(failure.Time, w.now), plain.List(edited, 2)+" edited since")
}
