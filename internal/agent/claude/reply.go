package claude

import (
	"unicode/utf16"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/nested"
)

const (
	// At this length the model is given a file's path instead of a hook's output.
	outputLimit = 10000
	// The JSON around the text takes no more than this.
	envelope = 130
)

func room(e agent.Event) agent.Room {
	r := agent.Room{Size: outputLimit - envelope, Cost: escapedLength}
	if e.Kind == agent.Start { // whose plain output reaches the model too
		r.FitsAlone = func(text string) bool { return length(text+"\n\n") < outputLimit }
	}
	return r
}

// length counts as the client does, in UTF-16 units.
func length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// escapedLength is the length of a text inside a JSON string.
func escapedLength(text string) int {
	n := length(text)
	for _, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\t':
			n++
		case r < ' ' || r == '\u2028' || r == '\u2029' || r == '\uFFFD':
			n += len(`u0000`)
		}
	}
	return n
}

// encode returns JSON, unless the escapes would take that over the limit.
func encode(e agent.Event, reply agent.Reply) []byte {
	if e.Kind == agent.MayCompact { // whose output is pasted into the summary's prompt as it is
		return []byte(reply.Text)
	}
	encoded := nested.Encode(e, reply)
	if length(string(encoded)) >= outputLimit {
		return []byte(reply.Text)
	}
	return encoded
}
