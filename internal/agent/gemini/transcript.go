package gemini

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

func readTranscript(ctx context.Context, cursor *agent.Cursor, wanted agent.Wanted) iter.Seq2[agent.Entry, error] {
	return jsonl.Read(ctx, cursor, func(file io.ReaderAt) jsonl.Parser {
		return &reader{file: file, cursor: cursor, wanted: wanted, dir: startedIn(cursor.Path), reply: lastReply(jsonl.Before(file, cursor.Offset))}
	})
}

type reader struct {
	file   io.ReaderAt
	cursor *agent.Cursor
	wanted agent.Wanted
	dir    string

	reply   message  // the model's last, as far as it has been read
	summary *message // of the compaction whose copies are being passed over
}

// Unanswered has none: a call is written down as ended before the model is asked again.
func (r *reader) Unanswered() []agent.Entry { return nil }

func (r *reader) EntriesIn(raw []byte) []agent.Entry {
	var m message
	switch {
	case isChange(raw):
		return r.endCompaction()
	case r.summary != nil, len(bytes.TrimSpace(raw)) == 0:
	case jsonl.Unmarshal(raw, &m) != nil:
		r.cursor.Unread++
	case m.Type == fromModel:
		return r.newIn(m)
	case m.Type == fromUser && isAcknowledgement(r.lineAt(r.cursor.Offset+int64(len(raw)))):
		r.summary = &m
	case m.Type == fromUser:
		return r.prompt(m)
	}
	return nil
}

// lineAt returns the start of a line that is yet to be read.
func (r *reader) lineAt(offset int64) []byte {
	ahead := make([]byte, 512)
	n, _ := r.file.ReadAt(ahead, offset) // the end of the file is no line
	line, _, _ := bytes.Cut(ahead[:n], []byte("\n"))
	return line
}

// endCompaction gives the summary only now, so that no reading stops among the copies.
func (r *reader) endCompaction() []agent.Entry {
	summary := r.summary
	r.summary = nil
	if summary == nil || !r.wanted.Replies {
		return nil
	}
	return []agent.Entry{r.entry(summary.ID, summary.Timestamp, agent.Entry{Summary: summaryIn(*summary)})}
}

func (r *reader) entry(id, timestamp string, e agent.Entry) agent.Entry {
	e.ID, e.Dir = id, r.dir
	e.Time, _ = time.Parse(time.RFC3339, timestamp) // without one, its place in the file orders it
	if e.Call != nil {
		e.Call.Time = e.Time
	}
	return e
}

func (r *reader) prompt(m message) []agent.Entry {
	text := usersWords(m.Content.text())
	if text == "" {
		return nil
	}
	before := r.reply.Content.text()
	return []agent.Entry{r.entry(m.ID, m.Timestamp, agent.Entry{Message: &agent.Message{Text: text, Before: func() string { return before }}})}
}

// newIn returns what a message of the model's has that its earlier versions had not.
func (r *reader) newIn(m message) (entries []agent.Entry) {
	var earlier message
	if r.reply.ID == m.ID {
		earlier = r.reply
	}
	r.reply = m
	if text := strings.TrimSpace(m.Content.text()); text != "" && r.wanted.Replies && earlier.Content == "" {
		entries = append(entries, r.entry(m.ID, m.Timestamp, agent.Entry{Reply: text}))
	}
	for _, c := range m.ToolCalls {
		hadEnded := slices.ContainsFunc(earlier.ToolCalls, func(e toolCall) bool { return e.ID == c.ID && e.hasEnded() })
		if c.Status != "success" || hadEnded || r.cursor.SkipCalls { // a command that ran is a success, whatever its status
			continue
		}
		call := callOf(c.Name, c.Args, r.dir)
		call.ID, call.Sub = c.ID, c.AgentID
		result := ""
		for _, part := range c.Result {
			result += part.FunctionResponse.Response.Output
		}
		addResult(&call, c.Args, result)
		entries = append(entries, r.entry(m.ID, cmp.Or(c.Timestamp, m.Timestamp), agent.Entry{Call: &call}))
	}
	return entries
}
