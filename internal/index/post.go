package index

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/text"
)

// progress says how far the postings have got.
type progress struct {
	posted, last Row
	epoch        int64
}

func readProgress(ctx context.Context, from cachedb.Source) (p progress, err error) {
	_, err = cachedb.Select(ctx, from, func(*struct{}) []any { return []any{&p.posted, &p.last, &p.epoch} },
		"SELECT posted_row, (SELECT ifnull(max(n), 0) FROM records), epoch FROM tips")
	return p, err
}

// CatchUpPassages makes the postings of the records that have none yet. It is
// apart from CatchUp so that no hook pays for it: a search calls it first, and
// whoever stores much history calls it to spare that search the wait.
func (ix *Index) CatchUpPassages(ctx context.Context) error {
	stems := text.Stemmer{}
	for {
		from, err := readProgress(ctx, ix.db)
		if err != nil || from.posted >= from.last {
			return err
		}
		if err := ix.postBlock(ctx, from, stems); err != nil {
			return fmt.Errorf("indexing passages: %w", err)
		}
	}
}

// postBlock goes on to the end of one block. It reads the records before it takes the cache, which hooks may be waiting for.
func (ix *Index) postBlock(ctx context.Context, from progress, stems text.Stemmer) error {
	block := (from.posted + 1) / BlockRows
	end := min(from.last, (block+1)*BlockRows-1)
	b := batch{stems: stems, words: map[string]*usedWord{}, terms: map[string]*usedTerm{}, people: map[string]bool{}}
	const atOnce = 128 // a record may have a megabyte
	for after := from.posted; after < end; after += atOnce {
		if err := b.read(ctx, ix.db, after, min(after+atOnce, end)); err != nil {
			return err
		}
	}
	return ix.db.Update(ctx, func(tx *cachedb.Tx) error {
		now, err := readProgress(ctx, tx)
		if isOvertaken := now.posted != from.posted || now.epoch != from.epoch; err != nil || isOvertaken {
			return err
		}
		l := loader{Tx: tx}
		b.store(&l, block)
		l.also("UPDATE tips SET posted_row = ?", end)
		return l.err
	})
}

// A batch collects the postings of some records of one block.
type batch struct {
	stems   text.Stemmer
	words   map[string]*usedWord
	terms   map[string]*usedTerm
	people  map[string]bool
	listing []byte
}

type usedWord struct {
	term *usedTerm
	uses int
}

type usedTerm struct {
	list    []byte
	repeats int // in the passage that is being read
}

// read adds the records in some rows, but for those that are forgotten already.
func (b *batch) read(ctx context.Context, db *cachedb.DB, after, end Row) error {
	rows, err := cachedb.Select(ctx, db, func(r *row) []any { return []any{&r.n, &r.micros, &r.file} }, `SELECT n, time, file FROM records r
		WHERE n > ? AND n <= ? AND NOT blank AND +kind NOT IN ('activity', 'receipt', 'link')
		AND NOT (kind IN ('message', 'turn') AND EXISTS (SELECT 1 FROM replaces WHERE old = r.id))`, after, end)
	for _, stored := range rows {
		r, err := gitstore.Parse(stored.file)
		if err != nil {
			return db.Damaged(err)
		}
		r.Time = time.UnixMicro(stored.micros) // which differs if its clock was ahead
		b.addRecord(int(stored.n%BlockRows), r)
	}
	return err
}

func (b *batch) addRecord(record int, r gitstore.Record) {
	passages := PassagesOf(r)
	passages = passages[:min(len(passages), math.MaxUint16)]
	for place, p := range passages {
		b.addPassage(Posting{Record: record, Place: place, Voice: p.Voice}, p.Text+"\n"+p.context)
	}
	who := strings.ToLower(r.Author.Name + " <" + r.Author.Email + ">")
	b.people[who] = true
	listed := Listed{record, len(passages), KindCode(r.Kind), uint32(max(r.Time.Unix(), 0)), hashOfSession(r), hashOfAuthor(who)}
	b.listing = listed.appendTo(b.listing)
}

// SessionOf returns the client's id for the session that a record came from, whichever of its agents made it.
func SessionOf(r gitstore.Record) string {
	session, _, _ := strings.Cut(r.Session, "+")
	return session
}

func hashOfSession(r gitstore.Record) uint64 {
	if r.Session == "" {
		return 0
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(SessionOf(r))) // which cannot fail
	return hash.Sum64()
}

func (b *batch) addPassage(p Posting, words string) {
	var terms []*usedTerm
	length := 0
	for _, token := range text.Tokens(words) {
		word := b.word(token.Word)
		word.uses++
		if word.term.repeats == 0 {
			terms = append(terms, word.term)
		}
		word.term.repeats++
		if token.Role == text.Simple {
			length++
		}
	}
	for _, term := range terms {
		p.Strength = strength(term.repeats, length)
		term.list = p.appendTo(term.list)
		term.repeats = 0
	}
}

func (b *batch) word(word string) *usedWord {
	if used := b.words[word]; used != nil {
		return used
	}
	word = strings.Clone(word) // or it would keep its whole record in memory
	stem := b.stems.Stem(word)
	if b.terms[stem] == nil {
		b.terms[stem] = new(usedTerm)
	}
	b.words[word] = &usedWord{term: b.terms[stem]}
	return b.words[word]
}

// strength is BM25's weight for the repeats of a term. Its constants are those that are usual for passages.
func strength(repeats, length int) float32 {
	const (
		saturation   = 0.9
		lengthEffect = 0.4
		usualLength  = 50 // words
	)
	relative := min(float32(length)/usualLength, 4) // a finding is not cut, and a long reason must not hide it
	return float32(repeats) / (float32(repeats) + saturation*(1-lengthEffect+lengthEffect*relative))
}

func (b *batch) store(l *loader, block Row) {
	const extend = "INSERT INTO postings VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET list = CAST(list || excluded.list AS BLOB)"
	if len(b.listing) > 0 {
		l.also(extend, listingTerm, block, b.listing)
	}
	for who := range b.people {
		l.also("INSERT OR IGNORE INTO people VALUES (?)", who)
	}
	for _, stem := range slices.Sorted(maps.Keys(b.terms)) {
		if stem != listingTerm {
			l.also(extend, stem, block, b.terms[stem].list)
		}
	}
	for _, word := range slices.Sorted(maps.Keys(b.words)) {
		if text.MayBeMistyped(word) {
			l.also("INSERT INTO vocabulary VALUES (?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses", word, b.words[word].uses)
		}
	}
}
