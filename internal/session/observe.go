package session

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
)

const (
	// A formatter runs just after the edit that set it off, and clocks are coarse.
	slack = 2 * time.Second
	// An agent that has not ended may be this long inside one command, and so unheard.
	longestSilence = 10 * time.Minute
	// A command in the background may be a server that runs all day, so only its start counts.
	backgroundWork = 30 * time.Second
	maxStamps      = 2000
	maxShellFiles  = 200
)

// A period is a time in which an agent may have changed files.
type period struct{ from, to time.Time }

type periods []period

// meet reports whether any period overlaps the time from from to to.
func (ps periods) meet(from, to time.Time) bool {
	return slices.ContainsFunc(ps, func(p period) bool { return !to.Before(p.from) && !from.After(p.to) })
}

// Observe finds the changes that no hook names, and returns the activity with
// them. A file is the agent's if it changed while one of its tools ran and no
// other agent was active in the work tree. A file of the agent's that changed
// at any other time was changed from outside.
func (j *Journal) Observe(ctx context.Context, stored Activity, status gitstore.Status) (Activity, error) {
	events, err := j.Events()
	if err != nil {
		return stored, err
	}
	o := observer{journal: j, last: j.LastLook(), now: time.Now(), activity: stored.Fold(events)}
	o.findPeriods(events)
	look := TreeState{Time: o.now, Position: status.Position, Dirty: map[string]Version{}}
	for i, path := range status.Dirty[:min(len(status.Dirty), maxStamps)] {
		version := o.last.Dirty[path]
		if stamp, _ := stat(j.repo.Abs(path)); stamp != version.Stamp {
			if version = (Version{Stamp: stamp}); i < maxShellFiles {
				version.Hash = hash(j.repo.Abs(path), stamp)
			}
		}
		look.Dirty[path] = version
	}
	o.committed = status.Head != o.last.Head
	o.switched = o.last.Branch != "" && status.Branch != o.last.Branch
	for _, file := range o.activity.Files {
		o.recheck(file, look.Dirty[file.Path].Stamp != "")
	}
	if len(o.own) > 0 {
		candidates := slices.Clone(status.Dirty)
		if o.ranCommand && status.Head != o.last.Head {
			// A reflog that is turned off or unreadable costs only the files that were already committed.
			commits, _ := j.repo.CommittedHere(ctx, o.own[0].from)
			for _, commit := range commits {
				if commit.Hash == o.last.Head { // it came just before the agent looked, and so did the rest
					break
				}
				candidates = append(candidates, commit.Files...)
			}
		}
		slices.Sort(candidates)
		for _, path := range slices.Compact(candidates) {
			o.claim(path)
		}
	}
	if j.unlock == nil {
		return stored.Fold(append(events, o.seen...)), nil
	}
	if err := j.quietly(func() error { return j.append(o.seen) }); err != nil {
		return o.activity, err
	}
	if err := j.keepLook(look); err != nil {
		return o.activity, err
	}
	if len(o.seen) == 0 {
		return o.activity, nil
	}
	events, err = j.Events()
	return stored.Fold(events), err
}

type observer struct {
	journal    *Journal
	last       TreeState
	now        time.Time
	activity   Activity
	own        periods
	ranCommand bool
	committed  bool    // HEAD has moved since the last look
	switched   bool    // to another branch, since the last look
	rivals     periods // read when first needed
	seen       []Event
	claimed    int
}

func (o *observer) findPeriods(events []Event) {
	previous := o.journal.State.Started
	for _, e := range events {
		if e.Past || e.Seen != nil {
			continue
		}
		p := period{e.Time.Add(-e.Took - slack), e.Time.Add(slack)}
		if e.Ran != nil && e.Took == 0 {
			p.from = previous.Add(-slack)
		}
		if e.Ran != nil && e.Ran.Background {
			p.to = e.Time.Add(backgroundWork)
		}
		if previous = e.Time; (e.Ran != nil || e.Edit != nil) && e.Time.After(o.last.Time) {
			o.own, o.ranCommand = append(o.own, p), o.ranCommand || e.Ran != nil
		}
	}
}

// contested reports whether another agent was active in the work tree between two times.
func (o *observer) contested(from, to time.Time) bool {
	if o.rivals == nil {
		o.rivals = periods{}
		j := o.journal
		for _, seen := range HeardSince(j.repo, j.State.Started.Add(-longestSilence)) {
			state, known := seen.State(j.repo)
			if !known || seen.Agent == j.Agent || !j.repo.IsRoot(state.Tree) {
				continue
			}
			active := period{state.Started, seen.Time.Add(longestSilence)}
			if !state.Ended.IsZero() {
				active.to = state.Ended
			}
			// File times run a few milliseconds behind the clock.
			active.from = active.from.Add(-20 * time.Millisecond)
			o.rivals = append(o.rivals, active)
		}
	}
	return o.rivals.meet(from, to)
}

// during says whether a change can be the agent's, and whether it must be. A
// deletion or a move has no time of its own, so its directory's stands in.
func (o *observer) during(path string, modified time.Time) (possible, certain bool) {
	if modified.Before(o.last.Time.Add(-slack)) || modified.IsZero() {
		for modified = (time.Time{}); modified.IsZero() && path != filepath.Dir(path); {
			path = filepath.Dir(path)
			_, modified = stat(path)
		}
		possible = o.ranCommand && o.own.meet(modified, modified)
		return possible, possible && !o.last.Time.IsZero() && !o.contested(o.last.Time, o.now)
	}
	possible = o.own.meet(modified, modified)
	return possible, possible && !o.contested(modified, modified)
}

func (o *observer) recheck(file File, dirty bool) {
	path := o.journal.repo.Abs(file.Path)
	stamp, modified := stat(path)
	if stamp == file.Stamp {
		return
	}
	was := file
	file.Stamp, file.Hash = stamp, hash(path, stamp)
	justEdited := was.Stamp == ""
	switch {
	case file.Hash == was.Hash, stamp == gone && o.switched && !dirty:
	case stamp == gone && was.How == ByShell && !dirty && !o.committed:
		file.How = vanished
	case stamp != gone && justEdited && !modified.After(was.Time.Add(slack)):
	default:
		possible, certain := o.during(path, modified)
		if stamp == gone && (possible || dirty || !justEdited) {
			file.How = Deleted
		} else if stamp == gone { // git never knew it, and nothing shows that it was ever there
			break
		}
		if certain && stamp != gone {
			file.Time = modified
		} else if !possible && !o.last.Time.IsZero() {
			file.Outside = o.now
		}
	}
	if stamp != gone && file.How == Deleted {
		file.How = Edited
	}
	o.seen = append(o.seen, Event{Time: o.now, Seen: &file})
}

func (o *observer) claim(path string) {
	if _, known := o.activity.file(path); known || o.claimed == maxShellFiles {
		return
	}
	abs := o.journal.repo.Abs(path)
	stamp, modified := stat(abs)
	// Past the limit, an old file may have been uncommitted all along.
	if stamp == o.last.Dirty[path].Stamp || len(o.last.Dirty) == maxStamps && modified.Before(o.last.Time) {
		return
	}
	// A subagent takes no look when it starts, so only its starting time rules out what was there before.
	if o.journal.Agent.Sub != "" && modified.Before(o.journal.State.Started) {
		return
	}
	if _, certain := o.during(abs, modified); !certain {
		return
	}
	file := File{Path: path, How: ByShell, Time: modified, Stamp: stamp, Hash: hash(abs, stamp)}
	if file.Hash == o.last.Dirty[path].Hash { // as after `git stash pop`
		return
	}
	if stamp == gone {
		file.How, file.Time = Deleted, o.now
	}
	o.claimed++
	o.seen = append(o.seen, Event{Time: o.now, Seen: &file})
}
