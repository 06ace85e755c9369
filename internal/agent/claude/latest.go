package claude

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// The questions here are about the end of a transcript, and read it backwards.

const (
	smallWindow = 200_000
	largeWindow = 1_000_000
)

// A count is a line that says how full the context is: a reply of the model's,
// or the boundary of a compaction. It leaves out the content, which is slow to parse.
type count struct {
	Type, Subtype   string
	IsSidechain     bool
	CompactMetadata struct{ PostTokens int }
	Message         struct {
		ID, Model string
		Usage     struct {
			Input         int `json:"input_tokens"`
			CacheRead     int `json:"cache_read_input_tokens"`
			CacheCreation int `json:"cache_creation_input_tokens"`
		}
	}
}

func parseCount(raw []byte) (c count, ok bool) {
	likely := bytes.Contains(raw, []byte(`"usage"`)) || bytes.Contains(raw, []byte(`"compact_boundary"`))
	if !likely || jsonl.Unmarshal(raw, &c) != nil {
		return c, false
	}
	isReply := c.Type == "assistant" && c.Message.Model != syntheticModel
	return c, isReply || c.Subtype == "compact_boundary"
}

func (c count) tokens() int {
	u := c.Message.Usage
	return max(0, u.Input+u.CacheRead+u.CacheCreation+c.CompactMetadata.PostTokens)
}

func usage(path string, ofSubagent bool, window int) agent.Usage {
	var last count
	for raw := range jsonl.Backwards(path) {
		if c, ok := parseCount(raw); ok && (ofSubagent || !c.IsSidechain) {
			last = c
			break
		}
	}
	chosen, _ := strconv.Atoi(os.Getenv("CLAUDE_CONTEXT_WINDOW")) // 0 if it is not set
	return agent.Usage{Tokens: last.tokens(), Window: cmp.Or(max(chosen, 0), window, last.likelyWindow())}
}

// likelyWindow is for an agent that has made no tool call yet: only those events say.
func (c count) likelyWindow() int {
	const firstLarge = 46 // version 4.6
	var version []int
	for part := range strings.SplitSeq(c.Message.Model, "-") {
		if n, err := strconv.Atoi(part); err == nil && n < 100 { // more is a date
			version = append(version, n)
		}
	}
	version = append(version, 0, 0)
	if 10*version[0]+version[1] >= firstLarge || strings.HasSuffix(c.Message.Model, "[1m]") || c.tokens() > smallWindow {
		return largeWindow
	}
	return smallWindow
}

// sameReply waits a little, because the client writes the transcript late.
func sameReply(ctx context.Context, path, firstCall, secondCall string) bool {
	ctx, cancel := context.WithTimeout(ctx, 400*time.Millisecond)
	defer cancel()
	for {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return false
		}
		if second := replyWith(path, secondCall); second != "" {
			return second == replyWith(path, firstCall)
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// replyWith returns the id of the reply that made a call, or "".
func replyWith(path, call string) string {
	for raw := range jsonl.Backwards(path) {
		if !bytes.Contains(raw, []byte(`"`+call+`"`)) {
			continue
		}
		if c, ok := parseCount(raw); ok {
			return c.Message.ID
		}
	}
	return ""
}
