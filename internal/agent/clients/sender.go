package clients

import (
	"bytes"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// Sender returns the client that has run a hook which was installed for the named one, since others
// run Claude Code's hooks too. It is not found if it has no line in the table.
func Sender(named agent.Client, in agent.Input) (sender agent.Client, found bool) {
	if named.Name != Default().Name {
		return named, true
	}
	for _, client := range table() {
		if client.Borrows != nil && client.Borrows(in) {
			return client, true
		}
	}
	return named, !isFromCursor(in.Payload)
}

// isFromCursor goes by the payload, because Claude Code in Cursor's terminal has Cursor's variables too.
func isFromCursor(payload []byte) bool {
	type fields struct {
		Version string `json:"cursor_version"`
	}
	return bytes.Contains(payload, []byte(`"cursor_version"`)) && jsonl.Fields[fields](payload).Version != ""
}
