package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/llm"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// What one call is given, whatever the size of the base. Sizes are in characters.
const (
	maxBatch        = 24000
	maxBatchSources = 30
	maxShown        = 6 // articles in full
	maxShownSize    = 24000
	maxRows         = 30
)

const everyLog = "all"

// CompileOptions say what to compile. The zero value is whatever is new.
type CompileOptions struct {
	All    bool   // everything afresh
	Log    string // this log afresh, and nothing else: a date, or the name of its file
	DryRun bool   // only say what would be done

	before string // only the days before this one
}

// Compiled is the outcome of [Base.Compile]. After an error it has what was done before that.
type Compiled struct {
	Logs     []Batch  `json:"logs"`
	Created  []string `json:"created"`
	Updated  []string `json:"updated"`
	Merged   []string `json:"merged"`
	Repaired []string `json:"repaired"` // what had to be put right in the model's replies
	Dollars  float64  `json:"cost_usd"`
}

// A Batch is what one call compiles: a log, or a part of a long one.
type Batch struct {
	Log      string `json:"log"`
	Entries  int    `json:"entries"`
	Findings int    `json:"findings"`

	sources []index.Entry
	size    int
}

// A compilation says what has been compiled.
type compilation struct {
	compiled map[gitstore.ID]time.Time
	again    map[string]time.Time // when a log was last ordered to be compiled afresh
}

func (b *Base) compiled(ctx context.Context) (compilation, error) {
	receipts, err := b.receipts(ctx, index.Query{Keys: []string{opCompile}})
	h := compilation{map[gitstore.ID]time.Time{}, map[string]time.Time{}}
	for _, r := range receipts {
		for _, id := range r.Covers {
			h.compiled[id] = r.time
		}
		if r.Again != "" {
			h.again[r.Again] = r.time
		}
	}
	return h, err
}

// logOf returns an entry's log, or the one of the day that a finding was made.
func logOf(source index.Entry) string {
	if source.Kind == gitstore.LogEntry {
		return source.Key
	}
	return dailyFolder + dayOf(source.Time)
}

// sources returns what can be compiled, oldest first, without what has been.
// A decision of another branch waits until it is in force here.
func (b *Base) sources(ctx context.Context, h compilation) ([]index.Entry, error) {
	entries, entriesErr := b.m.Index.FindIDs(ctx, index.Query{Kinds: kind(gitstore.LogEntry), Private: true})
	findings, err := b.m.Index.FindIDs(ctx, index.Query{Kinds: memory.FindingKinds()})
	if err := errors.Join(entriesErr, err); err != nil {
		return nil, err
	}
	var lastOrder time.Time
	for _, when := range h.again {
		if when.After(lastOrder) {
			lastOrder = when
		}
	}
	ids := slices.DeleteFunc(append(entries, findings...), func(id gitstore.ID) bool { return h.compiled[id].After(lastOrder) })
	found, err := b.recall.Find(ctx, index.Query{IDs: distinct(ids)})
	slices.Reverse(found)
	return slices.DeleteFunc(found, func(e index.Entry) bool {
		done := h.compiled[e.ID]
		if done.After(h.again[everyLog]) && done.After(h.again[logOf(e)]) {
			return true
		}
		if e.Kind == gitstore.LogEntry {
			return !validLog(e.Key)
		}
		return !b.compilable(e)
	}), err
}

// plan returns the sources to compile, and the order to record first, if they are to be compiled afresh.
func (b *Base) plan(ctx context.Context, options CompileOptions) (sources []index.Entry, again string, err error) {
	h, err := b.compiled(ctx)
	if err != nil {
		return nil, "", err
	}
	if options.All {
		again = everyLog
	} else if options.Log != "" {
		again = logNamed(options.Log)
	}
	wanted := func(h compilation) ([]index.Entry, error) {
		sources, err := b.sources(ctx, h)
		return slices.DeleteFunc(sources, func(e index.Entry) bool {
			return options.Log != "" && logOf(e) != again || options.before != "" && anyDate().FindString(logOf(e)) >= options.before
		}), err
	}
	if sources, err = wanted(h); err != nil || again == "" {
		return sources, "", err
	}
	if slices.ContainsFunc(sources, func(e index.Entry) bool {
		done := h.compiled[e.ID]
		return !done.IsZero() && done.Before(h.again[again])
	}) {
		return sources, "", nil // the same order was interrupted, so this goes on with it
	}
	if sources, err = wanted(compilation{}); err == nil && len(sources) == 0 && options.Log != "" {
		err = fmt.Errorf("there is no log %s; `git know show index` lists the logs", again)
	}
	return sources, again, err
}

// logNamed returns the key of a log, given its date or the path of its file.
func logNamed(name string) string {
	name = pageName(name)
	if at := strings.LastIndex("/"+name, "/"+dailyFolder); at >= 0 {
		return name[at:]
	}
	return dailyFolder + name
}

func batchesOf(sources []index.Entry) []Batch {
	day := func(e index.Entry) string { return anyDate().FindString(logOf(e)) + logOf(e) }
	slices.SortStableFunc(sources, func(a, b index.Entry) int { return strings.Compare(day(a), day(b)) })
	batches := []Batch{}
	for _, source := range sources {
		size, n := sizeOf(source), len(batches)
		if n == 0 || batches[n-1].Log != logOf(source) || batches[n-1].size+size > maxBatch || len(batches[n-1].sources) == maxBatchSources {
			batches = append(batches, Batch{Log: logOf(source)})
		}
		last := &batches[len(batches)-1]
		if last.sources, last.size = append(last.sources, source), last.size+size; source.Kind == gitstore.LogEntry {
			last.Entries++
		} else {
			last.Findings++
		}
	}
	return batches
}

// Compile merges concurrent revisions, and then turns new entries and findings
// into articles. Each call is one commit, so a compile that is
// interrupted goes on from there, and one that fails leaves its sources to the next.
func (b *Base) Compile(ctx context.Context, options CompileOptions) (Compiled, error) {
	result := Compiled{Logs: []Batch{}, Created: []string{}, Updated: []string{}, Merged: []string{}, Repaired: []string{}}
	spent := b.spent
	run := func() error {
		sources, again, err := b.plan(ctx, options)
		contested, contestedErr := b.contested(ctx)
		if err := errors.Join(err, contestedErr); err != nil {
			return err
		}
		if options.DryRun {
			result.Logs = batchesOf(sources)
			for _, a := range contested {
				result.Merged = append(result.Merged, a.Path)
			}
			return nil
		}
		if len(sources)+len(contested) == 0 && options.before != "" { // today's failure still stands
			return nil
		}
		err = eachInTurn(ctx, b, contested, func(a Article) string { return a.Path }, func(a Article) error { return b.merge(ctx, a, &result) })
		if mayGoOn(err) {
			err = errors.Join(err, b.compileAll(ctx, sources, again, &result))
		}
		return b.noteOutcome(opCompile, errors.Join(err, b.bill(ctx)))
	}
	if options.DryRun {
		err := run()
		return result, err
	}
	err := b.exclusively(ctx, run)
	result.Updated = slices.DeleteFunc(distinct(result.Updated), func(path string) bool { return slices.Contains(result.Created, path) })
	result.Dollars = b.spent - spent
	return result, err
}

func (b *Base) compileAll(ctx context.Context, sources []index.Entry, again string, result *Compiled) error {
	if len(sources) == 0 {
		return nil
	}
	model, err := b.requireModel()
	if err == nil && again != "" {
		err = b.write(ctx, b.m, func(_ context.Context, d *memory.Draft) error {
			return receipt{op: opCompile, text: "compile " + again + " afresh", Again: again}.addTo(d)
		})
	}
	if err != nil {
		return err
	}
	return eachInTurn(ctx, b, batchesOf(sources), func(batch Batch) string { return batch.Log }, func(batch Batch) error {
		b.progress("Compiling %s with %s", batch.Log, model.Name)
		if err := b.compileBatch(ctx, model, batch, result); err != nil {
			return fmt.Errorf("%s is not compiled yet: %w", batch.Log, err)
		}
		return nil
	})
}

// compileBatch makes one call, or several if the model has no room for the whole batch.
func (b *Base) compileBatch(ctx context.Context, model *llm.Model, batch Batch, result *Compiled) error {
	left := batch.sources
	err := b.withinContext(ctx, model, "compile", func(room int) error {
		share := room / 3 * 2 // the rest is for the articles
		left = inParts(left, share)
		for len(left) > 0 {
			n := howManyFit(left, share, sizeOf)
			if err := b.compile(ctx, model, left[:n], left[n:], room, result); err != nil {
				return err
			}
			left = left[n:]
		}
		return nil
	})
	if err == nil {
		result.Logs = append(result.Logs, batch)
	}
	return err
}

func sizeOf(source index.Entry) int { return plain.Len(source.Text) + plain.Len(source.Reason) }

// inParts makes several sources, with one id, of each entry that has over size characters.
func inParts(sources []index.Entry, size int) (parts []index.Entry) {
	for _, source := range sources {
		if source.Kind != gitstore.LogEntry || sizeOf(source) <= size {
			parts = append(parts, source)
			continue
		}
		for _, source.Text = range partsOf(source.Text, size) {
			parts = append(parts, source)
		}
	}
	return parts
}

// compile makes one call about some sources of one log. One that has a part left for later is not marked as done.
func (b *Base) compile(ctx context.Context, model *llm.Model, sources, later []index.Entry, room int, result *Compiled) error {
	material, shown, err := b.compilePrompt(ctx, sources, room)
	if err != nil {
		return err
	}
	answer, err := ask[struct{ Articles []edit }](ctx, b, model, "compile", material)
	if err != nil {
		return err
	}
	log := logOf(sources[0])
	done := receipt{op: opCompile, text: "compile " + log, Logs: []string{log}}
	var repaired []string
	err = b.write(ctx, b.m, func(ctx context.Context, d *memory.Draft) error {
		w, err := b.newWorkbench(ctx, shown)
		if err != nil {
			return err
		}
		if err := w.apply(ctx, answer.Articles, sources); err != nil {
			return err
		}
		if done.Created, done.Updated, err = w.save(d); err != nil {
			return err
		}
		for _, source := range sources {
			if len(later) == 0 || later[0].ID != source.ID {
				done.Covers = append(done.Covers, source.ID)
			}
		}
		repaired = w.repaired
		return done.addTo(d)
	})
	if err == nil {
		result.Repaired = append(result.Repaired, repaired...)
		result.Created, result.Updated = append(result.Created, done.Created...), append(result.Updated, done.Updated...)
	}
	return err
}

// compilePrompt returns the material for a batch, and the revisions that it shows in full.
func (b *Base) compilePrompt(ctx context.Context, sources []index.Entry, room int) (string, map[gitstore.ID]bool, error) {
	matches, err := b.nearest(ctx, sources)
	newest, newestErr := b.recall.Find(ctx, index.Query{Kinds: kind(gitstore.Article), Limit: maxShown + maxRows})
	if err := errors.Join(err, newestErr); err != nil {
		return "", nil, err
	}
	// The newest fill up the index, in case the sources use other words for them. They are read only in a small base.
	related := func(entries []index.Entry) []Article {
		return first(slices.DeleteFunc(gather(entries), Article.isAnswer), maxShown+maxRows)
	}
	nearest, worthReading := related(slices.Concat(matches, newest)), len(related(matches))
	if len(nearest) <= maxShown {
		worthReading = len(nearest)
	}
	var material prompt
	for _, source := range sources {
		if err := b.addSource(ctx, &material, source); err != nil {
			return "", nil, err
		}
	}
	shown := map[gitstore.ID]bool{}
	forArticles := min(maxShownSize, (room-material.size())/3*2) // the rest is for the rows
	var rows []string
	for i, a := range nearest {
		if size := plain.Len(a.prose()); i < worthReading && len(shown) < maxShown && size <= min(forArticles, maxShownSize/2) {
			material.article(a, size)
			shown[a.Entry.ID] = true
			forArticles -= size
		} else if len(rows) < maxRows {
			rows = append(rows, a.row())
		}
	}
	rows = rows[:howManyFit(rows, room-material.size(), plain.Len)]
	material.part("index", cmp.Or(strings.Join(rows, "\n"), "There are no other articles."))
	return material.String(), shown, nil
}

// nearest returns the articles that a batch may bear on: those that rest on
// what it replaces, then each source's best matches in turn.
func (b *Base) nearest(ctx context.Context, sources []index.Entry) ([]index.Entry, error) {
	const wanted = maxShown + maxRows
	var found []index.Entry
	var matches [][]index.Entry
	for _, source := range sources {
		best, err := b.recall.Nearest(ctx, source.Text+"\n"+source.Reason, max(2*wanted/len(sources), maxShown), gitstore.Article)
		for _, old := range first(source.Replaces, 3) {
			resting, restingErr := b.recall.Find(ctx, index.Query{AllWords: []string{old.Short()}, Kinds: kind(gitstore.Article), Limit: maxShown})
			found, err = append(found, resting...), errors.Join(err, restingErr)
		}
		if matches = append(matches, best); err != nil {
			return nil, err
		}
	}
	for rank := range wanted {
		for _, best := range matches {
			if rank < len(best) {
				found = append(found, best[rank])
			}
		}
	}
	return found, nil
}

// addSource shows a model an entry or a finding, under its short id.
func (b *Base) addSource(ctx context.Context, material *prompt, source index.Entry) error {
	if source.Kind == gitstore.LogEntry {
		material.part("source", source.Text, "name", source.Short, "kind", "log entry", "log", source.Key)
		return nil
	}
	text, branch := describe(source.Record), ""
	replaced, err := b.byIDs(ctx, first(source.Replaces, 3))
	for _, id := range source.Replaces {
		if old, found := replaced[id]; found && !old.Forgotten && !old.Private {
			text += "\nIt replaces: " + oneLine(old.Text, 400)
		}
	}
	if source.Inferred {
		text += " (inferred)"
	}
	if source.Kind == gitstore.Decision && !source.Global {
		branch = source.Branch
	}
	material.part("source", text, "name", source.Short, "kind", string(source.Kind), "by", string(source.Origin), "day", dayOf(source.Time), "branch", branch)
	return err
}

// article adds an article, or as much of it as size allows.
func (p *prompt) article(a Article, size int) {
	p.part("article", plain.Clip(a.prose(), min(size, maxShownSize/2)), "path", a.Path, "summary", a.Summary, "updated", a.Updated())
}
