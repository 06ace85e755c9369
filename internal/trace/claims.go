package trace

import (
	"slices"
	"time"

	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/turn"
)

// Evidence says why a turn is thought to have written a line.
type Evidence string

// The kinds of evidence, the strongest first. Only the first is sure.
const (
	ByEdit       Evidence = "edit"       // an edit added this text, which is nowhere else in the file
	ByText       Evidence = "text"       // an edit added the same text, but so may someone else have
	ByRewrite    Evidence = "rewrite"    // it wrote the whole of a file that existed
	ByCommand    Evidence = "command"    // a command wrote to the file
	ByNeighbours Evidence = "neighbours" // it wrote the lines around one that could be anywhere
	ByTime       Evidence = "time"       // an edit, whose lines are not kept, came before the commit
	ByCommitting Evidence = "commit"     // it made the commit, and nothing shows who wrote the line
)

func (e Evidence) rank() int {
	return slices.Index([]Evidence{ByEdit, ByText, ByRewrite, ByCommand, ByNeighbours, ByTime, ByCommitting}, e)
}

// An act is one step of a stored turn.
type act struct {
	turn.Step
	record *index.Entry
	tree   string
	// afterReading means that the turn had read the file that it edits here, so the file existed.
	afterReading bool
}

// A claim is the evidence that an act wrote a line.
type claim struct {
	*act
	evidence Evidence
}

// actsIn returns the edits and commands of some turns, oldest first.
func actsIn(turns []index.Entry) (acts []*act) {
	for i := range turns {
		detail := turn.Of(turns[i].Record)
		read := map[string]bool{}
		for _, step := range detail.Steps {
			read[step.Read] = true
			if step.Edit != nil || step.Ran != nil {
				acts = append(acts, &act{step, &turns[i], detail.Tree, step.Edit != nil && read[step.Edit.Path]})
			}
		}
	}
	slices.SortStableFunc(acts, func(a, b *act) int { return a.Time.Compare(b.Time) })
	return acts
}

// selected returns the acts that meet a condition.
func selected(acts []*act, wanted func(*act) bool) []*act {
	return slices.DeleteFunc(slices.Clone(acts), func(a *act) bool { return !wanted(a) })
}

func ofOneSession(acts []*act) bool {
	return !slices.ContainsFunc(acts, func(a *act) bool { return a.record.Session != acts[0].record.Session })
}

func (f *file) isEditedBy(a *act) bool { return a.Edit != nil && slices.Contains(f.names, a.Edit.Path) }

// claimByEdits gives each line to the edit that added it. Trees says in which work tree each commit was made, where that is known.
func (f *file) claimByEdits(acts []*act, trees map[string]string) {
	adding := map[string][]*act{} // by the hash of a line
	for _, a := range selected(acts, f.isEditedBy) {
		for hash := range a.Edit.Hashes() {
			adding[hash] = append(adding[hash], a)
		}
	}
	var wholeFile []*act // an edit that has the first line probably has the unchanged ones too
	if top := slices.IndexFunc(f.lines, func(l fileLine) bool { return l.hash != "" }); top >= 0 {
		wholeFile = adding[f.lines[top].hash]
	}
	for i, l := range f.lines {
		if l.blamed && l.telling {
			f.lines[i].claim = l.choose(adding[l.hash], wholeFile, trees[l.commit])
		}
	}
	for i, l := range f.lines {
		if l.asked && !l.telling {
			f.lines[i].claim = f.claimByNeighbours(i)
		}
	}
}

// choose picks among the edits that added a line's text.
func (l fileLine) choose(edits, wholeFile []*act, tree string) *claim {
	edits = selected(edits, func(a *act) bool { return a.Time.Before(l.by) })
	if len(edits) == 0 {
		return nil
	}
	inTree := selected(edits, func(a *act) bool { return tree == "" || a.tree == tree })
	if len(inTree) > 0 {
		edits = inTree
	}
	// Writing a file again repeats its lines, but any other edit has a line only if that was new.
	chosen := edits[0]
	if partial := selected(edits, func(a *act) bool { return !slices.Contains(wholeFile, a) }); len(partial) > 0 {
		chosen = partial[len(partial)-1]
	}
	switch {
	case !ofOneSession(edits), len(inTree) == 0 && l.commit == "", l.by.Sub(chosen.Time) > patience:
		return &claim{chosen, ByText}
	case chosen.afterReading && slices.Contains(wholeFile, chosen):
		return &claim{chosen, ByRewrite}
	}
	return &claim{chosen, ByEdit}
}

// neighbours returns the nearest telling lines above and below one, if they are of its commit.
func (f *file) neighbours(i int) (lines []fileLine) {
	for _, direction := range []int{-1, +1} {
		if at := f.nearestTelling(i, direction); at >= 0 && f.lines[at].blamed && f.lines[at].commit == f.lines[i].commit {
			lines = append(lines, f.lines[at])
		}
	}
	return lines
}

// claimByNeighbours judges a line that is short, or is in the file more than once.
func (f *file) claimByNeighbours(i int) *claim {
	neighbours := f.neighbours(i)
	if len(neighbours) == 0 {
		return nil
	}
	beside := neighbours[0].claim // such lines mostly end a block, so the one above counts if there is one
	if beside == nil || (f.lines[i].hash != "" && !beside.Edit.Wrote(f.lines[i].text)) {
		return nil
	}
	return &claim{beside.act, ByNeighbours}
}

// claimByTime judges the lines of one commit that are still open, by what was done since the file's commit before it.
func (f *file) claimByTime(commit string, since time.Time, acts []*act) {
	lines := f.openLines(commit)
	acts = selected(acts, func(a *act) bool { return a.Time.After(since) && a.Time.Before(f.lines[lines[0]].by) })
	edits := selected(acts, f.isEditedBy)
	writes := shellWrites(acts, f.names)
	blind := selected(edits, func(a *act) bool { return a.Edit.Lines == "" })
	// Beside edits that have hashes, one without any only took lines away.
	isBlind := len(blind) > 0 && len(blind) == len(edits) && ofOneSession(blind)
	cutAt := map[*act]int{}
	for _, a := range selected(edits, func(a *act) bool { return a.Edit.IsCut() }) {
		cutAt[a] = f.lastLineOf(a.Edit)
	}
	for _, i := range lines {
		l := &f.lines[i]
		isAlone := !l.telling && len(f.neighbours(i)) == 0
		same := selected(edits, func(a *act) bool { return isAlone && a.Edit.Wrote(l.text) })
		cut := selected(edits, func(a *act) bool { return a.Edit.IsCut() && i > cutAt[a] })
		switch command := writerAmong(writes, l.text); {
		case command != nil:
			l.claim = &claim{command, ByCommand}
		case len(same) > 0:
			l.claim = &claim{same[len(same)-1], ByText}
		case len(cut) > 0:
			l.claim = &claim{cut[0], ByTime}
		case isBlind:
			l.claim = &claim{blind[len(blind)-1], ByTime}
		}
	}
}

// openLines returns the indexes of a commit's lines that were asked about and have no claim.
func (f *file) openLines(commit string) (lines []int) {
	for i, l := range f.lines {
		if l.asked && l.commit == commit && l.claim == nil {
			lines = append(lines, i)
		}
	}
	return lines
}

// lastLineOf returns the index of the last telling line that an edit is known to have added, or with none the file's length.
func (f *file) lastLineOf(edit *turn.Edit) int {
	hashes := slices.Collect(edit.Hashes())
	for i, l := range slices.Backward(f.lines) {
		if l.telling && slices.Contains(hashes, l.hash) {
			return i
		}
	}
	return len(f.lines)
}
