package index

import (
	"context"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// An alternative is a rejection that lost to a decision, and it holds only where that
// decision does. So whatever replaces or forgets the decision does the same to it. No record
// says so: the index adds those replacements itself, marked as implied.

// inFavourOf and the decision's short id end the reason of an alternative. It is stored, so it cannot change.
const inFavourOf = "in favour of "

// ReasonLostTo returns an alternative's reason: why it lost, if that is known, and to which
// decision. It names that and does not quote it, so that forgetting it leaves no copy.
func ReasonLostTo(why, decision string) string {
	if why == "" {
		return inFavourOf + decision
	}
	return why + "; " + inFavourOf + decision
}

// SplitReason undoes ReasonLostTo. For any other reason the decision is "".
func SplitReason(reason string) (why, decision string) {
	decision = reason[strings.LastIndexByte(reason, ' ')+1:]
	why = strings.TrimSuffix(strings.TrimSuffix(reason, inFavourOf+decision), "; ")
	isShortID := len(decision) == len("D7f3ka") && decision == "D"+strings.ToLower(decision[1:])
	if !isShortID || ReasonLostTo(why, decision) != reason {
		return reason, ""
	}
	return why, decision
}

// insertAlternative ties a rejection to its decision: of two with the same short id, the closer
// in time. If that is not here, as when it was forgotten before a push, the short id must do.
func (l *loader) insertAlternative(r gitstore.Record) {
	_, short := SplitReason(r.Reason)
	if r.Kind != gitstore.Rejection || short == "" {
		return
	}
	l.also(`INSERT INTO alternatives VALUES (?1, ifnull((SELECT id FROM records WHERE id >= ?2 AND id < ?2 || '~'
		ORDER BY abs(time - ?3) LIMIT 1), ?2))`, string(r.ID), short, r.Time.UnixMicro())
	l.also(`INSERT OR IGNORE INTO replaces SELECT a.id, x.new, x.forgets, 1
		FROM alternatives a JOIN replaces x ON x.old >= a.decision AND x.old < a.decision || '~' WHERE a.id = ?`, string(r.ID))
}

// insertReplacements notes what a record replaces or forgets, and with a decision its alternatives.
func (l *loader) insertReplacements(r gitstore.Record) {
	for i, old := range r.Replaces {
		forgets := r.Text == "" && i == 0
		l.also("INSERT OR REPLACE INTO replaces VALUES (?, ?, ?, 0)", string(old), string(r.ID), forgets)
		if strings.HasPrefix(string(old), "D") {
			l.also("INSERT OR IGNORE INTO replaces SELECT id, ?, ?, 1 FROM alternatives WHERE decision IN (?, ?)",
				string(r.ID), forgets, string(old), old.Short())
		}
	}
}

// Alternatives returns the rejections that lost to a decision, whether or not they still stand.
func (ix *Index) Alternatives(ctx context.Context, decision gitstore.ID) ([]gitstore.ID, error) {
	return cachedb.Column[gitstore.ID](ctx, ix.db,
		"SELECT id FROM alternatives WHERE decision IN (?, ?)", string(decision), decision.Short())
}
