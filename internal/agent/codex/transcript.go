package codex

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// A lineKind is what a line is, by its first bytes. Most of a transcript is copies
// and settings, and parsing those would cost more than all else that a snapshot does.
type lineKind int

const (
	otherLine lineKind = iota
	itemLine
	compactionLine
	countLine
	reportLine // a message between agents
	callLine   // as the model made it
	resultLine // as the model was shown it
	// Older versions have no items, and these for their messages.
	promptLine
	replyLine
)

func kindOf(raw []byte) lineKind {
	const opening = 256 // bytes, which hold the type of the line and that of its payload
	outer, rest := nextType(raw[:min(len(raw), opening)])
	if outer == "compacted" {
		return compactionLine
	}
	inner, _ := nextType(rest)
	switch outer + " " + inner {
	case "event_msg item_completed":
		return itemLine
	case "event_msg token_count":
		return countLine
	case "event_msg user_message":
		return promptLine
	case "event_msg agent_message":
		return replyLine
	case "response_item agent_message":
		return reportLine
	case "response_item function_call", "response_item custom_tool_call":
		return callLine
	case "response_item function_call_output", "response_item custom_tool_call_output":
		return resultLine
	}
	return otherLine
}

func nextType(raw []byte) (value string, rest []byte) {
	_, rest, _ = bytes.Cut(raw, []byte(`"type":`))
	found, rest, _ := bytes.Cut(bytes.TrimLeft(rest, ` "`), []byte(`"`))
	return string(found), rest
}

func readTranscript(ctx context.Context, cursor *agent.Cursor, wanted agent.Wanted) iter.Seq2[agent.Entry, error] {
	return jsonl.Read(ctx, cursor, func(file io.ReaderAt) jsonl.Parser {
		r := &reader{file: file, cursor: cursor, wanted: wanted, header: headerOf(cursor.Path)}
		if cursor.Offset == 0 {
			r.branch = r.header.Git.Branch
		}
		return r
	})
}

type reader struct {
	file   io.ReaderAt
	cursor *agent.Cursor
	wanted agent.Wanted
	header header
	// branch goes to the first entry alone, since the transcript never says that it has changed.
	branch string
}

// Unanswered is nothing: a call has no item until it ends.
func (r *reader) Unanswered() []agent.Entry { return nil }

// EntriesIn reads the line at the cursor.
func (r *reader) EntriesIn(raw []byte) []agent.Entry {
	if jsonl.Damaged(raw) {
		r.cursor.Unread++
		return nil
	}
	entries := r.parse(raw)
	if len(entries) == 0 {
		return nil
	}
	when := jsonl.Fields[struct{ Timestamp time.Time }](raw).Timestamp // without one, its place in the file orders it
	for i := range entries {
		e := &entries[i]
		e.Time = when
		e.Dir = r.header.Cwd
		e.Branch, r.branch = r.branch, ""
		if e.Call != nil {
			e.Call.Time = when
			e.Call.Dir = cmp.Or(e.Call.Dir, e.Dir)
		}
	}
	return entries
}

func (r *reader) parse(raw []byte) []agent.Entry {
	switch kind := kindOf(raw); {
	case kind == itemLine && r.header.hasItems():
		return r.item(itemIn(raw))
	case kind == promptLine:
		return r.message("", olderMessageIn(raw))
	case kind == replyLine:
		return r.reply("", olderMessageIn(raw))
	case kind == compactionLine && r.wanted.Replies:
		if summary := summaryIn(raw); summary != "" {
			return []agent.Entry{{Summary: summary}}
		}
	case r.cursor.SkipCalls:
	case kind == reportLine:
		return r.report(raw)
	case kind == callLine:
		r.rememberCall(raw)
	case kind == resultLine:
		if call, ok := r.plainCall(raw); ok {
			return []agent.Entry{{ID: call.ID, Call: &call}}
		}
	}
	return nil
}

// before yields the lines before the one that is being read, last first.
func (r *reader) before() iter.Seq[[]byte] { return jsonl.Before(r.file, r.cursor.Offset) }

func (r *reader) item(it item) []agent.Entry {
	switch it.Type {
	case "UserMessage":
		return r.message(it.ID, it.Content.text())
	case "AgentMessage":
		return r.reply(it.ID, it.Content.text())
	case "Plan":
		return r.reply(it.ID, it.Text)
	}
	if call, ok := it.call(); ok && !r.cursor.SkipCalls {
		return []agent.Entry{{ID: it.ID, Call: &call}}
	}
	return nil
}

func (r *reader) message(id, prompt string) []agent.Entry {
	text := usersWords(prompt)
	if text == "" {
		return nil
	}
	before := r.before()
	entries := []agent.Entry{{ID: id, Message: &agent.Message{Text: text, Before: func() string { return lastWords(before) }}}}
	if text != approval {
		return entries
	}
	if plan := approvedPlan(before); plan.Plan != "" {
		entries = append(entries, agent.Entry{ID: plan.ID, Call: &plan})
	}
	return entries
}

func (r *reader) reply(id, text string) []agent.Entry {
	if text = strings.TrimSpace(text); text == "" || !r.wanted.Replies {
		return nil
	}
	return []agent.Entry{{ID: id, Reply: text}}
}

// report reads a subagent's last message, as the result of the call that started it.
func (r *reader) report(raw []byte) []agent.Entry {
	message := jsonl.Fields[struct {
		Payload struct {
			ID, Author string
			Content    content
		}
	}](raw).Payload
	heading, report, _ := strings.Cut(message.Content.text(), "\nPayload:\n")
	if !strings.HasPrefix(heading, "Message Type: FINAL_ANSWER") || report == "" {
		return nil
	}
	call := agent.Call{Tool: agent.Delegate, Outcome: agent.Succeeded, Sub: threadOf(r.before(), message.Author), Output: report}
	return []agent.Entry{{ID: message.ID, Call: &call}}
}
