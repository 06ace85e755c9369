package session

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"
)

// Usage is how full an agent's context is.
type Usage struct {
	Tokens int // sent with the latest request; 0 if that is not known
	Window int
}

// Percent is the part of the window that is used.
func (u Usage) Percent() float64 { return 100 * float64(u.Tokens) / float64(u.Window) }

const (
	smallWindow = 200_000
	largeWindow = 1_000_000
	// How far back a transcript is read for the agent's latest reply.
	maxLookBack = 8 << 20
)

// Usage reads the end of the agent's transcript.
func (j *Journal) Usage() Usage {
	tokens, model := 0, ""
	for raw := range backwards(j.State.Transcript.Path) {
		if line, ok := parseUsage(raw); ok && (!line.IsSidechain || j.Agent.Sub != "") {
			u := line.Message.Usage
			tokens, model = max(0, u.Input+u.CacheRead+u.CacheCreation+line.CompactMetadata.PostTokens), line.Message.Model
			break
		}
	}
	chosen, _ := strconv.Atoi(os.Getenv("CLAUDE_CONTEXT_WINDOW")) // 0 if it is not set
	return Usage{tokens, cmp.Or(max(chosen, 0), j.State.Window, windowOf(model, tokens))}
}

type usageLine struct {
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

// parseUsage accepts a reply of the model's, or the boundary of a compaction.
func parseUsage(raw []byte) (line usageLine, ok bool) {
	if !bytes.Contains(raw, []byte(`"usage"`)) && !bytes.Contains(raw, []byte(`"compact_boundary"`)) || json.Unmarshal(raw, &line) != nil {
		return line, false
	}
	return line, line.Type == "assistant" && line.Message.Model != "<synthetic>" || line.Subtype == "compact_boundary"
}

// windowOf guesses for an agent that has made no tool call yet: only those events say.
func windowOf(model string, tokens int) int {
	var version []int
	for part := range strings.SplitSeq(model, "-") {
		if n, err := strconv.Atoi(part); err == nil && n < 100 { // more is a date
			version = append(version, n)
		}
	}
	if version = append(version, 0, 0); 10*version[0]+version[1] >= 46 || strings.HasSuffix(model, "[1m]") || tokens > smallWindow {
		return largeWindow
	}
	return smallWindow
}

// backwards yields a file's lines, last first. A file that cannot be read has none.
func backwards(path string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return
		}
		file, err := os.Open(path)
		if err != nil {
			return
		}
		defer func() { _ = file.Close() }() // it was only read
		var rest []byte                     // the end of a line whose start is still to be read
		for end, size := info.Size(), int64(16<<10); end > 0 && info.Size()-end < maxLookBack; size *= 2 {
			start := max(0, end-size)
			chunk := make([]byte, end-start, int(end-start)+len(rest))
			if _, err := file.ReadAt(chunk, start); err != nil && err != io.EOF {
				return
			}
			rest, end = append(chunk, rest...), start
			for at := bytes.LastIndexByte(rest, '\n'); at >= 0; at = bytes.LastIndexByte(rest, '\n') {
				if !yield(rest[at+1:]) {
					return
				}
				rest = rest[:at]
			}
		}
		yield(rest)
	}
}
