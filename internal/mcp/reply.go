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
	paged bool // the caller can ask to skip lines
	skip  int  // how many it asked to

	skipped int
	start   []byte // of what follows the skipped lines
	lines   int    // likewise
}

func (r *reply) Write(p []byte) (int, error) {
	rest := p
	for r.skipped < r.skip && len(rest) > 0 {
		var ended bool
		if _, rest, ended = bytes.Cut(rest, []byte("\n")); ended {
			r.skipped++
		}
	}
	r.lines += bytes.Count(rest, []byte("\n"))
	r.start = append(r.start, rest[:min(len(rest), maxReply+1-len(r.start))]...)
	return len(p), nil
}

// String cuts a long output between lines if it can, and says what is left out.
func (r *reply) String() string {
	const roomForNote = 100
	text := plain.Text(string(r.start))
	if len(r.start) <= maxReply && len(text) <= maxReply {
		return trimmed(text)
	}
	text = strings.ToValidUTF8(text[:min(len(text), maxReply-roomForNote)], "")
	if end := strings.LastIndexByte(text, '\n'); end > len(text)/2 {
		text = text[:end+1]
	}
	shown := strings.Count(text, "\n")
	advice := "ask for less"
	if r.paged {
		advice = fmt.Sprintf(`call again with "skip": %d`, r.skip+max(shown, 1))
	}
	return fmt.Sprintf("%s\n[%s left out; %s]", trimmed(text), plain.Count(max(1, r.lines-shown), "line"), advice)
}

// trimmed keeps the first line's indentation, which in a conversation tells what was said from who said it.
func trimmed(text string) string { return strings.TrimLeft(strings.TrimRight(text, " \t\n"), "\n") }
