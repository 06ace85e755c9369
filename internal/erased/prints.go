// Package erased knows erased text again without holding it. A client's transcript
// outlives an erasure, and so does the agent's window, so the text keeps arriving.
// Its prints, which are hashes, let a [Filter] take it out of whatever is stored next.
package erased

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"time"
	"unicode"

	"github.com/git-know/git-know/internal/text"
)

const (
	// Key is the key of an erasure. An erasure is otherwise a record that forgets,
	// so a release that cannot erase still withholds the text, and never sends it.
	Key = "erasure"
	// Mark stands where erased text was.
	Mark = "[ERASED]"
	// Shortest is the fewest bytes that can be told from chance. "go on" is anywhere, but a password may be one word.
	Shortest = 6
	// TellingRun is how many words in a row are a quote, and no chance.
	TellingRun = 8

	maxSums = 4000 // of one print, so that several fit in a record
)

// A Print stands for one exact string, or for runs of words.
type Print struct {
	Bytes int      `json:"bytes,omitempty"` // the string's length
	Sieve uint16   `json:"sieve,omitempty"` // a quick hash of the string, which spares most places the slow one
	Words int      `json:"words,omitempty"` // the length of each run
	Sums  []uint64 `json:"sums"`
	Scope
}

// A Scope says where runs of words count as a quote. The zero Scope is everywhere.
type Scope struct {
	Session string    `json:"session,omitempty"` // in this session's records
	Before  time.Time `json:"before,omitzero"`   // and in any record from before this time
}

func (s Scope) covers(session string, when time.Time) bool {
	isEverywhere := s == Scope{}
	isOwnSession := session != "" && s.Session == session
	return isEverywhere || isOwnSession || when.Before(s.Before)
}

// OfString returns the print of a string, in any case of its ASCII letters.
func OfString(s string) Print {
	var sieve uint32
	for i := range len(s) {
		sieve = sieve*sieveBase + uint32(lower(s[i]))
	}
	return Print{Bytes: len(s), Sieve: narrow(sieve), Sums: []uint64{sumOfString(s)}}
}

const sieveBase = 16777619

func narrow(sieve uint32) uint16 { return uint16(sieve>>16) ^ uint16(sieve&0xffff) }

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func sumOfString(s string) uint64 {
	data := []byte("git know erased\x00") // so that no table of common passwords fits
	for i := range len(s) {
		data = append(data, lower(s[i]))
	}
	sum := sha256.Sum256(data)
	return binary.BigEndian.Uint64(sum[:])
}

// OfWords returns the prints by which a quote of a text is known: each telling run of its words, or all
// of a shorter text's. Long and short say where each counts. Runs that one of the innocent texts has too are left out.
func OfWords(s string, long, short Scope, innocent []string) (prints []Print) {
	words := wordsOf(s)
	if len(words) == 0 || words[len(words)-1].end-words[0].start < Shortest {
		return nil
	}
	model := Print{Words: min(len(words), TellingRun), Scope: long}
	if model.Words < TellingRun {
		model.Scope = short
	}
	sums := map[uint64]bool{}
	for i := range len(words) - model.Words + 1 {
		sums[sumOfRun(words[i:i+model.Words])] = true
	}
	for _, other := range innocent {
		for words := wordsOf(other); len(words) >= model.Words; words = words[1:] {
			delete(sums, sumOfRun(words[:model.Words]))
		}
	}
	for chunk := range slices.Chunk(slices.Sorted(maps.Keys(sums)), maxSums) {
		model.Sums = chunk
		prints = append(prints, model)
	}
	return prints
}

// A word is a place in a text, with a hash of its lower case.
type word struct {
	span
	hash uint64
}

type span struct{ start, end int }

// The constants of FNV-1a.
const (
	hashStart = 14695981039346656037
	hashPrime = 1099511628211
)

// wordsOf takes each character of a script without spaces for a word. Prints are stored, so this cannot change.
func wordsOf(s string) (words []word) {
	open := false
	for i, r := range s {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			open = false
			continue
		}
		alone := r > unicode.MaxLatin1 && text.IsUnspaced(string(r))
		if !open || alone {
			words = append(words, word{span{start: i}, hashStart})
		}
		last := &words[len(words)-1]
		last.end = i + len(string(r))
		last.hash = (last.hash ^ uint64(unicode.ToLower(r))) * hashPrime
		open = !alone
	}
	return words
}

// sumOfRun hashes words in their order. Prints are stored, so this cannot change.
func sumOfRun(run []word) uint64 {
	sum := uint64(hashStart)
	for _, w := range run {
		sum = (bits.RotateLeft64(sum, 7) ^ w.hash) * hashPrime
	}
	return sum
}
