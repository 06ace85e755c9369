package index

import (
	"context"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/text"
)

const (
	// Ranking reads every match of every word. In a store of more than
	// smallStore records, a word that is in more than commonWord goes unranked.
	smallStore = 3000
	commonWord = 400
)

// stemsOf returns the form in which the full-text table holds words.
func stemsOf(words []string) []string {
	stems := make([]string, len(words))
	for i, word := range words {
		stems[i] = stemOf(word)
	}
	return stems
}

// stemOf has only letters, digits and spaces, so it is safe between quotes.
func stemOf(word string) string { return strings.Join(text.Stemmer{}.Stems(text.Words(word)), " ") }

// commonAmong returns the stems of a query that are too common to rank by.
func (ix *Index) commonAmong(ctx context.Context, q Query) ([]string, error) {
	if len(q.AllWords)+len(q.AnyWords) == 0 || q.Limit == 0 {
		return nil, nil
	}
	return cachedb.Column[string](ctx, ix.db, `SELECT w.value FROM json_each(?1) w WHERE (SELECT max(n) FROM records) > ?2
		AND EXISTS (SELECT 1 FROM words WHERE words MATCH 'body: "' || w.value || '"' LIMIT 1 OFFSET ?3)`,
		cachedb.List(stemsOf(slices.Concat(q.AllWords, q.AnyWords))), smallStore, commonWord)
}

// matchWords reports whether the matches can be ranked. If not, the latest to arrive must do.
func (s *statement) matchWords(q Query, common []string) (ranked bool) {
	const shortestPrefix = 4
	isCommon := func(stem string) bool { return slices.Contains(common, stem) }
	var all []string
	for _, word := range q.AllWords {
		switch stem := stemOf(word); {
		case text.IsUnspaced(word):
			s.where("instr(CAST(r.file AS TEXT), " + s.arg(word) + ")")
		case len(word) >= shortestPrefix && !isCommon(stem):
			all = append(all, `"`+stem+`"*`)
		default:
			all = append(all, `"`+stem+`"`)
		}
	}
	some := stemsOf(q.AnyWords)
	if rare := slices.DeleteFunc(slices.Clone(some), isCommon); len(rare) > 0 {
		some = rare
	}
	if len(some) > 0 {
		all = append(all, `("`+strings.Join(some, `" OR "`)+`")`)
	}
	ranked = !slices.ContainsFunc(slices.Concat(stemsOf(q.AllWords), some), isCommon)
	if len(all) > 0 {
		match := "body: (" + strings.Join(all, " AND ") + ")"
		if !ranked {
			match += ofKinds(q.Kinds)
		}
		s.from = "words CROSS JOIN records r ON r.n = words.rowid"
		s.where("words MATCH " + s.arg(match))
	}
	return ranked
}

// ofKinds narrows a match, so that FTS itself passes over the other kinds.
func ofKinds(kinds []gitstore.Kind) string {
	if len(kinds) == 0 || len(kinds) > 4 {
		return ""
	}
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = string(kind)
	}
	return " AND kind: (" + strings.Join(names, " OR ") + ")"
}

// Mentions returns, for each word, the ids of up to limit records of a few kinds
// that have it. It costs little even for a common word.
func (ix *Index) Mentions(ctx context.Context, words []string, kinds []gitstore.Kind, limit int) ([][]gitstore.ID, error) {
	if len(words) == 0 {
		return nil, nil
	}
	rows, err := cachedb.Column[string](ctx, ix.db, `
		SELECT (SELECT ifnull(group_concat(id, ' '), '') FROM (SELECT r.id FROM words CROSS JOIN records r ON r.n = words.rowid
			WHERE words MATCH 'body: "' || w.value || '"' || ?2`+cachedb.Limit(limit)+`))
		FROM json_each(?1) w`, cachedb.List(stemsOf(words)), ofKinds(kinds))
	mentions := make([][]gitstore.ID, len(rows))
	for i, ids := range rows {
		for id := range strings.FieldsSeq(ids) {
			mentions[i] = append(mentions[i], gitstore.ID(id))
		}
	}
	return mentions, err
}
