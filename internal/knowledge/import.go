package knowledge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

// Imported is the outcome of an import.
type Imported struct {
	Articles int      `json:"articles"`
	Entries  int      `json:"entries"`
	Known    int      `json:"duplicates"`
	Skipped  []string `json:"skipped"` // each file that could not be read, and why
	// LeftOut has the files that are no part of a knowledge base.
	LeftOut []plain.Omission `json:"left_out,omitempty"`
}

// IsBase reports whether a directory has the folders of a knowledge base.
func IsBase(dir string) bool {
	return hasFolder(dir, dailyFolder, articleFolder, concepts, connections, answers)
}

// Import takes in a tree of Markdown files. Everything is private until it is
// shared. What was ever stored is left out, so repeating it adds nothing and revives nothing.
// Only an edit of an exported file can bring an earlier text back.
func (b *Base) Import(ctx context.Context, dir string) (Imported, error) {
	t, err := readTree(dir)
	result := Imported{Skipped: append([]string{}, t.skipped...), LeftOut: t.leftOut}
	if err != nil {
		return result, err
	}
	done := receipt{op: opImport, text: "import the edits of an export"}
	err = b.write(ctx, b.m, func(ctx context.Context, d *memory.Draft) error {
		stored, err := b.m.Index.Find(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Article, gitstore.LogEntry}, Ended: true})
		imported, importsErr := b.importedEdits(ctx)
		if err := errors.Join(err, importsErr); err != nil {
			return err
		}
		byKey := map[string][]index.Entry{}
		for _, e := range stored {
			byKey[e.Key] = append(byKey[e.Key], e)
		}
		edited := func(name, hash string) bool {
			file, exported := t.manifest.Files[name]
			return exported && file.changed(hash, imported)
		}
		took := func(name, hash string, before Imported) {
			if edited(name, hash) && result.Articles+result.Entries > before.Articles+before.Entries {
				file := t.manifest.Files[name]
				file.Imported = hash
				t.manifest.Files[name], done.Edits = file, append(done.Edits, hash)
			}
		}
		for _, a := range t.articles {
			name, before := articleFolder+a.Path+".md", result
			if err := b.importArticle(d, a.Article, byKey[a.Path], t.manifest.Files[name].Revision, edited(name, a.hash), &result); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			took(name, a.hash, before)
		}
		for _, log := range t.logs {
			name, before := log.key+".md", result
			if err := b.importLog(ctx, d, log, byKey[log.key], t.compiled(log), edited(name, log.hash), &result); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			took(name, log.hash, before)
		}
		if len(done.Edits) == 0 {
			return nil
		}
		return done.addTo(d)
	})
	if err != nil || len(done.Edits) == 0 || b.m.IsRehearsing() {
		return result, err
	}
	// A tree that cannot be written to cannot be exported to either, so it can do without the note.
	if root, err := os.OpenRoot(dir); err == nil {
		_ = errors.Join(t.manifest.write(root), root.Close())
	}
	return result, nil
}

// importArticle replaces the revision that the file came from. If the article
// has been revised here since, both stay, and the next compile merges them.
func (b *Base) importArticle(d *memory.Draft, a Article, stored []index.Entry, exported gitstore.ID, edited bool, result *Imported) error {
	var replaces []index.Entry
	mayRestore := edited && slices.ContainsFunc(stored, index.Entry.Live)
	for _, e := range stored {
		if old, ok := articleOf(e); ok && (!mayRestore || e.Live() || e.Forgotten) && strings.TrimSpace(old.Markdown()) == strings.TrimSpace(a.Markdown()) {
			result.Known++
			return nil
		}
		if e.Live() && (e.ID == exported || e.Imported && b.m.Mine(e.Record)) {
			replaces = append(replaces, e)
		}
	}
	result.Articles++
	return a.addTo(d, gitstore.Record{Imported: true}, true, replaces...)
}

func (b *Base) importLog(ctx context.Context, d *memory.Draft, log logFile, stored []index.Entry, compiled, edited bool, result *Imported) error {
	shown, err := b.recall.WithholdQuotes(ctx, stored)
	if err != nil {
		return err
	}
	inFile, known, replaced := setOf(log.entries), map[string]bool{}, map[string]bool{}
	var missing []index.Entry // from the file, so it may hold an edit of them
	for i, e := range stored {
		texts := []string{markdown.Closed(strings.TrimSpace(e.Text)), markdown.Closed(strings.TrimSpace(shown[i].Text))}
		if e.Live() || e.Forgotten {
			known[texts[0]], known[texts[1]] = true, true
		} else {
			replaced[texts[0]], replaced[texts[1]] = true, true
		}
		if e.Live() && e.Private && !inFile[texts[0]] && !inFile[texts[1]] {
			missing = append(missing, e)
		}
	}
	done := receipt{op: opCompile, text: "import " + log.key + ", which was compiled elsewhere"}
	when := log.modified
	if day, err := time.ParseInLocation(time.DateOnly, anyDate().FindString(log.key), time.Local); err == nil && day.Year() > 1970 {
		when = day
	}
	for _, text := range log.entries {
		heading, _, _ := strings.Cut(text, "\n")
		// Each is later than the one before, since time is what orders a log.
		when = when.Add(time.Microsecond)
		if clock, err := time.Parse("(15:04)", clockTime().FindString(heading)); err == nil {
			if at := time.Date(when.Year(), when.Month(), when.Day(), clock.Hour(), clock.Minute(), 0, 0, time.Local); at.After(when) {
				when = at
			}
		}
		i := slices.IndexFunc(missing, func(e index.Entry) bool { return strings.HasPrefix(e.Text, heading+"\n") })
		if known[text] || replaced[text] && (!edited || i < 0) {
			result.Known++
			continue
		}
		r := gitstore.Record{Kind: gitstore.LogEntry, Key: log.key, Text: text, Time: when, Imported: true}
		var replaces []index.Entry
		if i >= 0 {
			replaces, r.Time, r.Detail, r.Session = []index.Entry{missing[i]}, missing[i].Time, missing[i].Detail, missing[i].Session
			missing = slices.Delete(missing, i, i+1)
		}
		if r, err = d.Add(r, true, replaces...); err != nil {
			return err
		}
		known[text], done.Covers, result.Entries = true, append(done.Covers, r.ID), result.Entries+1
	}
	// What is added to a log that is already here is news, whatever the tree says.
	if compiled && len(stored) == 0 && len(done.Covers) > 0 {
		return done.addTo(d)
	}
	return nil
}

var clockTime = plain.Pattern(`\(\d\d?:\d\d\)`)
