package copilot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// The types of a transcript's lines that we read.
const (
	sessionStart   = "session.start"
	sessionResume  = "session.resume"
	contextChanged = "session.context_changed"
	usageRecord    = "session.usage_record"
	compacted      = "session.compaction_complete"
	userMessage    = "user.message"
	reply          = "assistant.message"
	callStart      = "tool.execution_start"
	callEnd        = "tool.execution_complete"
	subagentStart  = "subagent.started"
)

// A line is one event of a transcript. The session's subagents write to the same file, with their AgentID.
type line[T any] struct {
	ID, Timestamp, AgentID string
	Data                   T
}

type workPlace struct{ Cwd, Branch string }

type startedCall struct {
	ToolCallID, ToolName string
	Arguments            json.RawMessage
}

type endedCall struct {
	ToolCallID string
	Success    bool
	Result     struct{ Content string }
}

type compaction struct {
	Success              bool
	SummaryContent       string
	PostCompactionTokens int
}

// typeOf spares most lines their parsing, because the client writes the type first.
func typeOf(raw []byte) string {
	if rest, first := bytes.CutPrefix(raw, []byte(`{"type":"`)); first {
		kind, _, _ := bytes.Cut(rest, []byte(`"`))
		return string(kind)
	}
	return jsonl.Fields[struct{ Type string }](raw).Type
}

// linesOf yields the lines of one type.
func linesOf[T any](lines iter.Seq[[]byte], kind string) iter.Seq[line[T]] {
	return func(yield func(line[T]) bool) {
		for raw := range lines {
			if typeOf(raw) == kind && !yield(jsonl.Fields[line[T]](raw)) {
				return
			}
		}
	}
}

// startOf looks back for the start of a call.
func startOf(earlier iter.Seq[[]byte], call string) (startedCall, bool) {
	for l := range linesOf[startedCall](earlier, callStart) {
		if l.Data.ToolCallID == call {
			return l.Data, true
		}
	}
	return startedCall{}, false
}

// commandIn looks back for the command that was left running in a shell.
func commandIn(earlier iter.Seq[[]byte], shell string) (startedCall, bool) {
	for l := range linesOf[endedCall](earlier, callEnd) {
		result := strings.TrimSpace(l.Data.Result.Content)
		status := result[strings.LastIndex(result, "\n")+1:]
		if !strings.Contains(status, "shellId: "+shell+" ") && !strings.Contains(status, "shellId: "+shell+">") {
			continue
		}
		if _, outcome := outcomeOf(result); outcome != agent.Unknown { // its end has been told already
			break
		}
		started, found := startOf(earlier, l.Data.ToolCallID)
		if _, tool := toolOf(started.ToolName); found && tool == agent.Shell {
			return started, true
		}
	}
	return startedCall{}, false
}

func lastSummary(path string, after int64) agent.Summary {
	lines, size := jsonl.Since(path, after)
	for at, raw := range lines {
		if typeOf(raw) != compacted {
			continue
		}
		if l := jsonl.Fields[line[compaction]](raw); l.AgentID == "" && l.Data.Success {
			return agent.Summary{Text: l.Data.SummaryContent, At: at, Read: size}
		}
	}
	return agent.Summary{Read: size}
}

func usage(path string, _ bool, window int) agent.Usage {
	const usualWindow = 200_000
	type record struct {
		Usage struct{ InputTokens, MaxPromptTokens int }
	}
	file, sub := splitTranscript(path)
	var used agent.Usage
	for raw := range jsonl.Backwards(file) {
		switch typeOf(raw) {
		case compacted:
			if l := jsonl.Fields[line[compaction]](raw); l.AgentID == sub && used.Tokens == 0 {
				used.Tokens = l.Data.PostCompactionTokens
			}
		case usageRecord:
			if l := jsonl.Fields[line[record]](raw); l.AgentID == sub {
				used.Tokens = cmp.Or(used.Tokens, l.Data.Usage.InputTokens)
				used.Window = cmp.Or(l.Data.Usage.MaxPromptTokens, window, usualWindow)
				return used
			}
		}
	}
	used.Window = cmp.Or(window, usualWindow)
	return used
}
