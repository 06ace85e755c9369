package claude

import (
	"bytes"

	"github.com/git-know/git-know/internal/agent"
)

// Most of a transcript is the content of files, of which nothing is kept. Dropping it
// from a line is ten times as quick as having the parser pass over it.

// isBulk reports whether a line has only results of which no more is wanted than that they came.
func (r *reader) isBulk(raw []byte) bool {
	ids := bytes.Split(raw, []byte(`"tool_use_id":"`))[1:]
	for _, rest := range ids {
		id, _, _ := bytes.Cut(rest, []byte(`"`))
		use, _ := r.lastBlock(func(b block) bool { return b.Type == "tool_use" && b.ID == string(id) })
		if tool := toolOf(use.Name); tool != agent.Read && tool != agent.Edit && tool != agent.Write && use.Name != "Grep" {
			return false
		}
	}
	return len(ids) > 0 && !bytes.Contains(raw, []byte(`"is_error":true`))
}

// withoutBulk empties a line's long strings, but for a block of text, which may be the user's.
func withoutBulk(raw []byte) (short []byte) {
	const long = 1024 // bytes; no path or id has more
	for {
		start := bytes.IndexByte(raw, '"') + 1
		length := lengthOfString(raw[start:])
		if start == 0 || length < 0 {
			return append(short, raw...)
		}
		short = append(short, raw[:start]...)
		if length <= long || bytes.HasSuffix(short, []byte(`"text":"`)) {
			short = append(short, raw[start:start+length]...)
		}
		short, raw = append(short, '"'), raw[start+length+1:]
	}
}

// lengthOfString returns where the closing quote is, or -1.
func lengthOfString(rest []byte) int {
	for at := 0; ; at++ {
		next := bytes.IndexByte(rest[at:], '"')
		if next < 0 {
			return -1
		}
		at += next
		if backslashes := at - len(bytes.TrimRight(rest[:at], `\`)); backslashes%2 == 0 {
			return at
		}
	}
}
