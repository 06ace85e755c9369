package index

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// The postings say which passages have each term. They are packed into a few
// rows for each term, and not kept in FTS5, because a question in a sentence
// matches a third of all passages, and SQLite takes microseconds to rank each.

// A Row is a record's number in the index. It holds until records are deleted.
type Row int64

// BlockRows is how many rows' postings are packed together.
const BlockRows = 2048

// A Posting says that a passage has a term.
type Posting struct {
	Record int // its row, counted from the start of the block
	Place  int // among the record's passages
	Voice  Voice
	// Strength, from 0 to 1, grows with the term's repeats, and is less in a long passage.
	Strength float32
}

const postingBytes = 6

func (p Posting) appendTo(list []byte) []byte {
	list = binary.LittleEndian.AppendUint16(list, uint16(p.Record))
	list = binary.LittleEndian.AppendUint16(list, uint16(p.Place))
	return append(list, byte(p.Voice), byte(p.Strength*255))
}

// Postings are those of one term in one block.
type Postings []byte

// Len returns how many there are.
func (l Postings) Len() int { return len(l) / postingBytes }

// At returns one of them.
func (l Postings) At(i int) Posting {
	b := l[i*postingBytes:][:postingBytes]
	return Posting{int(binary.LittleEndian.Uint16(b)), int(binary.LittleEndian.Uint16(b[2:])), Voice(b[4]), float32(b[5]) / 255}
}

// A Listed record is one that has passages, with what a ranking must know of it.
type Listed struct {
	Record   int // as in a Posting
	Passages int
	Kind     byte   // its [KindCode]
	Time     uint32 // in seconds since 1970
	Session  uint64 // a hash of its session's id, or 0
	Author   uint32 // a hash of its author, as [Index.AuthorsLike] returns
}

const (
	listedBytes = 21
	listingTerm = "" // under which a block's records are kept, as if they were postings
)

func (r Listed) appendTo(list []byte) []byte {
	list = binary.LittleEndian.AppendUint16(list, uint16(r.Record))
	list = binary.LittleEndian.AppendUint16(list, uint16(r.Passages))
	list = append(list, r.Kind)
	list = binary.LittleEndian.AppendUint32(list, r.Time)
	list = binary.LittleEndian.AppendUint64(list, r.Session)
	return binary.LittleEndian.AppendUint32(list, r.Author)
}

// A Block has the postings of some terms among BlockRows rows.
type Block struct {
	First  Row
	Exact  []Postings // for each term
	Longer []Postings // the same, of the terms that start with it

	listing []byte
}

// Records returns the block's records that have passages.
func (b *Block) Records() iter.Seq[Listed] {
	return func(yield func(Listed) bool) {
		for l := b.listing; len(l) >= listedBytes; l = l[listedBytes:] {
			order := binary.LittleEndian
			if !yield(Listed{int(order.Uint16(l)), int(order.Uint16(l[2:])), l[4], order.Uint32(l[5:]), order.Uint64(l[9:]), order.Uint32(l[17:])}) {
				return
			}
		}
	}
}

// A Term is a stem to look up.
type Term struct {
	Stem   string
	Prefix bool // it may also be the start of a longer one
}

// ranges returns the first and the last stem that each term matches, as JSON.
func ranges(terms []Term) string {
	var all []string
	for _, t := range terms {
		last := t.Stem
		if t.Prefix {
			last += "\U0010FFFF"
		}
		all = append(all, cachedb.List([]string{t.Stem, last}))
	}
	return "[" + strings.Join(all, ",") + "]"
}

// Blocks returns the postings of some terms, as far as [Index.CatchUpPassages] has got.
func (ix *Index) Blocks(ctx context.Context, terms []Term) ([]*Block, error) {
	type packed struct {
		term, block int
		exact       bool
		list        []byte
	}
	// One statement reads them all, so that they agree even while another process adds more.
	rows, err := cachedb.Select(ctx, ix.db, func(p *packed) []any { return []any{&p.term, &p.block, &p.exact, &p.list} }, `
		SELECT -1, block, 1, list FROM postings WHERE term = ?1
		UNION ALL SELECT t.key, block, term = t.value ->> 0, list
			FROM json_each(?2) t CROSS JOIN postings ON term BETWEEN t.value ->> 0 AND t.value ->> 1`,
		listingTerm, ranges(terms))
	if err != nil {
		return nil, fmt.Errorf("reading the postings: %w", err)
	}
	var blocks []*Block
	for _, p := range rows {
		for len(blocks) <= p.block {
			first := Row(len(blocks) * BlockRows)
			blocks = append(blocks, &Block{First: first, Exact: make([]Postings, len(terms)), Longer: make([]Postings, len(terms))})
		}
		switch b := blocks[p.block]; {
		case p.term < 0:
			b.listing = p.list
		case p.exact:
			b.Exact[p.term] = p.list
		default:
			b.Longer[p.term] = append(b.Longer[p.term], p.list...)
		}
	}
	return blocks, nil
}

// A Use says how well a term is known.
type Use struct {
	Passages int  // that have the stem itself
	Known    bool // a passage matches it, if only by a longer stem
}

// Uses returns the use of each term.
func (ix *Index) Uses(ctx context.Context, terms []Term) ([]Use, error) {
	return cachedb.Select(ctx, ix.db, func(u *Use) []any { return []any{&u.Passages, &u.Known} }, `SELECT
		(SELECT ifnull(sum(length(list)), 0) / ?2 FROM postings WHERE term = t.value ->> 0),
		EXISTS (SELECT 1 FROM postings WHERE term BETWEEN t.value ->> 0 AND t.value ->> 1)
		FROM json_each(?1) t`, ranges(terms), postingBytes)
}

// WordsLike returns the words of the passages that start with the same letter
// as a word and are about as long, the most used first.
func (ix *Index) WordsLike(ctx context.Context, word string) ([]string, error) {
	words, err := cachedb.Column[string](ctx, ix.db, `SELECT ifnull(group_concat(word, ' ' ORDER BY uses DESC, word), '') FROM vocabulary
		WHERE word BETWEEN substr(?1, 1, 1) AND substr(?1, 1, 1) || char(0x10FFFF) AND abs(length(word) - length(?1)) <= 2`, word)
	return strings.Fields(strings.Join(words, "")), err
}

// AuthorsLike returns the hashes of the authors that [Query.AuthorPart] would select.
func (ix *Index) AuthorsLike(ctx context.Context, part string) (hashes map[uint32]bool, err error) {
	people, err := cachedb.Column[string](ctx, ix.db, "SELECT who FROM people WHERE instr(who, ?)", strings.ToLower(part))
	hashes = map[uint32]bool{}
	for _, who := range people {
		hashes[hashOfAuthor(who)] = true
	}
	return hashes, err
}

func hashOfAuthor(who string) uint32 { return crc32.ChecksumIEEE([]byte(who)) }

// KindCode returns the number by which a Listed record names a kind.
func KindCode(kind gitstore.Kind) byte { return byte(slices.Index(gitstore.Kinds(), kind)) }
