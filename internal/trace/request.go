package trace

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// A Writer is a turn that wrote some code.
type Writer struct {
	Record   index.Entry // of the turn; it names the session
	Number   int         // of the turn, as `sessions ID` counts
	Time     time.Time
	Tree     string
	Subagent bool

	Lines    []int // none if the question was about a commit or a directory
	Commits  []string
	Evidence Evidence // the strongest for any of its lines
	Command  string   // that wrote them, if one did

	Request string // "" if it is not kept
	// If the request says little, as "yes" does: the last one before it that says more, and what the agent said of the work.
	Earlier string
	Said    string

	weight int // how many lines it wrote
}

// describe gathers credits by their turn, and finds what was asked in each.
func describe(ctx context.Context, m *memory.Memory, credits []credit) (writers []Writer, err error) {
	slices.SortStableFunc(credits, func(a, b credit) int { return a.evidence.rank() - b.evidence.rank() })
	conversations := map[string][]history.Turn{}
	writerOf := map[*act]int{}
	for _, c := range credits {
		name := c.record.Session
		if conversations[name] == nil {
			if conversations[name], err = history.Conversation(ctx, m, name); err != nil {
				return nil, err
			}
		}
		at, known := writerOf[c.act]
		if !known {
			w := newWriter(c.claim, conversations[name])
			at = slices.IndexFunc(writers, func(other Writer) bool { return other.Record.Session == name && other.Number == w.Number })
			if at < 0 {
				at = len(writers)
				writers = append(writers, w)
			}
			writerOf[c.act] = at
		}
		writers[at].add(c)
	}
	for i, w := range writers {
		slices.Sort(w.Lines)
		writers[i].Commits = distinct(w.Commits...)
	}
	slices.SortStableFunc(writers, func(a, b Writer) int { return cmp.Or(b.weight-a.weight, b.Time.Compare(a.Time)) })
	return writers, nil
}

func (w *Writer) add(c credit) {
	w.weight++
	w.Commits = append(w.Commits, c.commit)
	if c.line > 0 {
		w.Lines = append(w.Lines, c.line)
	}
}

func newWriter(c claim, turns []history.Turn) Writer {
	w := Writer{Record: *c.record, Time: c.Time, Tree: c.tree, Subagent: c.Sub, Evidence: c.evidence}
	if c.evidence == ByCommand {
		w.Command = c.Ran.Line
	}
	for i, t := range turns {
		at := slices.IndexFunc(t.Steps, func(s history.Step) bool { return s.Record == c.record.ID && s.Time.Equal(c.Time) })
		if at < 0 {
			continue
		}
		w.Number = t.Number
		w.Request = t.Request
		// Around a request that was forgotten nothing else is quoted, since it may say the same.
		if t.Request != "" && saysLittle(t.Request) {
			w.Earlier = earlierRequest(turns[:i])
			w.Said = saidAround(t.Steps, at)
		}
	}
	return w
}

// goAhead has the words with which people let an agent go on, and which name no work.
const goAhead text.List = `ok okay yeah yep yup sure fine good great perfect right correct thanks thank sounds looks lgtm agreed
	go ahead continue proceed carry keep going next again try retry resume finish rest start apply implement make fix commit push
	plan option approach change changes fixes both one first second last work`

// saysLittle reports whether a request makes no sense without what came before it.
func saysLittle(request string) bool {
	const shortestUnspaced = 8
	if text.IsUnspaced(request) {
		return plain.Len(request) < shortestUnspaced
	}
	words := slices.DeleteFunc(text.Keywords(request, goAhead), text.IsSlight)
	return len(words) < 2
}

// earlierRequest returns the last request of some turns that says what to do, unless one on the way is not kept.
func earlierRequest(turns []history.Turn) string {
	for _, t := range slices.Backward(turns) {
		if t.Request == "" || !saysLittle(t.Request) {
			return t.Request
		}
	}
	return ""
}

// saidAround returns what the agent said last before a step, or else first after it.
func saidAround(steps []history.Step, at int) string {
	before := slices.Clone(steps[:at])
	slices.Reverse(before)
	for _, s := range slices.Concat(before, steps[at:]) {
		if said := strings.TrimSpace(s.Said); said != "" {
			return said
		}
	}
	return ""
}
