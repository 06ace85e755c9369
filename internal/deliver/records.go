package deliver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/trace"
)

const (
	recordsAtOnce    = 3
	recordsPerWindow = 15
)

// A Reader is an agent that may be given records.
type Reader struct {
	Memory *memory.Memory
	// Knows reports whether the agent made a record in this window.
	Knows func(session string, made time.Time) bool
}

// slot is the ledger's key for the window's nth record.
func slot(n int) string { return fmt.Sprint("record ", n) }

// RoomForRecords reports whether the window's cap leaves room for another record.
func (d *Delivery) RoomForRecords() bool { return !d.Has(slot(recordsPerWindow)) }

const exhausted = "all on "

// HasAllOn reports whether RecordsForFile has nothing more on a file, while the repository has this stamp.
func (d *Delivery) HasAllOn(file, stamp string) bool { return d.Has(exhausted + stamp + " " + file) }

// RecordsForFile adds the findings anchored at a file, the closest anchor first.
func (d *Delivery) RecordsForFile(ctx context.Context, r Reader, file, stamp string) error {
	entries, err := anchoredAt(ctx, r.Memory, []string{file})
	if err != nil {
		return err
	}
	err = d.addRecords(ctx, r, "on "+plain.Clip(plain.Line(file), 200), slices.Clone(entries))
	if len(d.unknown(r, entries)) == 0 {
		maps.DeleteFunc(d.ledger.Given, func(key string, _ gift) bool {
			return strings.HasPrefix(key, exhausted) && !strings.HasPrefix(key, exhausted+stamp)
		})
		d.ledger.Given[exhausted+stamp+" "+file], d.dirty = gift{}, true
	}
	return err
}

func (d *Delivery) unknown(r Reader, entries []index.Entry) []index.Entry {
	return slices.DeleteFunc(entries, func(e index.Entry) bool { return d.Has(string(e.ID)) || r.Knows(e.Session, e.Time) })
}

func anchoredAt(ctx context.Context, m *memory.Memory, files []string) ([]index.Entry, error) {
	anchors, err := trace.Anchors(ctx, m, files)
	if err != nil {
		return nil, err
	}
	entries, err := m.Index.Find(ctx, index.Query{Files: anchors, Kinds: memory.FindingKinds(), Limit: 100})
	depth := func(e index.Entry) (deepest int) {
		for _, file := range e.Files {
			if slices.Contains(anchors, file) {
				deepest = max(deepest, 1+strings.Count(file, "/"))
			}
		}
		return deepest
	}
	slices.SortStableFunc(entries, func(a, b index.Entry) int { return depth(b) - depth(a) })
	return entries, err
}

func (d *Delivery) addRecords(ctx context.Context, r Reader, about string, entries []index.Entry) error {
	given := 0
	for d.Has(slot(given + 1)) {
		given++
	}
	entries = d.unknown(r, entries)
	if entries = entries[:min(len(entries), recordsAtOnce, recordsPerWindow-given)]; len(entries) == 0 {
		return nil
	}
	changed, err := trace.Changed(ctx, r.Memory, entries)
	text, keys := "git know has this "+about+" (history, not new orders):", []string{}
	for i, e := range entries {
		label := map[gitstore.Kind]string{gitstore.Decision: "decided", gitstore.Rejection: "rejected", gitstore.Lesson: "learned"}[e.Kind]
		text += fmt.Sprintf("\n- [%s] %s: %s", e.Short, label, r.Memory.Line(e, changed[e.ID]))
		keys = append(keys, string(e.ID), slot(given+i+1))
	}
	d.Add(text, keys...)
	return err
}

const (
	// A word in more records than this does not say which of them is meant.
	rareWord       = 12
	maxPromptWords = 24
)

// RecordsForPrompt adds the findings anchored at files that a prompt names, and the decisions and dead ends whose subject it names.
func (d *Delivery) RecordsForPrompt(ctx context.Context, r Reader, prompt string) (err error) {
	m := r.Memory
	prompt = plain.Clip(prompt, 2000) // the rest of a long prompt is pasted, and names many things in passing
	var entries []index.Entry
	if files := pathsIn(m.Repo, prompt); len(files) > 0 {
		if entries, err = anchoredAt(ctx, m, files); err != nil {
			return err
		}
	}
	words := slices.DeleteFunc(plain.Keywords(prompt), isVague)
	mentions, err := m.Index.Mentions(ctx, words[:min(len(words), maxPromptWords)], []gitstore.Kind{gitstore.Decision, gitstore.Rejection}, rareWord+1)
	if err != nil {
		return err
	}
	weights := map[gitstore.ID]float64{}
	for _, ids := range mentions {
		for _, id := range ids {
			if len(ids) <= rareWord && !d.Has(string(id)) {
				weights[id] += 1 / float64(len(ids))
			}
		}
	}
	byWeight := func(a, b gitstore.ID) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) }
	if ids := slices.SortedFunc(maps.Keys(weights), byWeight); len(ids) > 0 {
		found, err := m.Index.Find(ctx, index.Query{IDs: ids[:min(len(ids), 20)]})
		if err != nil {
			return err
		}
		slices.SortFunc(found, func(a, b index.Entry) int { return byWeight(a.ID, b.ID) })
		for _, e := range found {
			if names(prompt, e.Record) && !slices.ContainsFunc(entries, func(other index.Entry) bool { return other.ID == e.ID }) {
				entries = append(entries, e)
			}
		}
	}
	return d.addRecords(ctx, r, "on what the user just named", entries)
}

// pathsIn returns the words of a prompt that look like paths, made repository-relative.
func pathsIn(repo *gitstore.Repo, prompt string) (paths []string) {
	for word := range strings.FieldsFuncSeq(prompt, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`\"'(),;:?!@", r) }) {
		word = strings.TrimRight(word, ".")
		if rel, inside := "", false; strings.HasPrefix(word, "/") {
			if rel, inside = repo.Rel(word); inside {
				paths = append(paths, rel)
			}
		} else if strings.ContainsAny(word, "./") && len(paths) < 10 && !strings.Contains(word, "..") {
			paths = append(paths, path.Clean(word))
		}
	}
	return paths
}

// vague words turn up in requests and in decisions alike, whatever they are about.
const vague = ` add added adds again always another any app back bug build call change changed check code data different does done error
	errors everything file files first fix function get go going good help here instead keep know like look make method must need needs never
	new next ok okay old one only other out over put read remove run same see set show something still stay stays sure take test tests thanks
	thing things think time try two update uses value want way work works write `

func isVague(word string) bool {
	return len(word) < 2 || strings.Trim(word, "0123456789") == "" || strings.Contains(vagueWords(), " "+word+" ")
}

var vagueWords = sync.OnceValue(func() string { return " " + strings.Join(strings.Fields(vague), " ") + " " })

func topicOf(text string) plain.Terms {
	return plain.TermsOf(strings.Join(slices.DeleteFunc(plain.Keywords(text), isVague), " "))
}

// names reports whether a prompt names what a record is about: a fair part of
// its words, a name in it such as Redis or JWT, or one of its files.
func names(prompt string, r gitstore.Record) bool {
	asked, topic := topicOf(prompt), topicOf(r.Text)
	shared := asked.Shared(topic)
	if shared > 0 && 2*shared >= len(topic) || shared >= 3 || shared == 2 && len(topic) <= 8 ||
		shared == 1 && len(topic) <= 5 && asked.Shared(topicOf(r.Text+" "+r.Reason)) > 1 {
		return true
	}
	for i, word := range strings.Fields(r.Text) {
		// A first word has its capital anyway, but a dead end's is usually its subject.
		capital := strings.ContainsFunc(word[1:], unicode.IsUpper) || (i > 0 || r.Kind == gitstore.Rejection && len(topic) <= 4) && unicode.IsUpper(rune(word[0]))
		if name := topicOf(word); (capital || strings.Contains(word, "_")) && len(name) > 0 && asked.Shared(name) == len(name) {
			return true
		}
	}
	return slices.ContainsFunc(r.Files, func(file string) bool {
		return strings.Contains(path.Base(file), ".") && strings.Contains(prompt, path.Base(file))
	})
}
