package index

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

const (
	// Ranking reads every match of every word. In a store of more than
	// smallStore records, a word that is in more than commonWord goes unranked.
	smallStore = 3000
	commonWord = 400
)

// commonAmong returns the words of a query that are too common to rank by.
func (ix *Index) commonAmong(ctx context.Context, q Query) ([]string, error) {
	if len(q.AllWords)+len(q.AnyWords) == 0 || q.Limit == 0 {
		return nil, nil
	}
	return cachedb.Column[string](ctx, ix.db, `SELECT w.value FROM json_each(?1) w WHERE (SELECT max(n) FROM records) > ?2
		AND EXISTS (SELECT 1 FROM words WHERE words MATCH 'body: "' || replace(w.value, '"', '""') || '"' LIMIT 1 OFFSET ?3)`,
		cachedb.List(slices.Concat(q.AllWords, q.AnyWords)), smallStore, commonWord)
}

// matchWords reports whether the matches can be ranked. If not, the latest to arrive must do.
func (s *statement) matchWords(q Query, common []string) (ranked bool) {
	quote := func(word string) string { return `"` + strings.ReplaceAll(word, `"`, `""`) + `"` }
	isCommon := func(word string) bool { return slices.Contains(common, word) }
	var all, some []string
	for i, word := range q.AllWords {
		// The tokenizer cannot find the words of a script that has no spaces.
		if strings.ContainsFunc(word, func(r rune) bool {
			return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		}) {
			s.where("instr(CAST(r.file AS TEXT), " + s.arg(word) + ")")
		} else if (len(word) >= 4 && !isCommon(word)) || (q.Unfinished && i == len(q.AllWords)-1) {
			all = append(all, quote(word)+"*")
		} else {
			all = append(all, quote(word))
		}
	}
	anyWords := q.AnyWords
	if rare := slices.DeleteFunc(slices.Clone(anyWords), isCommon); len(rare) > 0 {
		anyWords = rare
	}
	for _, word := range anyWords {
		some = append(some, quote(word))
	}
	if len(some) > 0 {
		all = append(all, "("+strings.Join(some, " OR ")+")")
	}
	ranked = !slices.ContainsFunc(slices.Concat(q.AllWords, anyWords), isCommon)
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
func (ix *Index) Mentions(ctx context.Context, words []string, kinds []gitstore.Kind, limit int) (map[string][]gitstore.ID, error) {
	if len(words) == 0 {
		return nil, nil
	}
	rows, err := cachedb.Select(ctx, ix.db, func(row *[2]string) []any { return []any{&row[0], &row[1]} }, `
		SELECT w.value, (SELECT ifnull(group_concat(id, ' '), '') FROM (SELECT r.id FROM words CROSS JOIN records r ON r.n = words.rowid
			WHERE words MATCH 'body: "' || w.value || '"' || ?2`+cachedb.Limit(limit)+`))
		FROM json_each(?1) w`, cachedb.List(words), ofKinds(kinds))
	mentions := map[string][]gitstore.ID{}
	for _, row := range rows {
		for id := range strings.FieldsSeq(row[1]) {
			mentions[row[0]] = append(mentions[row[0]], gitstore.ID(id))
		}
	}
	return mentions, err
}
