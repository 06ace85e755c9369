package mcp

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// maxReply is the most bytes in a reply, which is about 5,000 tokens.
const maxReply = 20000

// A reply keeps the start of a command's output, and counts the lines of all of it.
type reply struct {
	start []byte
	lines int
}

func (r *reply) Write(p []byte) (int, error) {
	r.lines += bytes.Count(p, []byte("\n"))
	r.start = append(r.start, p[:min(len(p), maxReply+1-len(r.start))]...)
	return len(p), nil
}

// String cuts a long output between lines if it can, and says what is left out.
func (r *reply) String() string {
	const roomForNote = 100
	text := plain.Text(string(r.start))
	if len(r.start) <= maxReply && len(text) <= maxReply {
		return strings.TrimSpace(text)
	}
	text = strings.ToValidUTF8(text[:min(len(text), maxReply-roomForNote)], "")
	if end := strings.LastIndexByte(text, '\n'); end > len(text)/2 {
		text = text[:end+1]
	}
	left := max(1, r.lines-strings.Count(text, "\n"))
	return fmt.Sprintf("%s\n[%s left out; ask for less]", strings.TrimSpace(text), plain.Count(left, "line"))
}
