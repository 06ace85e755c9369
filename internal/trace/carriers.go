package trace

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

const (
	// A record waits this long for a commit that touches one of its anchors, and with no anchor a day for any commit.
	patience     = 14 * 24 * time.Hour
	nextCommitBy = 24 * time.Hour
	maxWaiting   = 500
	// A record made this soon after a commit to one of its anchors may be about that commit.
	afterthought = time.Hour
)

// own returns the user's live records that q selects, without the imported ones and those of resting branches.
func (p *pass) own(ctx context.Context, q index.Query) ([]index.Entry, error) {
	me, err := p.Author()
	if err != nil {
		return nil, nil // with no identity nothing is the user's
	}
	q.Author, q.Anywhere, q.Native, q.Limit = me.Email, true, true, maxWaiting
	q.NotOn = slices.Collect(maps.Keys(p.resting))
	entries, err := p.Index.Find(ctx, q)
	return slices.DeleteFunc(entries, func(e index.Entry) bool { return !e.Live() || e.Standing == index.Over }), err
}

// takenOver returns teammates' decisions, tasks and steps of these kinds, on the branches that were checked out from the remote and worked on here.
func (p *pass) takenOver(ctx context.Context, kinds []gitstore.Kind) (entries []index.Entry, err error) {
	if others, err := p.Index.CountUpTo(ctx, index.Query{Bound: true, Anywhere: true}, 1); others == 0 {
		return nil, err
	}
	moves, err := p.moves("")
	var worked []string
	for _, move := range moves {
		if isWork(move) && move.Branch != p.trunk && time.Since(move.Time) < patience && !p.resting[move.Branch] {
			worked = append(worked, move.Branch)
		}
	}
	for _, branch := range distinct(worked...) {
		if own, _ := p.moves(branch); len(own) > 0 && !isCheckout(own, branch) { // once it is deleted, its records' heads must tell
			continue
		}
		found, err := p.Index.Find(ctx, index.Query{Bound: true, Kinds: kinds, Branch: branch, Anywhere: true, Limit: maxWaiting})
		if err != nil {
			return nil, err
		}
		entries = append(entries, slices.DeleteFunc(found, func(e index.Entry) bool {
			_, here := startOf(e.Record, moves)
			return p.Mine(e.Record) || !here || e.Standing == index.Over
		})...)
	}
	return entries, err
}

// linkCarriers links the user's recent records to the commits made for them here.
func (p *pass) linkCarriers(ctx context.Context) error {
	waiting, err := p.own(ctx, index.Query{Kinds: memory.FindingKinds(), After: time.Now().Add(-patience)})
	if err != nil {
		return err
	}
	theirs, err := p.takenOver(ctx, memory.FindingKinds())
	if err != nil {
		return err
	}
	// Only an anchor can tell that a commit of the user's is for a teammate's record.
	waiting = append(waiting, slices.DeleteFunc(theirs, func(e index.Entry) bool { return len(e.Files) == 0 })...)
	tasks, err := p.tasks(ctx)
	if len(waiting)+len(tasks) == 0 || err != nil {
		return err
	}
	linked, err := p.Index.Ties(ctx, idsOf(slices.Concat(waiting, tasks)))
	if err != nil {
		return err
	}
	waiting = slices.DeleteFunc(waiting, func(e index.Entry) bool { return slices.ContainsFunc(linked[e.ID], index.Tie.Firm) })
	lines, err := p.linesOf(ctx, slices.Concat(waiting, tasks))
	if err != nil {
		return err
	}

	carried := map[string][]gitstore.ID{}
	followed := map[string][]gitstore.ID{}
	add := func(to map[string][]gitstore.ID, e index.Entry, commits ...string) {
		for _, commit := range commits {
			if !slices.ContainsFunc(linked[e.ID], func(link index.Tie) bool { return link.Commit == commit && link.How.Noted() }) {
				to[commit] = append(to[commit], e.ID)
			}
		}
	}
	for _, e := range slices.Backward(tasks) {
		parts, err := p.partsIn(ctx, e.Record, lines[e.ID])
		if err != nil {
			return err
		}
		add(carried, e, workOn(e, tasks, lines, parts)...)
	}
	for _, e := range slices.Backward(waiting) {
		parts, err := p.partsIn(ctx, e.Record, lines[e.ID])
		if err != nil {
			return err
		}
		carriers := p.carriers(e.Record, lines[e.ID], parts)
		add(carried, e, carriers...)
		if head := lines[e.ID].justMade(e.Record); len(carriers) == 0 && p.mayBeAbout(e.Record, head) && !parts[head].isAnothers() {
			add(followed, e, head)
		}
	}
	var links []index.Link
	for _, commit := range slices.Sorted(maps.Keys(carried)) {
		links = append(links, index.Link{How: index.Carries, Commit: commit, Records: carried[commit]})
	}
	for _, commit := range slices.Sorted(maps.Keys(followed)) {
		links = append(links, index.Link{How: index.WasHead, Commit: commit, Likely: followed[commit]})
	}
	return p.writeWithPatches(ctx, links)
}

// linesOf returns the line of each record, and reads the commits that may touch an anchor.
func (p *pass) linesOf(ctx context.Context, entries []index.Entry) (map[gitstore.ID]line, error) {
	lines := map[gitstore.ID]line{}
	var commits []string
	for _, e := range entries {
		l, err := p.lineOf(ctx, e.Record)
		if err != nil {
			return nil, err
		}
		lines[e.ID] = l
		if e.Kind != gitstore.Task && len(e.Files) > 0 {
			commits = append(commits, l.work(e.Record)...)
			commits = append(commits, l.justMade(e.Record))
		}
	}
	_, err := p.read(ctx, commits)
	return lines, err
}

// mayBeAbout reports whether a finding may be an afterthought on the commit that was just made.
func (p *pass) mayBeAbout(r gitstore.Record, head string) bool {
	if len(r.Files) == 0 {
		return head != "" && r.Ahead
	}
	return p.touches(head, r.Files)
}

// tasks returns the user's live tasks, and those that were replaced lately, newest first.
func (p *pass) tasks(ctx context.Context) ([]index.Entry, error) {
	me, err := p.Author()
	if err != nil {
		return nil, nil
	}
	tasks, err := p.Index.Find(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Task}, Author: me.Email, Ended: true, Limit: 50})
	return slices.DeleteFunc(tasks, func(e index.Entry) bool {
		old := time.Since(e.Time) > patience && (!e.Live() || memory.ProgressOf(e.Record).Status != contextfile.Active)
		return old || e.Text == "" || e.Forgotten || e.Standing == index.Over
	}), err
}

// workOn returns the commits made while a task was the current one, or for a finished task the next commit.
func workOn(task index.Entry, tasks []index.Entry, lines map[gitstore.ID]line, parts map[string]part) []string {
	commits := lines[task.ID].work(task.Record)
	for _, later := range tasks {
		if slices.Contains(later.Replaces, task.ID) {
			since := slices.Concat(lines[later.ID].moves, lines[later.ID].spinoff)
			commits = slices.DeleteFunc(commits, func(commit string) bool { return passedThrough(since, commit) && commit != later.Head })
		}
	}
	switch memory.ProgressOf(task.Record).Status {
	case contextfile.Active:
		return slices.DeleteFunc(commits, func(commit string) bool { return parts[commit].isAnothers() })
	case contextfile.Completed:
		return lines[task.ID].next(task.Record, parts)
	}
	return nil
}

// workMoves are the commits that can be a record's. A decision of one branch
// follows the user to a new one only by way of its anchors.
func (l line) workMoves(r gitstore.Record) []gitstore.Move {
	moves := l.moves
	if r.Kind != gitstore.Decision || r.Global || len(r.Files) > 0 {
		moves = slices.Concat(l.spinoff, moves)
	}
	return slices.DeleteFunc(slices.Clone(moves), func(move gitstore.Move) bool { return !isWork(move) })
}

func (l line) work(r gitstore.Record) (commits []string) {
	for _, move := range l.workMoves(r) {
		commits = append(commits, move.Head)
	}
	return commits
}

// next returns the first commit after a record that can be the work of its session, if it came soon.
func (l line) next(r gitstore.Record, parts map[string]part) []string {
	for _, move := range l.workMoves(r) {
		if move.Time.Sub(r.Time) < nextCommitBy && parts[move.Head].canBeOwn() {
			return []string{move.Head}
		}
	}
	return nil
}

// justMade returns a record's head if that is its branch's own work, or was committed just before it.
func (l line) justMade(r gitstore.Record) string {
	if n := len(l.before); r.Ahead || (r.Kind != gitstore.Decision || r.Global) && n > 0 && isWork(l.before[n-1]) && r.Time.Sub(l.before[n-1].Time) < afterthought {
		return r.Head
	}
	return ""
}

var aboutRemoving = plain.Pattern(`(?i)\b(remov|delet|drop|retir|replac|merg|fold|inlin|split|no longer)`)

// carriers returns the first commit to touch each of a finding's anchors.
func (p *pass) carriers(r gitstore.Record, l line, parts map[string]part) (commits []string) {
	if len(r.Files) == 0 {
		return l.next(r, parts)
	}
	work := l.work(r)
	for _, anchor := range r.Files {
		i := slices.IndexFunc(work, func(commit string) bool { return p.carries(commit, anchor, parts[commit]) })
		if i < 0 {
			continue
		}
		// Deleting or moving a file is seldom the work of a decision about what is in it.
		if !slices.ContainsFunc(p.revisions[work[i]].files, func(change gitstore.FileChange) bool {
			return change.Path == anchor && change.Content == "" || change.Was == anchor
		}) || aboutRemoving().MatchString(r.Text) {
			commits = append(commits, work[i])
		}
	}
	return distinct(commits...)
}

// carries reports whether a commit has the work on an anchor. Another session's has
// only if the record names the very file, and its own session has no work under way.
func (p *pass) carries(commit, anchor string, own part) bool {
	if !p.touches(commit, []string{anchor}) {
		return false
	}
	namesFile := slices.ContainsFunc(p.revisions[commit].files, func(change gitstore.FileChange) bool { return change.Path == anchor })
	return !own.isAnothers() || (namesFile && !own.leftOut)
}

// touches reports whether a commit that has been read changed one of the anchors.
func (p *pass) touches(commit string, anchors []string) bool {
	return p.revisions[commit] != nil && touched(p.revisions[commit].files, anchors)
}

func touched(changes []gitstore.FileChange, anchors []string) bool {
	return slices.ContainsFunc(changes, func(change gitstore.FileChange) bool {
		return slices.ContainsFunc(anchors, func(anchor string) bool { return covers(anchor, change.Path) || covers(anchor, change.Was) })
	})
}

// covers reports whether an anchor is a path, or a directory above it.
func covers(anchor, path string) bool {
	return path != "" && (anchor == path || anchor == "." || strings.HasPrefix(path, anchor+"/"))
}
