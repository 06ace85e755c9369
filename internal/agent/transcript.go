package agent

import (
	"context"
	"io/fs"
	"iter"
	"os"
	"time"
)

// Transcripts reads the logs that a client keeps of its sessions.
type Transcripts struct {
	// Find lists the transcripts of all sessions on this machine, oldest first.
	// One that does not say where it was started may be placed in one of the likely directories.
	Find func(likely []string) ([]Transcript, error)
	// OfSubagent returns the path of a subagent's transcript, given its session's.
	OfSubagent func(sessionPath, sub string) string

	// Extent is nil if each transcript is a file. If not, the client gives paths and offsets a meaning of its own.
	Extent func(path string) (Extent, error)
	// Read yields the entries after the cursor, and moves the cursor past each.
	// An error ends them. It stops before a line that is still being written.
	Read func(context.Context, *Cursor, Wanted) iter.Seq2[Entry, error]

	// Usage says how full the context was at the last reply. Window is its size, if an event has said.
	Usage func(path string, ofSubagent bool, window int) Usage

	// The rest are nil for a client whose transcripts do not say.

	// LastSummary looks for a compaction past an offset. Only an Unannounced event needs it.
	LastSummary func(path string, after int64) Summary
	// StartedBy returns the id of the call that started a subagent, or "" until the client has written that down.
	StartedBy func(subagentPath string) string
	// SameReply reports whether the model asked for two calls at once. It may wait for the client to write them down.
	SameReply func(ctx context.Context, path, firstCall, secondCall string) bool
}

// A Transcript is the log of one session.
type Transcript struct {
	Session  string
	Path     string
	Modified time.Time
	Dir      string // where it was started; "" if nothing says
}

// Wanted says what to read besides the user's messages. Passing over the rest unparsed is most of a reader's speed.
type Wanted struct {
	Subagent bool // the transcript is a subagent's
	Replies  bool
}

// A Cursor is how far a transcript has been read.
type Cursor struct {
	Path   string `json:"path,omitempty"`
	Offset int64  `json:"offset,omitempty"`
	// SkipCalls is the caller's to set, at any entry, when it knows the later calls already.
	SkipCalls bool `json:"hooked,omitempty"`
	// Replies locate the agent's last lines, for an entry that turns out to be about one of them.
	Replies []Span `json:"replies,omitempty"`
	// Unread counts the lines that were passed over as damaged or too long, since the cursor was loaded.
	Unread int `json:"-"`
}

// A Span is a part of a file.
type Span struct {
	Start  int64 `json:"start"`
	Length int   `json:"length"`
}

// An Extent is how much there is of a transcript.
type Extent struct {
	Size     int64 // the offset of its end
	Modified time.Time
}

// Measure returns a transcript's extent. The error is fs.ErrNotExist if there is none to read.
func (t Transcripts) Measure(path string) (Extent, error) {
	if t.Extent != nil {
		return t.Extent(path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return Extent{}, err
	}
	if !info.Mode().IsRegular() {
		return Extent{}, fs.ErrNotExist
	}
	return Extent{Size: info.Size(), Modified: info.ModTime()}, nil
}

// Finished reports whether there is nothing more to read.
func (t Transcripts) Finished(c Cursor) bool {
	extent, err := t.Measure(c.Path)
	return err != nil || extent.Size == c.Offset
}

// An Entry is one thing that was said or done. One of the fields from Message on is set.
type Entry struct {
	ID     string    // which a fork of the session keeps
	Time   time.Time // zero if the transcript does not say
	Dir    string
	Branch string
	End    int64 // the cursor's offset after it

	Message *Message
	Reply   string // what the agent said
	Summary string // of a compaction; it comes only with replies
	Call    *Call  // one that ran or, at the end and with replies, one that has no result yet
}

// A Message is something in the user's turn, without what the client wrapped it in.
type Message struct {
	Text string
	// Machine marks one that no person wrote, although a hook may have been given it as a prompt.
	Machine bool
	// Parent names what it follows. After a rewind, two messages have the same one.
	Parent string
	// Rejected is the call that the user turned down with these words, if any.
	Rejected *Call
	// Before, if it is not nil, returns what the agent had just said. It can be called only until the next entry.
	Before func() string
}

// A Summary is what a look at a transcript has found of compactions.
type Summary struct {
	Text string // of the last one; "" if there is none
	At   int64  // its place, which tells it from another
	Read int64  // where the next look can start
}

// Usage is how full an agent's context is.
type Usage struct {
	Tokens int // sent with the latest request; 0 if that is not known
	Window int
}

// Percent is the part of the window that is used.
func (u Usage) Percent() float64 { return 100 * float64(u.Tokens) / float64(u.Window) }
