package session

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// A Turn is one thing that was said or done in a transcript. One of User, Agent and Edited is set.
type Turn struct {
	User   string
	Agent  string
	Edited string // the path of a file, as the client gave it

	Time        time.Time
	Line        string // the line's id, which a fork of the session keeps
	Dir, Branch string
	End         int64 // where its line ends in the file

	call string // the id of the tool call that edits
}

// Conversation reads the main agent's transcript from an offset, without tool
// output, thinking, or anything that the client wrote. The texts are redacted.
func Conversation(ctx context.Context, path string, offset int64) (turns []Turn, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	lines := bufio.NewReaderSize(io.NewSectionReader(file, offset, 1<<62), maxTranscriptLine)
	for tooLong := false; ctx.Err() == nil; {
		line, err := lines.ReadSlice('\n')
		if offset += int64(len(line)); errors.Is(err, bufio.ErrBufferFull) {
			tooLong = true
			continue
		}
		if !tooLong {
			turns = append(withoutFailed(turns, line), turnsIn(line, offset)...)
		}
		if tooLong = false; errors.Is(err, io.EOF) {
			return turns, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// withoutFailed drops the edit that a line reports as refused or failed.
func withoutFailed(turns []Turn, raw []byte) []Turn {
	if !bytes.Contains(raw, []byte(`"is_error":true`)) {
		return turns
	}
	for call := range values(raw, "tool_use_id") {
		turns = slices.DeleteFunc(turns, func(turn Turn) bool { return turn.Edited != "" && turn.call == call })
	}
	return turns
}

func turnsIn(raw []byte, end int64) (turns []Turn) {
	for kind := range values(raw, "type") { // most of a transcript's bytes are in these
		if kind == "progress" || strings.HasPrefix(kind, "api-request") || kind == "tool_result" && !mayHoldFeedback(raw) {
			return nil
		}
	}
	var line struct {
		transcriptLine
		UUID, GitBranch   string
		IsAPIErrorMessage bool
	}
	err := json.Unmarshal(raw, &line)
	if _, oddField := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !oddField ||
		line.IsSidechain || line.IsMeta || line.IsCompactSummary || line.IsAPIErrorMessage {
		return nil
	}
	when, _ := time.Parse(time.RFC3339, line.Timestamp) // without one, its place in the file orders it
	add := func(turn Turn) {
		if turn.User+turn.Agent+turn.Edited != "" {
			turn.Time, turn.Line, turn.Dir, turn.Branch, turn.End = when, line.UUID, line.Cwd, line.GitBranch, end
			turns = append(turns, turn)
		}
	}
	switch queued := line.Attachment; {
	case line.Type == "attachment" && queued.Type == "queued_command" && queued.Origin.human() && queued.CommandMode != "task-notification":
		add(Turn{User: usersWords(queued.Prompt.text())})
	case line.Type == "user" && line.Origin.human() && line.PromptSource != "system":
		words := line.Message.Content.text()
		for _, result := range line.Message.Content {
			words = cmp.Or(feedback(line.transcriptLine, result), words)
		}
		add(Turn{User: usersWords(words)})
	case line.Type == "assistant" && !bytes.Contains(raw, []byte(`"<synthetic>"`)):
		add(Turn{Agent: keep(strings.TrimSpace(line.Message.Content.text()), maxMessage)})
		for _, use := range line.Message.Content {
			if in := decodeFields(use.Input); use.Name == "Write" || strings.HasSuffix(use.Name, "Edit") {
				add(Turn{Edited: cmp.Or(in.FilePath, in.NotebookPath), call: use.ID})
			}
		}
	}
	return turns
}
