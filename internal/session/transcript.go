package session

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A longer line is an image or a whole file. It is skipped, to bound memory.
const maxTranscriptLine = 2 << 20

// A Cursor is how far a transcript has been read.
type Cursor struct {
	Path   string `json:"path,omitempty"`
	Offset int64  `json:"offset,omitempty"`
	Hooked bool   `json:"hooked,omitempty"` // it has reached the tool calls that hooks report
	// Replies locate the agent's last lines. They are parsed only if the user's
	// next words turn out to be about one of them.
	Replies []span `json:"replies,omitempty"`
}

// Finished reports whether there is nothing more to read.
func (c Cursor) Finished() bool {
	info, err := os.Stat(c.Path)
	return err != nil || info.Size() == c.Offset
}

type span struct {
	Start  int64 `json:"start"`
	Length int   `json:"length"`
}

// TranscriptOf returns the path of an agent's own transcript, given its session's.
func TranscriptOf(sessionTranscript string, agent Agent) string {
	if agent.Sub == "" || sessionTranscript == "" {
		return sessionTranscript
	}
	return filepath.Join(strings.TrimSuffix(sessionTranscript, ".jsonl"), "subagents", "agent-"+agent.Sub+".jsonl")
}

// ReadTranscript spools what hooks cannot tell, from where the last call
// stopped. If ctx ends first it keeps its place, and returns ctx's error. A
// missing transcript is no error: the hooks have told most of it.
func (j *Journal) ReadTranscript(ctx context.Context) error {
	cursor := j.State.Transcript
	info, err := os.Stat(cursor.Path)
	if j.unlock == nil || errors.Is(err, fs.ErrNotExist) || err == nil && (!info.Mode().IsRegular() || info.Size() == cursor.Offset) {
		return nil
	}
	file, err := os.Open(cursor.Path)
	if err != nil {
		return err
	}
	if info != nil && info.Size() < cursor.Offset { // it was replaced
		cursor = Cursor{Path: cursor.Path}
	}
	r := transcriptReader{journal: j, file: file, cursor: cursor}
	readErr := errors.Join(r.read(ctx), file.Close())
	if err := j.quietly(func() error { return j.append(r.events) }); err != nil {
		return err
	}
	j.State.Transcript = r.cursor
	return readErr
}

type transcriptReader struct {
	journal *Journal
	file    io.ReaderAt
	cursor  Cursor
	events  []Event
	// The agent's lines that have been parsed, so that each is parsed once.
	parsed map[int64][]block
}

func (r *transcriptReader) read(ctx context.Context) error {
	lines := bufio.NewReaderSize(io.NewSectionReader(r.file, r.cursor.Offset, 1<<62), maxTranscriptLine)
	for skipped := 0; ctx.Err() == nil; {
		line, err := lines.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			skipped += len(line)
			continue
		case errors.Is(err, io.EOF) && (skipped > 0 || !json.Valid(line)):
			return nil // the client is still writing this line
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case skipped == 0:
			r.line(ctx, line)
		}
		r.cursor.Offset += int64(skipped + len(line))
		skipped = 0
	}
	return ctx.Err()
}

// values yields the start of each string field of this name, at any depth.
// Quotes inside strings are escaped, so text cannot pass for a field.
func values(raw []byte, name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := raw; ; {
			var found bool
			if _, rest, found = bytes.Cut(rest, []byte(`"`+name+`":`)); !found {
				return
			}
			value, _, _ := bytes.Cut(bytes.TrimLeft(rest[:min(len(rest), 48)], ` "`), []byte(`"`))
			if !yield(string(value)) {
				return
			}
		}
	}
}

// line sorts a line by cheap tests, because parsing all of them would cost more
// than everything else that a snapshot does.
func (r *transcriptReader) line(ctx context.Context, raw []byte) {
	kinds := map[string]bool{}
	for kind := range values(raw, "type") {
		if kind == "progress" || strings.HasPrefix(kind, "api-request") { // copies of other lines
			return
		}
		kinds[kind] = true
	}
	switch {
	case kinds["assistant"]:
		const remembered = 24 // enough for a batch of parallel calls
		r.cursor.Replies = append(r.cursor.Replies[max(0, len(r.cursor.Replies)-remembered+1):], span{r.cursor.Offset, len(raw)})
		return
	case kinds["tool_result"] && !mayHoldFeedback(raw) && !r.unhooked(raw), !kinds["user"] && !kinds["queued_command"]:
		return
	}
	var line transcriptLine
	var shape *json.UnmarshalTypeError
	if err := json.Unmarshal(raw, &line); err != nil && !errors.As(err, &shape) || line.IsSidechain && r.journal.Agent.Sub == "" {
		return
	}
	r.take(ctx, line, r.unhooked(raw))
}

func mayHoldFeedback(raw []byte) bool {
	return bytes.Contains(raw, []byte("the user said:")) || bytes.Contains(raw, []byte(`"userFeedback"`)) || bytes.Contains(raw, []byte(`"user_reject"`))
}

// unhooked reports whether a line is from before the hooks began to report tool
// calls, as when they were installed in mid-session.
func (r *transcriptReader) unhooked(raw []byte) bool {
	hooked := r.journal.State.Hooked
	if r.cursor.Hooked || hooked.Time.IsZero() {
		return !r.cursor.Hooked
	}
	r.cursor.Hooked = hooked.Call != "" && bytes.Contains(raw, []byte(`"`+hooked.Call+`"`))
	for stamp := range values(raw, "timestamp") {
		when, err := time.Parse(time.RFC3339, stamp)
		r.cursor.Hooked = r.cursor.Hooked || err == nil && when.After(hooked.Time)
	}
	return !r.cursor.Hooked
}

// lastReply returns the newest of the agent's remembered blocks that matches.
func (r *transcriptReader) lastReply(matches func(block) bool) (block, bool) {
	for _, at := range slices.Backward(r.cursor.Replies) {
		blocks, known := r.parsed[at.Start]
		if !known {
			raw := make([]byte, min(max(at.Length, 0), maxTranscriptLine))
			var line transcriptLine
			if _, err := r.file.ReadAt(raw, at.Start); err == nil && json.Unmarshal(raw, &line) == nil && line.Type == "assistant" {
				blocks = line.Message.Content
			}
			if len(r.parsed) == 0 || len(r.parsed) > 2*len(r.cursor.Replies) {
				r.parsed = map[int64][]block{}
			}
			r.parsed[at.Start] = blocks
		}
		for _, b := range slices.Backward(blocks) {
			if matches(b) {
				return b, true
			}
		}
	}
	return block{}, false
}
