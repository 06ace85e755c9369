// Package turn is the stored form of what an agent said and did in answer to
// one request. The request itself is a record of its own, a message.
package turn

import (
	"encoding/base64"
	"encoding/json"
	"hash/crc32"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
)

// Detail is the detail of a turn record. A turn that is long, or was stored
// while it was under way, goes on in the session's next record.
type Detail struct {
	Client string `json:"client"`
	Tree   string `json:"tree,omitempty"`  // the work tree, which may be gone by now
	Opens  bool   `json:"opens,omitempty"` // it follows a request, and not another part of the same turn
	Steps  []Step `json:"steps,omitempty"`

	Progress *Progress `json:"progress,omitempty"` // in the last record of each write
}

// Progress says how much of a session is stored. It is in the same commit as the turns, so nothing is stored twice.
type Progress struct {
	Transcript int64  `json:"transcript,omitempty"` // how far that has been read
	Spool      string `json:"spool,omitempty"`      // a digest of the hooks' steps that were taken last
	// The hooks and the transcript tell of the same steps, and either may be first.
	// These are the digests of the latest steps that only one of them has told of.
	OnlyHeard []string `json:"only_heard,omitempty"`
	OnlyRead  []string `json:"only_read,omitempty"`
}

// A Step is one thing that an agent said or did. One of the fields from Said to Ran is set.
type Step struct {
	Time time.Time `json:"time"`
	Sub  bool      `json:"sub,omitempty"` // a subagent did it

	Said    string `json:"said,omitempty"`
	Report  string `json:"report,omitempty"`  // of a subagent
	Summary string `json:"summary,omitempty"` // of a compaction
	Read    string `json:"read,omitempty"`    // a file
	Edit    *Edit  `json:"edit,omitempty"`
	Ran     *Run   `json:"ran,omitempty"`
}

// A Run is one use of the shell.
type Run struct {
	Line    string   `json:"line"`
	Outcome Outcome  `json:"outcome,omitempty"`
	Errors  []string `json:"errors,omitempty"` // the telling lines of its output
	Commit  string   `json:"commit,omitempty"` // that it made; the hash may be abbreviated
}

// An Outcome is how a command ended. It is "" if that is not known.
type Outcome string

// The outcomes. A check that fails behind a pipe has failed, whatever the exit status.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
)

// An Edit is a change to a file. It holds none of the file's content.
type Edit struct {
	Path  string `json:"path"`
	Lines string `json:"lines,omitempty"` // a short hash of each of the first lines that it added
}

const (
	maxHashedLines = 200
	hashLength     = 4 // characters of base 64
	shortestLine   = 4 // a shorter one, such as a brace, is anywhere
)

// NewEdit returns the edit that put some text in the place of another.
func NewEdit(path, removed, added string) *Edit {
	known := map[string]bool{"": true}
	for line := range strings.Lines(removed) {
		known[hashOf(line)] = true
	}
	var hashes strings.Builder
	for line := range strings.Lines(added) {
		if hashes.Len() == maxHashedLines*hashLength {
			break
		}
		if hash := hashOf(line); !known[hash] {
			known[hash] = true
			hashes.WriteString(hash)
		}
	}
	return &Edit{Path: path, Lines: hashes.String()}
}

// Wrote reports whether the edit is known to have added a line, however that is spaced now.
func (e Edit) Wrote(line string) bool {
	hash := hashOf(line)
	for rest := e.Lines; hash != "" && len(rest) >= hashLength; rest = rest[hashLength:] {
		if rest[:hashLength] == hash {
			return true
		}
	}
	return false
}

func hashOf(line string) string {
	line = strings.Join(strings.Fields(line), "")
	if len(line) < shortestLine {
		return ""
	}
	sum := crc32.ChecksumIEEE([]byte(line))
	return base64.URLEncoding.EncodeToString([]byte{byte(sum >> 16), byte(sum >> 8), byte(sum)})
}

// Of returns the detail of a turn record, and nothing for another kind or one that cannot be read.
func Of(r gitstore.Record) (d Detail) {
	if r.Kind != gitstore.Turn || json.Unmarshal(r.Detail, &d) != nil {
		return Detail{}
	}
	return d
}
