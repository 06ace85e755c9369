package copilot

import (
	"context"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

func readTranscript(ctx context.Context, cursor *agent.Cursor, wanted agent.Wanted) iter.Seq2[agent.Entry, error] {
	path, sub := splitTranscript(cursor.Path)
	if sub != "" { // which is read once, and whole
		cursor = &agent.Cursor{Path: path}
	}
	return jsonl.Read(ctx, cursor, func(file io.ReaderAt) jsonl.Parser {
		return &reader{
			file: file, cursor: cursor, wanted: wanted, sub: sub,
			at: workPlace{Cwd: startedIn(path)}, started: map[string]startedCall{}, subagents: map[string]string{},
		}
	})
}

type reader struct {
	file   io.ReaderAt
	cursor *agent.Cursor
	wanted agent.Wanted
	sub    string // whose lines are read; "" is the main agent

	at        workPlace              // its Branch goes with the next entry only, since a command may change it
	started   map[string]startedCall // the calls that have not ended, by id
	subagents map[string]string      // by the id of the call that started each
}

// Unanswered has none: a call is written down as ended before the model is asked again.
func (r *reader) Unanswered() []agent.Entry { return nil }

func (r *reader) EntriesIn(raw []byte) []agent.Entry {
	if jsonl.Damaged(raw) {
		r.cursor.Unread++
		return nil
	}
	switch kind := typeOf(raw); {
	case kind == sessionStart, kind == sessionResume:
		r.at = jsonl.Fields[line[struct{ Context workPlace }]](raw).Data.Context
	case kind == contextChanged:
		r.at = jsonl.Fields[line[workPlace]](raw).Data
	case kind == userMessage:
		return entryOf(r, raw, r.message)
	case kind == reply && r.wanted.Replies:
		return entryOf(r, raw, func(m message) agent.Entry { return agent.Entry{Reply: strings.TrimSpace(m.Content)} })
	case kind == compacted && r.wanted.Replies:
		return entryOf(r, raw, func(c compaction) agent.Entry { return agent.Entry{Summary: c.SummaryContent} })
	case r.cursor.SkipCalls:
	case kind == subagentStart:
		l := jsonl.Fields[line[startedCall]](raw)
		r.subagents[l.Data.ToolCallID] = l.AgentID
	case kind == callStart:
		if l := jsonl.Fields[line[startedCall]](raw); l.AgentID == r.sub {
			r.started[l.Data.ToolCallID] = l.Data
		}
	case kind == callEnd:
		return entryOf(r, raw, r.call)
	}
	return nil
}

// entryOf returns what read makes of a line, with when and where it was written. That is nothing if it is another agent's.
func entryOf[T any](r *reader, raw []byte, read func(T) agent.Entry) []agent.Entry {
	var l line[T]
	if jsonl.Unmarshal(raw, &l) != nil {
		r.cursor.Unread++
		return nil
	}
	if l.AgentID != r.sub {
		return nil
	}
	e := read(l.Data)
	if e == (agent.Entry{}) {
		return nil
	}
	e.ID, e.Dir, e.Branch = l.ID, r.at.Cwd, r.at.Branch
	r.at.Branch = ""
	e.Time, _ = time.Parse(time.RFC3339, l.Timestamp) // without one, its place in the file orders it
	if e.Call != nil {
		e.Call.Time, e.Call.Dir = e.Time, e.Dir
	}
	return []agent.Entry{e}
}

type message struct {
	Content, Source         string
	IsAutopilotContinuation bool
}

func (r *reader) message(m message) agent.Entry {
	text := usersWords(m.Content)
	if text == "" {
		return agent.Entry{}
	}
	fromProgram := m.IsAutopilotContinuation || (m.Source != "" && m.Source != "user")
	here := r.cursor.Offset
	return agent.Entry{Message: &agent.Message{
		Text:    text,
		Machine: fromProgram && r.sub == "", // a subagent's prompts all come from its parent
		Before:  func() string { return r.lastWords(here) },
	}}
}

func (r *reader) lastWords(before int64) string {
	for l := range linesOf[message](jsonl.Before(r.file, before), reply) {
		if l.AgentID == r.sub {
			return l.Data.Content
		}
	}
	return ""
}

func (r *reader) call(ended endedCall) agent.Entry {
	at := place{transcript: r.cursor.Path, earlier: jsonl.Before(r.file, r.cursor.Offset), inSubagent: r.sub != ""}
	started, found := r.started[ended.ToolCallID]
	delete(r.started, ended.ToolCallID)
	if !found { // the last reading stopped in between
		started, found = startOf(at.earlier, ended.ToolCallID)
	}
	if !found || !ended.Success { // a command that ran is a success, whatever its status
		return agent.Entry{}
	}
	call := at.withResult(callOf(started.ToolName, started.Arguments), started.Arguments, ended.Result.Content)
	call.ID = ended.ToolCallID
	call.Sub = r.subagents[call.ID]
	return agent.Entry{Call: &call}
}
