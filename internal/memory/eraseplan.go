package memory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/turn"
)

// An Erasing is all that erasing something does to the records.
type Erasing struct {
	Removed   []Touched // oldest first, like the others
	Rewritten []Touched // each gives way to a copy without the text
	Copies    []Touched // were kept of what other clones erased
	// Repeating records stay, although they have some of the same words: somebody made each on purpose.
	Repeating []index.Entry
	// Ending alternatives stay stored, but are forgotten with the decision that they lost to.
	Ending []index.Entry
	// Named is how many records have the text in their author or branch, where it stays.
	Named int

	prints []erased.Print
	filter erased.Filter     // of those prints, and of any earlier ones that were applied again
	follow []Touched         // these name a rewritten record, and so are rewritten to name its copy
	blanks []gitstore.Record // these forget the copies of forgotten records
}

// A Touched record leaves its store.
type Touched struct {
	gitstore.Record
	Private bool

	source bool            // its words are erased wherever they are quoted
	clean  gitstore.Record // takes its place, if it has an id
}

func (e Erasing) all() []Touched { return slices.Concat(e.Removed, e.Rewritten, e.follow) }

// A planner works out an Erasing.
type planner struct {
	m       *Memory
	now     time.Time
	lost    []gitstore.Record // no store has these, but `doctor --fix` would put them back
	removed map[gitstore.ID]Touched
	quoting map[gitstore.ID]Touched // those that the filter changes, and that are not removed
	// namedBy has, for each id, the records that name it and can be changed.
	namedBy          map[gitstore.ID][]gitstore.ID
	replacedInShared map[gitstore.ID]bool
	Erasing
}

func (m *Memory) newPlanner(ctx context.Context) (*planner, error) {
	lost, err := m.Lost(ctx)
	return &planner{m: m, now: time.Now(), lost: lost, removed: map[gitstore.ID]Touched{}, quoting: map[gitstore.ID]Touched{},
		namedBy: map[gitstore.ID][]gitstore.ID{}, replacedInShared: map[gitstore.ID]bool{}}, err
}

// load returns records as they are stored, since the index corrects some times and paths.
func (p *planner) load(ctx context.Context, ids []gitstore.ID) (records []Touched, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	entries, err := p.m.Index.Find(ctx, index.Query{IDs: ids, Ended: true})
	for _, e := range entries {
		r, err := gitstore.Parse(e.File())
		if err != nil {
			return nil, err
		}
		records = append(records, Touched{Record: r, Private: e.Private})
	}
	for _, r := range p.lost {
		if slices.Contains(ids, r.ID) {
			records = append(records, Touched{Record: r})
		}
	}
	return records, err
}

// remove takes a record with its earlier revisions, and with the later ones that say just the same.
func (p *planner) remove(ctx context.Context, t Touched, source bool) error {
	if p.isRemoved(t.ID) || t.Text == "" {
		return nil
	}
	t.source = source
	p.removed[t.ID] = t
	others, err := p.load(ctx, slices.Concat(t.Replaces, p.m.Entry(ctx, t.Record, t.Private).ReplacedBy))
	if err != nil {
		return err
	}
	for _, other := range others {
		isEarlier := slices.Contains(t.Replaces, other.ID) && hasRevisions(t.Kind)
		saysTheSame := other.Text == t.Text && (other.Reason == t.Reason || t.Reason == "")
		if isEarlier || saysTheSame {
			if err := p.remove(ctx, other, source); err != nil {
				return err
			}
		}
	}
	return nil
}

// hasRevisions is false where a record replaces the one before only by coming after it.
func hasRevisions(kind gitstore.Kind) bool {
	return !slices.Contains([]gitstore.Kind{gitstore.Task, gitstore.Project, gitstore.Snapshot}, kind)
}

func isStatement(r gitstore.Record) bool { return slices.Contains(StatementKinds(), r.Kind) }

// printSources adds the prints of the records whose quotes are to go.
func (p *planner) printSources(ctx context.Context) error {
	var sources []Touched
	var statements []erased.Print
	for _, t := range inOrder(p.removed) {
		if t.source {
			sources = append(sources, t)
			statements = append(statements, p.printsOf(t.Record, nil)...)
		}
	}
	if len(sources) == 0 {
		return nil
	}
	live, err := p.m.Index.Find(ctx, index.Query{Kinds: StatementKinds(), Anywhere: true})
	if err != nil {
		return err
	}
	var innocent []string // the words of the records that stay, whose quotes must stay too
	filter := erased.NewFilter(statements).In("", time.Time{})
	for _, e := range slices.Backward(live) {
		_, _, repeats := filter.Index(e.Text + "\n" + e.Reason)
		if repeats && !p.isRemoved(e.ID) && !e.Inferred {
			p.Repeating = append(p.Repeating, e)
			innocent = append(innocent, e.Text, e.Reason)
		}
	}
	for _, t := range sources {
		p.prints = append(p.prints, p.printsOf(t.Record, innocent)...)
	}
	return nil
}

// printsOf says how a quote of a record is known. A long text counts everywhere. A few words, or a command, are
// met by chance, so they count only in the record's own session and, if somebody made it on purpose, in what is stored so far.
func (p *planner) printsOf(r gitstore.Record, innocent []string) (prints []erased.Print) {
	inSession := erased.Scope{Session: index.SessionOf(r)}
	long := erased.Scope{}
	short := erased.Scope{Session: inSession.Session, Before: p.now}
	texts := []string{r.Text, r.Reason}
	switch r.Kind {
	case gitstore.Activity, gitstore.Link, gitstore.Receipt:
		return nil
	case gitstore.Snapshot: // without a note, its text only counts files
		if len(index.PassagesOf(r)) == 0 {
			return nil
		}
	case gitstore.Message:
		short, innocent = inSession, nil
	case gitstore.Turn:
		long, short, innocent = inSession, inSession, nil
		texts = textsOf(turn.Of(r))
	}
	for _, text := range texts {
		prints = append(prints, erased.OfWords(text, long, short, innocent)...)
	}
	return prints
}

func textsOf(detail turn.Detail) (texts []string) {
	for _, s := range detail.Steps {
		texts = append(texts, s.Said, s.Report, s.Summary)
		if s.Ran != nil {
			texts = append(texts, s.Ran.Line)
			texts = append(texts, s.Ran.Errors...)
		}
	}
	return texts
}

// finish reads both stores for what the prints match, and makes the clean copies. Earlier prints are applied too, but not stored again.
func (p *planner) finish(ctx context.Context, earlier []erased.Print) (Erasing, error) {
	if err := p.printSources(ctx); err != nil {
		return Erasing{}, err
	}
	p.filter = erased.NewFilter(slices.Concat(p.prints, earlier))
	if err := p.readStores(ctx); err != nil {
		return Erasing{}, err
	}
	if err := p.removeWhatCannotBeCopied(ctx); err != nil {
		return Erasing{}, err
	}
	if err := p.makeCopies(ctx); err != nil {
		return Erasing{}, err
	}
	err := p.findEnding(ctx)
	return p.Erasing, err
}

// readStores finds the records that quote erased text, and which records name which.
func (p *planner) readStores(ctx context.Context) error {
	tips := p.m.Index.Tips()
	if _, err := p.m.Repo.Private().Read(ctx, "", tips.Private, p.visitor(true)); err != nil {
		return fmt.Errorf("reading the private store: %w", err)
	}
	visitShared := p.visitor(false)
	if _, err := p.m.Repo.Shared().Read(ctx, "", tips.Shared, visitShared); err != nil {
		return fmt.Errorf("reading the shared store: %w", err)
	}
	for _, r := range p.lost {
		if err := visitShared(r); err != nil {
			return err
		}
	}
	return nil
}

// removeWhatCannotBeCopied takes whole two kinds of quoting record: a statement, which would say something
// else without the text, and a shared record that has been replaced, whose copy would be live.
func (p *planner) removeWhatCannotBeCopied(ctx context.Context) error {
	for _, t := range inOrder(p.quoting) {
		if isStatement(t.Record) {
			if err := p.remove(ctx, t, false); err != nil {
				return err
			}
		}
	}
	for id, t := range p.quoting {
		if isReplaced := !t.Private && p.replacedInShared[id]; isReplaced && !p.isRemoved(id) {
			p.removed[id] = t
		}
		if p.isRemoved(id) {
			delete(p.quoting, id)
		}
	}
	return nil
}

func (p *planner) isRemoved(id gitstore.ID) bool {
	_, is := p.removed[id]
	return is
}

// findEnding lists the alternatives that lost to a removed decision.
func (p *planner) findEnding(ctx context.Context) error {
	ids := []gitstore.ID{} // nil would select any
	for _, t := range p.Removed {
		if t.Kind != gitstore.Decision {
			continue
		}
		alternatives, err := p.m.Index.Alternatives(ctx, t.ID)
		if err != nil {
			return err
		}
		ids = append(ids, alternatives...)
	}
	live, err := p.m.Index.Find(ctx, index.Query{IDs: ids, Anywhere: true})
	p.Ending = slices.DeleteFunc(live, func(e index.Entry) bool { return p.isRemoved(e.ID) })
	return err
}

func (p *planner) visitor(private bool) func(gitstore.Record) error {
	exact := p.filter.Exact()
	return func(r gitstore.Record) error {
		if !private {
			for _, old := range r.Replaces {
				p.replacedInShared[old] = true
			}
		}
		if r.Erases() != "" || holdsPrints(r) {
			return nil
		}
		if private || r.Kind == gitstore.LogEntry {
			for _, id := range idsNamedIn(r) {
				p.namedBy[id] = append(p.namedBy[id], r.ID)
			}
		}
		if isChangedBy(p.filter, r) {
			p.quoting[r.ID] = Touched{Record: r, Private: private}
		}
		if _, _, named := exact.Index(strings.Join([]string{r.Author.Name, r.Author.Email, r.Branch}, "\n")); named {
			p.Named++
		}
		return nil
	}
}

func inOrder(records map[gitstore.ID]Touched) []Touched {
	return slices.SortedFunc(maps.Values(records), func(a, b Touched) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID))
	})
}
