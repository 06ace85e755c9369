package history

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
)

// A Session is what a list says of one conversation. [Conversation] has its turns.
type Session struct {
	ID       string   // the client's own
	Short    string   // as much of it as tells the session from the others
	Title    string   // its task, or else its first request, on one line; "" if neither is kept
	Client   string   // its name
	Tree     string   // the work tree that it was last in, which may be gone; "" if that is not known
	Branches []string // the one that it ended on is last

	Started, Ended time.Time // of the first and the last thing said or done
	LastEdit       time.Time // zero if it changed no file
	Open           bool      // its client has not ended it: it is running, or was killed within the last day

	Files   []string       // that it or its subagents changed, in order of their paths
	Todos   []session.Todo // those that are not done
	Failing []session.Failure
	Pull    session.Pull
	Trivial bool // a greeting, or one passing question that led to no work
}

// Branch returns the branch that the session ended on, or "" if it was on none.
func (s Session) Branch() string {
	if len(s.Branches) == 0 {
		return ""
	}
	return s.Branches[len(s.Branches)-1]
}

// A Filter selects the sessions that meet all of its conditions. The zero Filter selects all but the trivial.
type Filter struct {
	Since   time.Time // it was at work then, or later
	Branch  string    // it was on this branch at some time
	Client  string
	File    string // it changed this file, or one inside this directory; relative to the top of the work tree
	Trivial bool   // also the trivial ones
	Limit   int    // 0 for all
}

// A List is the sessions that a filter selects, the one that ended last first.
type List struct {
	Sessions []Session
	Hidden   int  // how many trivial ones were left out from among them
	More     bool // the limit left out older ones
}

// Sessions lists the sessions of every work tree. It reads a few records of each that it lists, and none of the others.
// The caller runs [CatchUp] first.
func Sessions(ctx context.Context, m *memory.Memory, f Filter) (List, error) {
	q := index.SessionQuery{Branch: f.Branch, Changed: f.File}
	if !f.Since.IsZero() {
		q.Since = f.Since.Add(-session.Abandoned) // a turn's record has the time of its start
	}
	if f.Limit > 0 {
		q.Limit = f.Limit + 1 // the last one shows whether there are more
	}
	var list List
	described := map[string]bool{}
	// The filter may leave out some of a page. Then the next is longer.
	for {
		names, err := m.Index.RecentSessions(ctx, q)
		if err != nil {
			return List{}, fmt.Errorf("listing sessions: %w", err)
		}
		isLastPage := len(names) < q.Limit || q.Limit == 0
		fresh := slices.DeleteFunc(names, func(name string) bool { return described[name] })
		if err := list.fill(ctx, m, fresh, f); err != nil {
			return List{}, err
		}
		if list.More || isLastPage {
			break
		}
		for _, name := range fresh {
			described[name] = true
		}
		q.Limit += max(list.Hidden, q.Limit/2)
	}
	slices.SortStableFunc(list.Sessions, func(a, b Session) int { return b.Ended.Compare(a.Ended) })
	return list, nil
}

// fill describes sessions, a few at a time, until the list is full.
func (l *List) fill(ctx context.Context, m *memory.Memory, names []string, f Filter) error {
	const atOnce = 100
	for some := range slices.Chunk(names, atOnce) {
		sessions, err := describeNamed(ctx, m, some)
		if err != nil {
			return err
		}
		l.take(sessions, f)
		if l.More {
			break
		}
	}
	return nil
}

// take adds the sessions that the filter selects, up to its limit. The index has seen to their branch and file.
func (l *List) take(sessions []Session, f Filter) {
	for _, s := range sessions {
		switch {
		case s.Ended.Before(f.Since), f.Client != "" && s.Client != f.Client:
		case s.Trivial && !f.Trivial:
			l.Hidden++
		case f.Limit > 0 && len(l.Sessions) == f.Limit:
			l.More = true
			return
		default:
			l.Sessions = append(l.Sessions, s)
		}
	}
}

func describeNamed(ctx context.Context, m *memory.Memory, names []string) ([]Session, error) {
	all, err := outlines(ctx, m, names)
	if err != nil {
		return nil, err
	}
	sessions, err := describeAll(ctx, m, all)
	if err != nil {
		return nil, err
	}
	for i, short := range shortIDs(ctx, m, names) {
		sessions[i].Short = short
	}
	return sessions, nil
}

// FindSession returns the session whose id starts with prefix. A subagent's name stands for its session.
func FindSession(ctx context.Context, m *memory.Memory, prefix string) (Session, error) {
	who, err := FindAgent(ctx, m, prefix)
	if err != nil {
		return Session{}, err
	}
	sessions, err := describeNamed(ctx, m, []string{who.Session})
	if err != nil {
		return Session{}, err
	}
	return sessions[0], nil
}

// FindAgent returns the agent whose name starts with prefix. It is a subagent only if the prefix says so.
func FindAgent(ctx context.Context, m *memory.Memory, prefix string) (session.Agent, error) {
	prefix = strings.TrimSpace(prefix)
	known, err := knownNames(ctx, m, []string{prefix})
	names := startingWith(known, prefix)
	switch {
	case err != nil:
		return session.Agent{}, err
	case len(names) == 0 || prefix == "":
		return session.Agent{}, fmt.Errorf("no session here has the id %q; `git know sessions` lists them", prefix)
	case names[0] == prefix || len(names) == 1:
		return session.ParseAgent(names[0]), nil
	}
	return session.Agent{}, fmt.Errorf("the session id %q is ambiguous; it starts %s", prefix, plain.List(names, 8))
}

// knownNames returns in order the names of the agents that start with one of some prefixes, among others.
func knownNames(ctx context.Context, m *memory.Memory, prefixes []string) ([]string, error) {
	stored, err := m.Index.SessionsStartingWith(ctx, prefixes)
	if err != nil {
		return nil, fmt.Errorf("looking up a session's id: %w", err)
	}
	names := append(stored, session.RecentNames(m.Repo)...)
	slices.Sort(names)
	return slices.Compact(names), nil
}

func startingWith(names []string, prefix string) (found []string) {
	for _, name := range names {
		if strings.HasPrefix(name, prefix) && (session.ParseAgent(name).Sub == "" || session.ParseAgent(prefix).Sub != "") {
			found = append(found, name)
		}
	}
	return found
}

// ShortID returns the start of a session's id, or all of it if another session starts alike.
func ShortID(ctx context.Context, m *memory.Memory, id string) string {
	return shortIDs(ctx, m, []string{id})[0]
}

func shortIDs(ctx context.Context, m *memory.Memory, ids []string) []string {
	const usual = 8
	short := make([]string, len(ids))
	for i, id := range ids {
		short[i] = id[:min(len(id), usual)]
	}
	known, err := knownNames(ctx, m, short)
	for i, id := range ids {
		if err != nil || len(startingWith(known, short[i])) > 1 {
			short[i] = id
		}
	}
	return short
}

// Previous is the session that last worked in a work tree.
type Previous struct {
	session.Agent
	Time  time.Time     // of its last sign of life
	State session.State // zero if no hook has heard from it
}

// LastSession returns the last session in this work tree that is not trivial, other than except.
// It needs no [CatchUp], and of most sessions it reads no record.
func LastSession(ctx context.Context, m *memory.Memory, except session.Agent) (_ Previous, found bool, _ error) {
	for seen, state := range session.InTree(m.Repo, except) {
		trivial, err := isTrivial(ctx, m, seen)
		if !trivial {
			return Previous{Agent: seen.Agent, Time: seen.Time, State: state}, true, err
		}
	}
	return lastImported(ctx, m, except)
}

func isTrivial(ctx context.Context, m *memory.Memory, seen session.Known) (bool, error) {
	if seen.SpoolSize > maxTrivialSize {
		return false, nil
	}
	all, err := outlines(ctx, m, []string{seen.Session})
	if err != nil || !all[0].mayBeTrivial() {
		return false, err
	}
	sessions, err := describeAll(ctx, m, all)
	return err == nil && sessions[0].Trivial, err
}

// lastImported is for the first days, when the last session here is one that no hook has heard from.
func lastImported(ctx context.Context, m *memory.Memory, except session.Agent) (_ Previous, found bool, _ error) {
	const recent = 5 // an older one is no longer what the user was doing
	names, err := m.Index.RecentSessions(ctx, index.SessionQuery{Limit: recent})
	if err != nil {
		return Previous{}, false, fmt.Errorf("listing sessions: %w", err)
	}
	for _, name := range names {
		if name == except.Session || isHooked(m.Repo, name) {
			continue
		}
		sessions, err := describeNamed(ctx, m, []string{name})
		if err != nil {
			return Previous{}, false, err
		}
		if s := sessions[0]; !s.Trivial && m.Repo.IsRoot(s.Tree) {
			return Previous{Agent: session.ParseAgent(name), Time: s.Ended}, true, nil
		}
	}
	return Previous{}, false, nil
}

func isHooked(repo *gitstore.Repo, name string) bool {
	state, _ := session.ParseAgent(name).State(repo)
	return state.Worked
}
