package ways

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/text"
)

// A Match is a way that an event bears on.
type Match struct {
	*Way
	Lane        Lane
	Probability float64 // 1 for a trigger that is certain
	Reason      string
	// Missed says why it does not fire, and is "" if it does.
	Missed Miss
	// Needs is the id of a way in the same result, without which this one would not have matched.
	Needs string

	rank float64
}

// Gates reports whether the match is one that turns a call back.
func (m Match) Gates() bool {
	return m.Gate && !m.IsCheck && (m.Lane == ByCommand || m.Lane == ByFile || m.Lane == ByTool)
}

// Reminds reports whether a check that has matched is shown. That grows likelier
// with the epochs since its way was given, and rarer each time.
func (m Match) Reminds(times, epochs int, given bool) bool {
	const farthest, certain = 30, 3
	if !given || epochs > farthest {
		epochs = farthest
	}
	strength := float64(certain)
	if m.Lane == ByMeaning {
		strength = m.Probability
	}
	return strength*(1+math.Log(float64(epochs+1)))/float64(1+times) >= m.Threshold
}

// A Miss is why a way came close, and does not fire.
type Miss string

// The misses.
const (
	BelowBar  Miss = "below the bar"
	Vetoed    Miss = "keyword vetoed"
	Outscored Miss = "outscored"
)

// A Reader is the agent that ways are matched for.
type Reader struct {
	Scope Scope
	// Seen reports whether it has been given a way since its last compaction. It may be nil.
	Seen func(id string) bool
}

// holds reports whether a way is on, for this agent and in this project.
func (c *Catalog) holds(w *Way, scope Scope) bool {
	return w.Off == "" && w.Scope&scope != 0 && (w.OnlyProject == "" || c.isProject(w.OnlyProject)) &&
		(w.OnlyWith == "" || exists(filepath.Join(c.Project, w.OnlyWith)))
}

// certain collects the ways for which test names a lane.
func (c *Catalog) certain(scope Scope, test func(*Way) (lane Lane, reason string)) (matches []Match) {
	for i := range c.All {
		w := &c.All[i]
		if w.Off != "" || w.Scope&scope == 0 {
			continue
		}
		if lane, reason := test(w); lane != "" && c.holds(w, scope) {
			matches = append(matches, Match{Way: w, Lane: lane, Probability: 1, Reason: reason, rank: 1})
		}
	}
	return matches
}

// ForState returns the ways whose state trigger holds, with a percentage of the
// context used. Before a tool call only that counts: a long turn has no prompts.
func (c *Catalog) ForState(r Reader, percentUsed float64, midTurn bool) []Match {
	return c.certain(r.Scope, func(w *Way) (Lane, string) {
		switch {
		case w.IsCheck:
		case w.State == ContextThreshold && w.Threshold > 0 && percentUsed >= w.Threshold:
			return ContextThreshold, fmt.Sprintf("%.0f%% of the context is used", percentUsed)
		case midTurn:
		case w.State == SessionStart && (r.Seen == nil || !r.Seen(w.ID)):
			return SessionStart, "the session has started"
		case w.State == FileExists && w.Glob != "":
			if found := c.firstFile(w.Glob); found != "" {
				return FileExists, found + " exists"
			}
		}
		return "", ""
	})
}

// A hurriedFS runs out of directories at its deadline, so that ** cannot hold up a hook in a large tree.
type hurriedFS struct {
	fs.StatFS
	deadline time.Time
}

func (h hurriedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if base := filepath.Base(name); base == ".git" || base == "node_modules" || time.Now().After(h.deadline) {
		return nil, nil
	}
	return fs.ReadDir(h.StatFS, name)
}

func (c *Catalog) firstFile(glob string) (found string) {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(glob))
	dir := base
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(c.Project, dir)
	}
	files := hurriedFS{os.DirFS(dir).(fs.StatFS), time.Now().Add(100 * time.Millisecond)}
	_ = doublestar.GlobWalk(files, cmp.Or(pattern, "."), func(name string, _ fs.DirEntry) error { // the error only ends the walk
		found = filepath.Join(base, name)
		return fs.SkipAll
	}, doublestar.WithNoFollow())
	return found
}

// A Call is a tool call, as far as triggers see it.
type Call struct {
	Event, Tool          string
	Command, Description string   // of a shell command
	Paths                []string // of the files that are to be changed
}

// ForCall returns the ways and the checks that a tool call matches, best first.
func (c *Catalog) ForCall(r Reader, call Call) []Match {
	tool := newSubject(call.Tool)
	var commands, paths []subject
	said := &Reading{}
	if call.Event == agent.PreToolUse {
		for _, segment := range session.Segments(call.Command) {
			commands = append(commands, newSubject(ends(segment)))
		}
		for _, path := range call.Paths {
			paths = append(paths, c.spellings(path)...)
		}
		said = c.read(call.Description)
	}
	matches := c.certain(r.Scope, func(w *Way) (Lane, string) {
		if hit, ok := w.Commands.first(commands...); ok {
			return ByCommand, "commands matches " + quote(hit)
		}
		if hit, ok := w.Files.first(paths...); ok {
			return ByFile, "files matches " + quote(hit)
		}
		if hit, ok := w.Tool.first(tool); ok && text.List(w.ToolEvents).Has(call.Event) {
			return ByTool, "tool_name matches " + quote(hit)
		}
		return "", ""
	})
	// A way does not fire by the meaning of a command: nearly all such fires are beside the point.
	for i := range c.All {
		w := &c.All[i]
		if said.raw.text == "" || slices.ContainsFunc(matches, func(m Match) bool { return m.Way == w }) {
			continue
		}
		if m, ok := c.keyword(i, said); ok && m.Missed == "" && !w.IsCheck && c.holds(w, r.Scope) {
			matches = append(matches, m)
		} else if p := said.probability(i); w.IsCheck && p >= c.Fire && c.holds(w, r.Scope) {
			matches = append(matches, Match{Way: w, Lane: ByMeaning, Probability: p, Reason: "the call's description", rank: p})
		}
	}
	return ordered(matches)
}

// spellings returns a path as the tool gives it, and from the project's top, so that ^src/ works too.
func (c *Catalog) spellings(path string) []subject {
	all := []subject{newSubject(filepath.ToSlash(path))}
	if c.Repo != nil {
		if rel, inside := c.Repo.Rel(path); inside {
			path = c.Repo.Abs(rel)
		}
	}
	if rel, ok := strings.CutPrefix(path, c.Project+string(filepath.Separator)); ok {
		all = append(all, newSubject(filepath.ToSlash(rel)))
	}
	return all
}

// ActsAfterCalls reports whether any way can fire once a tool has run.
func (c *Catalog) ActsAfterCalls() bool {
	return slices.ContainsFunc(c.All, func(w Way) bool {
		return w.Off == "" && (w.Postcheck || w.Tool.Source != "" && strings.Contains(w.ToolEvents, "Post"))
	})
}

// ForPostchecks runs the postchecks of the ways that are due, with the hook's
// event as their input, and returns the ways that they ask for.
func (c *Catalog) ForPostchecks(ctx context.Context, r Reader, due func(*Way) bool, env func() Environment, event []byte) []Match {
	asked := c.certain(r.Scope, func(w *Way) (Lane, string) {
		if w.Postcheck && due(w) {
			return ByPostcheck, postcheckFile + " asked for it"
		}
		return "", ""
	})
	if len(asked) == 0 {
		return nil
	}
	return c.runPostchecks(ctx, asked, env(), event)
}

func quote(hit string) string { return `"` + plain.Clip(plain.Line(hit), 50) + `"` }

// BestFirst sorts matches by their own merit, and not in the order of delivery. Misses stay last.
func BestFirst(matches []Match) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int {
		return cmp.Or(compareBools(a.Missed != "", b.Missed != ""), cmp.Compare(b.rank, a.rank))
	})
	return matches
}

// ordered ranks each family by its best member, with parents before their
// children, checks after their ways, and misses last.
func ordered(matches []Match) []Match {
	type place struct {
		rank float64
		head string
	}
	headOf := func(m Match) string {
		head := m.ID
		for _, other := range matches {
			if m.Missed == "" && other.Missed == "" && !other.IsCheck && m.descendsFrom(other.Way) && len(other.ID) < len(head) {
				head = other.ID
			}
		}
		return head
	}
	best, places := map[string]float64{}, map[*Way]place{}
	for _, m := range matches {
		head := headOf(m)
		if places[m.Way] = (place{m.Probability - 2, head}); m.Missed == "" {
			best[head] = max(best[head], m.rank)
		}
	}
	for _, m := range matches {
		if head := places[m.Way].head; m.Missed == "" {
			places[m.Way] = place{best[head], head}
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int {
		x, y := places[a.Way], places[b.Way]
		return cmp.Or(cmp.Compare(y.rank, x.rank), strings.Compare(x.head, y.head), strings.Compare(a.ID, b.ID), compareBools(a.IsCheck, b.IsCheck))
	})
	return matches
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
