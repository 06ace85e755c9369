package memory

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

// Caveat says why a record may not be true in this work tree, and is "" if nothing speaks against it.
func Caveat(e index.Entry) string {
	branch := cmp.Or(plain.Clip(plain.Line(e.Branch), 60), "a detached HEAD")
	switch e.Standing {
	case index.Elsewhere:
		return "made on " + branch + ", not in force here"
	case index.Unmerged:
		return "from work on " + branch + ", not merged here"
	case index.Doubtful:
		return "made on " + branch + ", which is gone; unknown whether it was merged"
	case index.Reverted:
		if e.Kind == gitstore.Rejection {
			return "that decision's commit was reverted"
		}
		return "its commit was reverted"
	case index.Away:
		return "on " + branch
	case index.Over:
		return "its branch " + branch + " has ended"
	default:
		return ""
	}
}

// OneLine is how every door writes a record on one line: "text — reason (remark;
// remark)". The text and the reason are each clipped to limit characters, unless
// that is 0. An empty reason or remark is left out.
func OneLine(text, reason string, limit int, remarks ...string) string {
	limit = cmp.Or(limit, math.MaxInt)
	line := plain.Clip(plain.Line(text), limit)
	if reason != "" {
		line += " — " + plain.Clip(plain.Line(reason), limit)
	}
	remarks = slices.DeleteFunc(slices.Clone(remarks), func(remark string) bool { return remark == "" })
	if len(remarks) > 0 {
		line += " (" + strings.Join(remarks, "; ") + ")"
	}
	return plain.Line(line) // again, since parts that are harmless alone may join into a frame
}

// Line returns a finding as an agent is given it, with its reason and its remarks.
func (m *Memory) Line(e index.Entry, changed []string) string {
	const limit = 300 // `git know show` has the rest
	return OneLine(e.Text, e.Reason, limit, m.Remarks(e, changed)...)
}

// Remarks returns what a reader must know of a record besides its text: who
// made it, and any reason to doubt it. Changed are its anchors whose code has changed.
func (m *Memory) Remarks(e index.Entry, changed []string) []string {
	var remarks []string
	remark := func(applies bool, text string) {
		if applies {
			remarks = append(remarks, text)
		}
	}
	remark(true, m.Attribution(e))
	remark(e.Inferred && slices.Contains(FindingKinds(), e.Kind), "inferred by a model")
	remark(isKeptRule(e), e.Reason)
	remark(e.Confirmed && (m.Attribution(e) != "" || e.Inferred), "confirmed")
	remark(e.Private, "private")
	remark(true, Caveat(e))
	remark(len(changed) > 0 && e.Standing != index.Reverted, "code changed since: "+plain.List(changed, 2))
	remark(e.Contested && e.Live(), "another record replaces the same one")
	return slices.DeleteFunc(remarks, func(text string) bool { return text == "" })
}
