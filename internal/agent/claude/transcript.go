package claude

import (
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

// A result or an answer is looked up in this many of the agent's lines, which is enough for a batch of parallel calls.
const rememberedReplies = 24

func readTranscript(ctx context.Context, cursor *agent.Cursor, wanted agent.Wanted) iter.Seq2[agent.Entry, error] {
	return jsonl.Read(ctx, cursor, func(file io.ReaderAt) jsonl.Parser {
		return &reader{file: file, cursor: cursor, wanted: wanted, replies: map[int64]content{}}
	})
}

type reader struct {
	file    io.ReaderAt
	cursor  *agent.Cursor
	wanted  agent.Wanted
	replies map[int64]content // the remembered replies that have been parsed, by where they start
	// unanswered are the calls that have no result yet. They are known only if replies are wanted.
	unanswered []agent.Entry
}

func (r *reader) Unanswered() []agent.Entry { return r.unanswered }

func (r *reader) EntriesIn(raw []byte) []agent.Entry {
	if !r.wants(raw) {
		return nil
	}
	if r.isBulk(raw) {
		raw = withoutBulk(raw)
	}
	var l line
	if jsonl.Unmarshal(raw, &l) != nil {
		r.cursor.Unread++
		return nil
	}
	if l.IsSidechain && !r.wanted.Subagent {
		return nil
	}
	if l.IsCompactSummary {
		return r.summary(l)
	}
	switch l.Type {
	case "assistant":
		return r.reply(l)
	case "attachment":
		return r.queuedMessage(l)
	case "user":
		return append(r.results(l), r.message(l)...)
	}
	return nil
}

// entry adds when and where a line was written.
func (l line) entry(e agent.Entry) agent.Entry {
	e.ID = l.UUID
	e.Time, _ = time.Parse(time.RFC3339, l.Timestamp) // without one, its place in the file orders it
	e.Dir = l.Cwd
	if l.GitBranch != "HEAD" { // detached
		e.Branch = l.GitBranch
	}
	if e.Call != nil {
		e.Call.Time = e.Time
		e.Call.Dir = e.Dir
	}
	return e
}

// wants reports whether a line is worth parsing, and remembers where the agent's lines are.
func (r *reader) wants(raw []byte) bool {
	switch kindOf(raw) {
	case replyLine:
		if len(r.cursor.Replies) >= rememberedReplies {
			delete(r.replies, r.cursor.Replies[0].Start)
			r.cursor.Replies = r.cursor.Replies[1:]
		}
		r.cursor.Replies = append(r.cursor.Replies, agent.Span{Start: r.cursor.Offset, Length: len(raw)})
		return r.wanted.Replies
	case resultLine:
		return !r.cursor.SkipCalls
	case messageLine:
		return true
	}
	if jsonl.Damaged(raw) {
		r.cursor.Unread++
	}
	return false
}

func (r *reader) reply(l line) []agent.Entry {
	r.replies[r.cursor.Offset] = l.Message.Content
	for _, b := range l.Message.Content {
		if b.Type == "tool_use" && !r.cursor.SkipCalls {
			r.unanswered = append(r.unanswered, l.entry(agent.Entry{Call: new(b.call())}))
		}
	}
	text := strings.TrimSpace(l.Message.Content.text())
	if text == "" || l.IsMeta || l.IsAPIErrorMessage || l.Message.Model == syntheticModel {
		return nil
	}
	return []agent.Entry{l.entry(agent.Entry{Reply: text})}
}

func (r *reader) summary(l line) []agent.Entry {
	if !r.wanted.Replies {
		return nil
	}
	return []agent.Entry{l.entry(agent.Entry{Summary: unwrapSummary(l.Message.Content.text())})}
}

// notification reads the report of a subagent that ran in the background, as the call that it answers.
func (r *reader) notification(l line, text string) []agent.Entry {
	sub, report := reportIn(text)
	if report == "" || r.cursor.SkipCalls {
		return nil
	}
	return []agent.Entry{l.entry(agent.Entry{Call: &agent.Call{Tool: agent.Delegate, Outcome: agent.Succeeded, Sub: sub, Output: report}})}
}

// queuedMessage reads one that was typed while the agent worked.
func (r *reader) queuedMessage(l line) []agent.Entry {
	queued := l.Attachment
	text := usersWords(queued.Prompt.text())
	if queued.Type != "queued_command" || r.wanted.Subagent {
		return nil
	}
	if text == "" {
		return r.notification(l, queued.Prompt.text())
	}
	machine := !queued.Origin.human() || queued.CommandMode == "task-notification"
	return []agent.Entry{l.entry(agent.Entry{Message: &agent.Message{Text: text, Machine: machine}})}
}

func (r *reader) message(l line) []agent.Entry {
	text := usersWords(l.Message.Content.text())
	if text == "" {
		return r.notification(l, l.Message.Content.text())
	}
	fromProgram := !l.Origin.human() || l.PromptSource == "system"
	message := agent.Message{
		Text:    text,
		Machine: l.IsMeta || (fromProgram && !r.wanted.Subagent), // whose prompts all come from its parent
		Parent:  l.ParentUUID,
		Before:  r.lastWords,
	}
	return []agent.Entry{l.entry(agent.Entry{Message: &message})}
}

// results reads the calls that a line reports as run, or as rejected by the user.
func (r *reader) results(l line) (entries []agent.Entry) {
	for _, result := range l.Message.Content {
		if result.Type != "tool_result" {
			continue
		}
		use, found := r.lastBlock(func(b block) bool { return b.Type == "tool_use" && b.ID == result.ToolUseID })
		r.unanswered = slices.DeleteFunc(r.unanswered, func(e agent.Entry) bool { return e.Call.ID == result.ToolUseID })
		call := use.call()
		output := result.Content.text()
		switch words := usersWords(l.feedback(result)); {
		case words != "":
			entries = append(entries, l.entry(agent.Entry{Message: &agent.Message{Text: words, Rejected: &call}}))
		case !found || r.cursor.SkipCalls:
		case !result.IsError:
			addResponse(&call, use.Input, l.ToolUseResult)
			if len(l.ToolUseResult) <= len("{}") && (call.Tool == agent.Shell || call.Tool == agent.Delegate) {
				call.Output = output // older clients, and subagents, have only what the model was shown
			}
			entries = append(entries, l.entry(agent.Entry{Call: &call}))
		case strings.HasPrefix(output, "Exit code"): // with any other error it never ran
			addFailure(&call, output)
			entries = append(entries, l.entry(agent.Entry{Call: &call}))
		}
	}
	return entries
}

// lastWords returns what the agent said last, unless it has called a tool since.
func (r *reader) lastWords() string {
	last, _ := r.lastBlock(func(b block) bool { return b.Type == "text" || b.Type == "tool_use" })
	return last.Text
}

// lastBlock returns the newest block of the remembered replies that matches.
func (r *reader) lastBlock(matches func(block) bool) (block, bool) {
	for _, at := range slices.Backward(r.cursor.Replies) {
		for _, b := range slices.Backward(r.replyAt(at)) {
			if matches(b) {
				return b, true
			}
		}
	}
	return block{}, false
}

func (r *reader) replyAt(at agent.Span) content {
	if blocks, parsed := r.replies[at.Start]; parsed {
		return blocks
	}
	var l line
	raw := make([]byte, min(max(at.Length, 0), jsonl.MaxLine))
	_, err := r.file.ReadAt(raw, at.Start)
	if cmp.Or(err, jsonl.Unmarshal(raw, &l)) != nil || l.Type != "assistant" {
		l = line{}
	}
	r.replies[at.Start] = l.Message.Content
	return l.Message.Content
}

func (use block) call() agent.Call {
	call := callOf(use.Name, use.Input)
	call.ID = use.ID
	return call
}
