package trace

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

const (
	// An edit counts as work under way if it came at most this long before a record.
	underWay = 24 * time.Hour
	maxTurns = 200 // that one question reads
)

// A part is what a record's session had to do with one commit. The zero part
// says nothing, as for a record that a person made.
type part struct {
	edited  bool // the commit has a file that the session had edited
	made    bool // the session ran the command that made it
	leftOut bool // the session had edited files that were still to be committed, and it has none of them
	rival   bool // a session beside it edited the commit's files, or made it
}

// isAnothers reports whether the commit is the work of another session alone.
func (p part) isAnothers() bool {
	if p.made { // it may have been asked to commit what another had done
		return p.rival && p.leftOut
	}
	return p.rival
}

// canBeOwn reports whether nothing speaks against the commit being the session's work.
func (p part) canBeOwn() bool { return !p.isAnothers() && (p.made || !p.leftOut) }

// A sessionWork is what one session, with its subagents, did to the code.
type sessionWork struct {
	session.Known
	state session.State

	edits   map[string][]time.Time // by path; nil until its steps have been read
	commits map[string]time.Time   // by tag: when the command that made each had ended
	runs    []*act                 // its other commands
}

// A placedCommit is a commit with the latest time at which it can have been made.
type placedCommit struct {
	*revision
	by time.Time
}

// partsIn returns the part of a record's session in each commit that may carry the record.
func (p *pass) partsIn(ctx context.Context, r gitstore.Record, l line) (map[string]part, error) {
	if r.Session == "" || (len(l.work(r)) == 0 && l.justMade(r) == "") {
		return nil, nil
	}
	own, rivals := p.sessionsAround(r)
	goesByTime := r.Kind != gitstore.Task && len(r.Files) == 0
	if own == nil || (len(rivals) == 0 && !goesByTime) {
		return nil, nil
	}
	since := r.Time.Add(-underWay)
	moves := slices.DeleteFunc(slices.Concat(l.before, l.workMoves(r)), func(move gitstore.Move) bool {
		tooLate := goesByTime && move.Time.Sub(r.Time) >= nextCommitBy
		return !isWork(move) || move.Time.Before(since) || tooLate
	})
	commits, err := p.place(ctx, moves, append(rivals, own))
	if err != nil {
		return nil, fmt.Errorf("reading the work of session %s: %w", own.Agent, err)
	}
	parts := map[string]part{}
	for i, commit := range commits {
		its := own.partIn(commit, commits[:i], since)
		// A session that never ended does not hold on to its findings for ever.
		isOpen := r.Kind == gitstore.Task || commit.by.Sub(r.Time) < session.Abandoned
		its.rival = isOpen && !its.edited && slices.ContainsFunc(rivals, func(rival *sessionWork) bool {
			theirs := rival.partIn(commit, commits[:i], since)
			return theirs.edited || theirs.made
		})
		parts[commit.Hash] = its
	}
	return parts, nil
}

// sessionsAround returns a record's session, if the hooks have heard from it, and those beside it in its work tree.
func (p *pass) sessionsAround(r gitstore.Record) (own *sessionWork, rivals []*sessionWork) {
	if p.sessions == nil {
		p.sessions = recentSessions(p.Repo)
	}
	at := slices.IndexFunc(p.sessions, func(s *sessionWork) bool { return s.Session == sessionOf(r) })
	if at < 0 {
		return nil, nil
	}
	own = p.sessions[at]
	for _, other := range p.sessions {
		isRival := other != own && other.state.Tree == own.state.Tree && other.Time.After(r.Time.Add(-underWay)) &&
			!p.handedOver(own, other) && !p.handedOver(other, own)
		// A later session takes over the task of one that has fallen silent.
		takesOver := r.Kind == gitstore.Task && r.Time.Before(other.state.Started) && !own.ActiveAfter(p.Repo, other.state.Started)
		if isRival && !takesOver {
			rivals = append(rivals, other)
		}
	}
	return own, rivals
}

// sessionOf returns the session that a record came from, even if a subagent made it.
func sessionOf(r gitstore.Record) string { return session.ParseAgent(r.Session).Session }

func recentSessions(repo *gitstore.Repo) []*sessionWork {
	sessions := []*sessionWork{}
	for _, known := range session.HeardSince(repo, time.Now().Add(-patience-underWay)) {
		if known.Sub != "" {
			continue
		}
		if state, ok := known.State(repo); ok {
			sessions = append(sessions, &sessionWork{Known: known, state: state})
		}
	}
	return sessions
}

// handedOver reports whether a session had ended by the start of another, as at /clear.
func (p *pass) handedOver(s, next *sessionWork) bool {
	return !s.state.Ended.IsZero() && !s.ActiveAfter(p.Repo, next.state.Started)
}

// place reads commits and the steps of sessions. A reflog has whole seconds, but a session knows better when it committed.
func (p *pass) place(ctx context.Context, moves []gitstore.Move, sessions []*sessionWork) (commits []placedCommit, err error) {
	var hashes []string
	for _, move := range moves {
		hashes = append(hashes, move.Head)
	}
	if _, err := p.read(ctx, hashes); err != nil {
		return nil, err
	}
	for _, s := range sessions {
		if err := p.readSteps(ctx, s); err != nil {
			return nil, err
		}
	}
	for _, move := range moves {
		commit := placedCommit{p.revisions[move.Head], move.Time.Add(time.Second)}
		for _, s := range sessions {
			if ended, made := s.commits[turn.CommitTag(move.Head)]; made && ended.Before(commit.by) {
				commit.by = ended
			}
		}
		if commit.revision != nil {
			commits = append(commits, commit)
		}
	}
	return commits, nil
}

// readSteps takes a session's edits and commits from its spool and its turns. It stores nothing, since a hook may be waiting.
func (p *pass) readSteps(ctx context.Context, s *sessionWork) error {
	if s.edits != nil {
		return nil
	}
	s.edits = map[string][]time.Time{}
	s.commits = map[string]time.Time{}
	// The spool comes first, so that a step which is being stored meanwhile is in one or the other.
	for _, step := range s.PeekSteps(p.Repo) {
		s.add(step.Step)
	}
	if err := p.Index.CatchUp(ctx); err != nil {
		return err
	}
	turns, err := p.Index.Find(ctx, turnQuery(index.Query{Session: s.Session}))
	for _, e := range turns {
		for _, step := range turn.Of(e.Record).Steps {
			s.add(step)
		}
	}
	return err
}

// turnQuery narrows a query to the latest of the user's own turns.
func turnQuery(q index.Query) index.Query {
	q.Kinds = []gitstore.Kind{gitstore.Turn}
	q.Private = true
	q.Limit = maxTurns
	return q
}

func (s *sessionWork) add(step turn.Step) {
	switch {
	case step.Edit != nil:
		s.edits[step.Edit.Path] = append(s.edits[step.Edit.Path], step.Time)
	case step.Ran != nil && step.Ran.Commit != "":
		s.commits[turn.CommitTag(step.Ran.Commit)] = step.Time
	case step.Ran != nil:
		s.runs = append(s.runs, &act{Step: step, tree: s.state.Tree})
	}
}

// partIn goes by the session's edits since a time that none of the earlier commits took.
func (s *sessionWork) partIn(commit placedCommit, earlier []placedCommit, since time.Time) (its part) {
	_, its.made = s.commits[turn.CommitTag(commit.Hash)]
	isUncommitted := func(path string, changed time.Time) bool {
		return changed.After(since) && changed.Before(commit.by) && !slices.ContainsFunc(earlier, func(before placedCommit) bool {
			return before.by.After(changed) && touched(before.files, []string{path})
		})
	}
	hasEdits := false
	for path, times := range s.edits {
		if slices.ContainsFunc(times, func(changed time.Time) bool { return isUncommitted(path, changed) }) {
			hasEdits = true
			its.edited = its.edited || touched(commit.files, []string{path})
		}
	}
	for _, change := range commit.files[:min(len(commit.files), patchFiles)] {
		its.edited = its.edited || slices.ContainsFunc(shellWrites(s.runs, []string{change.Path}), func(w shellWrite) bool {
			return isUncommitted(change.Path, w.Time)
		})
	}
	its.leftOut = hasEdits && !its.edited
	return its
}
