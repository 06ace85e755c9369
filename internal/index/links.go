package index

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// How says what a link claims.
type How string

// The claims.
const (
	Carries   How = "commit"  // the commit has the records' work
	WasHead   How = "head"    // they were made just after it
	Rewrites  How = "rewrite" // it is an amended, rebased, picked or squashed copy of a linked commit
	BranchTip How = "branch"  // it was the tip of their branch
	Squashes  How = "squash"  // it is the whole of their branch
	Resembles How = "maybe"   // it looks like their branch, but not enough
	Confirms  How = "confirm" // a person vouched for them there
	Releases  How = "share"   // a person let them go ahead of their branch; it has no commit
	Fetched   How = "fetched" // they came from the remote, though their authors may not show that; it has no commit
	Own       How = "own"     // the user made them, so they do not count as fetched in another of their clones; it has no commit
)

// Noted reports whether such a link puts its records in the commit's note.
func (how How) Noted() bool {
	return slices.Contains([]How{Carries, WasHead, Rewrites, Squashes}, how)
}

// A Link is the detail of a link record.
type Link struct {
	How     How           `json:"how"`
	Commit  string        `json:"commit,omitempty"`
	Records []gitstore.ID `json:"records,omitempty"`
	Likely  []gitstore.ID `json:"likely,omitempty"` // these count only while no other link carries them

	Source *Source `json:"source,omitempty"` // for a branch's tip and its copies
	Patch  *Patch  `json:"patch,omitempty"`  // the commit's own change
	Whole  *Patch  `json:"whole,omitempty"`  // the branch's, if that is more
}

// A Source is a branch as it once stood.
type Source struct {
	Branch string `json:"branch"`
	Tip    string `json:"tip"`
	Pull   string `json:"pull,omitempty"` // the number of its pull request
}

// A Patch is enough of a change to know it again, in a clone that lacks its commits.
type Patch struct {
	Base     string          `json:"base,omitempty"`
	Author   gitstore.Author `json:"author"`
	Authored time.Time       `json:"authored"`
	Subjects []string        `json:"subjects"`
	Files    []string        `json:"files"`    // the first of them
	Contents uint64          `json:"contents"` // a hash of all the paths and what they hold
	Size     int             `json:"size"`     // how many telling lines it has
	Lines    []uint32        `json:"lines"`    // the lowest of their hashes
}

// All returns every record that the link names.
func (l Link) All() []gitstore.ID { return slices.Concat(l.Records, l.Likely) }

// NoFile stands for the files of an empty commit.
const NoFile = "."

// Files returns the files by which a copy of the link's commit can be found.
func (l Link) Files() (files []string) {
	for _, patch := range []*Patch{l.Patch, l.Whole} {
		if patch != nil {
			if files = append(files, patch.Files...); len(patch.Files) == 0 {
				files = append(files, NoFile)
			}
		}
	}
	return files
}

// LinkOf returns the detail of a link record, and nothing for another kind or one that cannot be read.
func LinkOf(r gitstore.Record) Link {
	var l Link
	if r.Kind != gitstore.Link || json.Unmarshal(r.Detail, &l) != nil || l.Commit != "" && !gitstore.IsObjectName(l.Commit) {
		return Link{}
	}
	return l
}

func (l *loader) insertLink(n int64, link Link) {
	var source Source
	if link.Source != nil {
		source = *link.Source
	}
	l.also("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)", n, link.Commit, string(link.How), link.How.Noted(), source.Branch, source.Tip)
	for i, id := range link.All() {
		l.also("INSERT OR IGNORE INTO ties VALUES (?, ?, ?)", string(id), n, i >= len(link.Records))
	}
	for _, path := range link.Files() {
		l.also("INSERT OR IGNORE INTO link_files VALUES (?, ?)", path, n)
	}
}

// A Tie is one record's part in one link.
type Tie struct {
	Record      gitstore.ID
	Commit      string
	How         How
	Likely      bool
	Branch, Tip string // of the link's source, if it has one
	Withdrawn   bool   // the link was forgotten
}

// Firm reports whether the tie says that its commit has the record's own work.
func (t Tie) Firm() bool { return !t.Likely && !t.Withdrawn && t.How.Noted() }

// Ties returns the ties of records, by record, oldest first.
func (ix *Index) Ties(ctx context.Context, records []gitstore.ID) (map[gitstore.ID][]Tie, error) {
	all, err := ix.ties(ctx, "t.record", cachedb.List(records))
	ties := map[gitstore.ID][]Tie{}
	for _, tie := range all {
		ties[tie.Record] = append(ties[tie.Record], tie)
	}
	return ties, err
}

// TiesAt returns the ties to commits, oldest first.
func (ix *Index) TiesAt(ctx context.Context, commits []string) ([]Tie, error) {
	return ix.ties(ctx, "k.hash", cachedb.List(commits))
}

func (ix *Index) ties(ctx context.Context, column, list string) ([]Tie, error) {
	return cachedb.Select(ctx, ix.db, func(t *Tie) []any {
		return []any{&t.Record, &t.Commit, &t.How, &t.Likely, &t.Branch, &t.Tip, &t.Withdrawn}
	},
		`SELECT t.record, k.hash, k.how, t.likely, k.branch, k.tip, EXISTS (SELECT 1 FROM replaces WHERE old = r.id)
		FROM ties t JOIN links k ON k.n = t.link JOIN records r ON r.n = k.n
		WHERE `+column+` IN (SELECT value FROM json_each(?)) AND k.how NOT IN ('fetched', 'own') ORDER BY r.time, r.id`, list)
}

// Unmarked lists an author's shared records that no private link calls fetched or their own.
func (ix *Index) Unmarked(ctx context.Context, author string) ([]gitstore.ID, error) {
	return cachedb.Column[gitstore.ID](ctx, ix.db, `SELECT id FROM records r WHERE shared AND author = ? AND kind != 'link' AND NOT EXISTS (
		SELECT 1 FROM ties t CROSS JOIN links k ON k.n = t.link WHERE t.record = r.id AND k.how IN ('fetched', 'own'))`, strings.ToLower(author))
}

// A LinkQuery selects the live links that meet any of its conditions.
type LinkQuery struct {
	Files   []string // their patch has one of these
	Commits []string
	Fresh   bool // they were indexed after row After
	After   int64
}

// Links returns the links that q selects, oldest first.
func (ix *Index) Links(ctx context.Context, q LinkQuery) ([]Link, error) {
	records, err := ix.records(ctx, `SELECT file FROM records r WHERE n IN (
			SELECT n FROM link_files WHERE path IN (SELECT value FROM json_each(?))
			UNION SELECT n FROM links WHERE hash IN (SELECT value FROM json_each(?))
			UNION SELECT n FROM links WHERE ? AND n > ?)
		AND NOT EXISTS (SELECT 1 FROM replaces WHERE old = r.id) ORDER BY time, id`, cachedb.List(q.Files), cachedb.List(q.Commits), q.Fresh, q.After)
	links := make([]Link, len(records))
	for i, r := range records {
		links[i] = LinkOf(r)
	}
	return links, err
}
