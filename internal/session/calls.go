package session

import (
	"bytes"
	"context"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/safefile"
)

// StartedBy returns the id of the tool call that started a subagent. The client
// writes that down only after SubagentStart, and until then it is "".
func (j *Journal) StartedBy() string {
	meta, _ := safefile.Load[struct{ ToolUseID string }](strings.TrimSuffix(j.State.Transcript.Path, ".jsonl") + ".meta.json")
	return meta.ToolUseID
}

// SameReply reports whether the model asked for two tool calls at once, so that
// it had not seen the first one's result when it made the second. The client
// writes the transcript a little late, so this may wait.
func (j *Journal) SameReply(ctx context.Context, first, second string) bool {
	ctx, cancel := context.WithTimeout(ctx, 400*time.Millisecond)
	defer cancel()
	for {
		replies, found := map[string]string{}, false
		for raw := range backwards(j.State.Transcript.Path) {
			for _, call := range []string{first, second} {
				if !bytes.Contains(raw, []byte(`"`+call+`"`)) {
					continue
				}
				if line, ok := parseUsage(raw); ok {
					replies[call] = line.Message.ID
				}
			}
			if found = true; len(replies) == 2 {
				return replies[first] != "" && replies[first] == replies[second]
			}
		}
		if !found {
			return false
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(25 * time.Millisecond):
		}
	}
}
