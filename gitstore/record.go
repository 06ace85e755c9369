package gitstore

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
)

const (
	formatVersion  = 1
	maxRecordBytes = 1 << 20
	idLength       = 27 // a kind letter, and 128 bits at 5 bits a character
	shortIDLength  = 6
)

// A Kind says what a record is.
type Kind string

// The kinds of record.
const (
	Project   Kind = "project"   // the project's name
	Goal      Kind = "goal"      // something that the project is for
	Stack     Kind = "stack"     // one part of its technology
	Rule      Kind = "rule"      // a standing order
	Task      Kind = "task"      // what is being worked on
	Step      Kind = "step"      // a pending or finished part of the task
	Decision  Kind = "decision"  // a choice and its reason
	Rejection Kind = "rejection" // a dead end
	Lesson    Kind = "lesson"    // something found out the hard way
	Snapshot  Kind = "snapshot"  // the shareable half of a moment
	Activity  Kind = "activity"  // its private half
	Message   Kind = "message"   // something that the user said
	Turn      Kind = "turn"      // what an agent said and did in answer
	Link      Kind = "link"      // ties records to a commit that carries their work
	LogEntry  Kind = "entry"     // one entry of a daily log
	Article   Kind = "article"   // one revision of a knowledge base article
	Receipt   Kind = "receipt"   // work that the knowledge base has done, and its cost
)

// Kinds lists the kinds that this version knows.
func Kinds() []Kind {
	return []Kind{Project, Goal, Stack, Rule, Task, Step, Decision, Rejection, Lesson, Snapshot, Activity, Message,
		Link, LogEntry, Article, Receipt, Turn}
}

// kindLetters start the ids of Kinds, in the same order.
const kindLetters = "PGKRTWDXLSAMNECQU"

// An Origin says whether a person or an agent made a record.
type Origin string

// The origins.
const (
	Person Origin = "person"
	Agent  Origin = "agent"
)

// An ID is a kind letter and 128 bits of the SHA-256 of a record's file.
type ID string

// Short is the usual abbreviation. It may be ambiguous in a large store.
func (id ID) Short() string { return string(id[:min(shortIDLength, len(id))]) }

func (id ID) isWellFormed() bool {
	return len(id) == idLength && 'A' <= id[0] && id[0] <= 'Z' && strings.Trim(string(id[1:]), idAlphabet) == ""
}

// A Record is one immutable fact. A change is a new record that replaces it,
// and a replacement with no text forgets it.
type Record struct {
	ID      ID        `json:"-"`
	Version int       `json:"version"`
	Kind    Kind      `json:"kind"`
	Time    time.Time `json:"time"`
	Author  Author    `json:"author"`
	Origin  Origin    `json:"origin"`
	Client  string    `json:"agent,omitempty"`   // that ran the agent, if that is known
	Session string    `json:"session,omitempty"` // the agent's session that it came from
	Position
	Global   bool            `json:"global,omitempty"`   // a decision that holds on every branch
	Ahead    bool            `json:"ahead,omitempty"`    // its head was on no other branch
	Imported bool            `json:"imported,omitempty"` // made elsewhere, so its branch and head say only when it came
	Inferred bool            `json:"inferred,omitempty"` // a model picked it out of a conversation
	Key      string          `json:"key,omitempty"`      // the name that all revisions of one thing share
	Replaces []ID            `json:"replaces,omitempty"`
	Text     string          `json:"text,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	Files    []string        `json:"files,omitempty"`  // repository-relative
	Detail   json.RawMessage `json:"detail,omitempty"` // fields that only this kind has

	file []byte // what is stored; set by Seal and Parse alone
}

// File returns the stored form of a sealed or parsed record.
func (r Record) File() []byte { return r.file }

// Line names a record for people, in notes and commit subjects.
func (r Record) Line() string {
	if id := r.Erases(); id != "" {
		return fmt.Sprintf("%s %s: erase %s", r.ID.Short(), r.Kind, id.Short())
	}
	if r.Text == "" && len(r.Replaces) > 0 {
		return fmt.Sprintf("%s %s: forget %s", r.ID.Short(), r.Kind, r.Replaces[0].Short())
	}
	return fmt.Sprintf("%s %s: %s", r.ID.Short(), r.Kind, plain.Clip(plain.Line(r.Text), 160))
}

func (r Record) path() string { return fmt.Sprintf("%s/%c/%c/%s.json", r.Kind, r.ID[1], r.ID[2], r.ID) }

// Seal makes a record ready for this store: it redacts it, takes out erased text,
// and gives it its version and id. A store accepts nothing else.
func (s *Store) Seal(r Record) (Record, error) {
	r, _ = r.Without(erased.Load(s.repo.StateDir()))
	if !s.private {
		r.Text, r.Reason = s.repo.Portable(r.Text), s.repo.Portable(r.Reason)
	}
	file, err := r.encode()
	if err != nil {
		return Record{}, err
	}
	return Parse(redact.JSON(file))
}

// Portable returns text without this machine's paths: those in the work tree
// become relative, and those in the home directory start with ~.
func (r *Repo) Portable(text string) string {
	if !strings.Contains(text, string(filepath.Separator)) {
		return text
	}
	roots := []string{r.root}
	if pwd, err := os.Getwd(); err == nil { // the shell's name for it, which may pass through a link
		if rel, ok := r.Rel(pwd); ok {
			roots = append(roots, strings.TrimSuffix(pwd, string(filepath.Separator)+filepath.FromSlash(rel)))
		}
	}
	for _, root := range roots {
		text = replaceDir(text, root, ".")
	}
	if home, err := os.UserHomeDir(); err == nil {
		text = replaceDir(text, filepath.Clean(home), "~")
	}
	return text
}

// replaceDir renames dir where it starts a path: /app in /app/x, but not in /apple or /srv/app.
func replaceDir(text, dir, name string) string {
	inName := func(c byte) bool {
		return c == '-' || c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	var out strings.Builder
	for len(dir) > 1 {
		before, after, found := strings.Cut(text, dir)
		if !found {
			break
		}
		out.WriteString(before)
		switch {
		case before != "" && inName(before[len(before)-1]), after != "" && inName(after[0]),
			len(after) > 1 && after[0] == '.' && inName(after[1]):
			out.WriteString(dir)
		case name == "." && len(after) > 1 && after[0] == filepath.Separator:
			after = after[1:]
		default:
			out.WriteString(name)
		}
		text = after
	}
	return out.String() + text
}

var (
	errNewer    = errors.New("written by a newer git know")
	errTooLarge = fmt.Errorf("the record is over the limit of %d bytes", maxRecordBytes)
)

// Parse reads a record's file, checks it, and works out its id.
func Parse(file []byte) (Record, error) {
	if len(file) > maxRecordBytes {
		return Record{}, errTooLarge
	}
	var r Record
	err := json.Unmarshal(file, &r) // fills in what it can, so a newer shape still shows its version
	kind := slices.Index(Kinds(), r.Kind)
	switch {
	case r.Version > formatVersion, r.Version == formatVersion && r.Kind != "" && kind < 0:
		return Record{}, errNewer
	case err != nil:
		return Record{}, fmt.Errorf("not a record: %w", err)
	case r.Version < 1 || kind < 0 || r.Time.IsZero():
		return Record{}, errors.New("a record needs a version, a kind and a time")
	case r.Text == "" && len(r.Replaces) == 0:
		return Record{}, errors.New("a record needs a text, or something to replace")
	case r.Head != "" && !IsObjectName(r.Head):
		return Record{}, fmt.Errorf("head %q is not a commit", r.Head)
	}
	for _, old := range r.Replaces {
		if !old.isWellFormed() {
			return Record{}, fmt.Errorf("%q is not an id", old)
		}
	}
	for _, path := range r.Files {
		if !fs.ValidPath(path) {
			return Record{}, fmt.Errorf("%q is not a path inside the repository", path)
		}
	}
	r.ID, r.file = ID(kindLetters[kind:kind+1]+hashOf(file)), file
	return r, nil
}

func hashOf(file []byte) string {
	sum := sha256.Sum256(file)
	return idEncoding.EncodeToString(sum[:16])
}

// Crockford's alphabet has no i, l, o or u, so ids are hard to misread.
const idAlphabet = "0123456789abcdefghjkmnpqrstvwxyz"

var idEncoding = base32.NewEncoding(idAlphabet).WithPadding(base32.NoPadding)

// IsObjectName reports whether s is a whole hash.
func IsObjectName(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}
