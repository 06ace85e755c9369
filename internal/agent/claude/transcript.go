package claude

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
)

const (
	// A longer line is an image or a whole file. It is skipped, to bound memory.
	maxLine = 2 << 20
	// A result or an answer is looked up in this many of the agent's lines, which is enough for a batch of parallel calls.
	rememberedReplies = 24
)

func readTranscript(ctx context.Context, cursor *agent.Cursor, wanted agent.Wanted) iter.Seq2[agent.Entry, error] {
	return func(yield func(agent.Entry, error) bool) {
		file, err := os.Open(cursor.Path)
		if err == nil {
			defer func() { _ = file.Close() }() // it was only read
			r := reader{file: file, cursor: cursor, wanted: wanted, replies: map[int64]content{}}
			err = r.read(ctx, func(e agent.Entry) bool { return yield(e, nil) })
		}
		if err != nil {
			yield(agent.Entry{}, err)
		}
	}
}

type reader struct {
	file    io.ReaderAt
	cursor  *agent.Cursor
	wanted  agent.Wanted
	replies map[int64]content // the remembered replies that have been parsed, by where they start
}

func (r *reader) read(ctx context.Context, yield func(agent.Entry) bool) error {
	lines := bufio.NewReaderSize(io.NewSectionReader(r.file, r.cursor.Offset, 1<<62), maxLine)
	skipped := 0 // of a line that is too long
	for ctx.Err() == nil {
		raw, err := lines.ReadSlice('\n')
		atEnd := errors.Is(err, io.EOF)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			skipped += len(raw)
			continue
		case atEnd && (skipped > 0 || !json.Valid(raw)):
			return nil // the client is still writing this line
		case err != nil && !atEnd:
			return err
		}
		var entries []agent.Entry
		if skipped == 0 {
			entries = r.entriesIn(raw)
		}
		r.cursor.Offset += int64(skipped + len(raw))
		skipped = 0
		for _, e := range entries {
			e.End = r.cursor.Offset
			if !yield(e) {
				return nil
			}
		}
	}
	return ctx.Err()
}

// entriesIn reads the line at the cursor.
func (r *reader) entriesIn(raw []byte) []agent.Entry {
	if !r.wants(raw) {
		return nil
	}
	var l line
	if unmarshal(raw, &l) != nil || l.IsCompactSummary || (l.IsSidechain && !r.wanted.Subagent) {
		return nil
	}
	var entries []agent.Entry
	switch l.Type {
	case "assistant":
		entries = r.reply(l)
	case "attachment":
		entries = r.queuedMessage(l)
	case "user":
		entries = append(r.results(l), r.message(l)...)
	}
	when, _ := time.Parse(time.RFC3339, l.Timestamp) // without one, its place in the file orders it
	for i := range entries {
		e := &entries[i]
		e.ID = l.UUID
		e.Time = when
		e.Dir = l.Cwd
		e.Branch = l.GitBranch
		if e.Call != nil {
			e.Call.Time = when
			e.Call.Dir = l.Cwd
		}
	}
	return entries
}

// wants reports whether a line is worth parsing, and remembers where the agent's lines are.
func (r *reader) wants(raw []byte) bool {
	switch sortOf(raw) {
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
	return false
}

func (r *reader) reply(l line) []agent.Entry {
	r.replies[r.cursor.Offset] = l.Message.Content
	text := strings.TrimSpace(l.Message.Content.text())
	if text == "" || l.IsMeta || l.IsAPIErrorMessage || l.Message.Model == syntheticModel {
		return nil
	}
	return []agent.Entry{{Reply: text}}
}

// queuedMessage reads one that was typed while the agent worked.
func (r *reader) queuedMessage(l line) []agent.Entry {
	queued := l.Attachment
	text := usersWords(queued.Prompt.text())
	if queued.Type != "queued_command" || text == "" || r.wanted.Subagent {
		return nil
	}
	machine := !queued.Origin.human() || queued.CommandMode == "task-notification"
	return []agent.Entry{{Message: &agent.Message{Text: text, Machine: machine}}}
}

func (r *reader) message(l line) []agent.Entry {
	text := usersWords(l.Message.Content.text())
	if text == "" {
		return nil
	}
	fromProgram := !l.Origin.human() || l.PromptSource == "system"
	return []agent.Entry{{Message: &agent.Message{
		Text:    text,
		Machine: l.IsMeta || (fromProgram && !r.wanted.Subagent), // whose prompts all come from its parent
		Parent:  l.ParentUUID,
		Before:  r.lastWords,
	}}}
}

// results reads the calls that a line reports as run, or as rejected by the user.
func (r *reader) results(l line) (entries []agent.Entry) {
	for _, result := range l.Message.Content {
		if result.Type != "tool_result" {
			continue
		}
		use, found := r.lastBlock(func(b block) bool { return b.Type == "tool_use" && b.ID == result.ToolUseID })
		call := callOf(use.Name, use.Input)
		call.ID = use.ID
		output := result.Content.text()
		switch words := usersWords(l.feedback(result)); {
		case words != "":
			entries = append(entries, agent.Entry{Message: &agent.Message{Text: words, Rejected: &call}})
		case !found || r.cursor.SkipCalls:
		case !result.IsError:
			addResponse(&call, use.Input, l.ToolUseResult)
			entries = append(entries, agent.Entry{Call: &call})
		case strings.HasPrefix(output, "Exit code"): // with any other error it never ran
			addFailure(&call, output)
			entries = append(entries, agent.Entry{Call: &call})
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
	raw := make([]byte, min(max(at.Length, 0), maxLine))
	_, err := r.file.ReadAt(raw, at.Start)
	if cmp.Or(err, unmarshal(raw, &l)) != nil || l.Type != "assistant" {
		l = line{}
	}
	r.replies[at.Start] = l.Message.Content
	return l.Message.Content
}
