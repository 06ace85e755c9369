// Package nested writes the reply that Claude Code's hooks brought in and other
// clients have taken over, which nests its fields in hookSpecificOutput.
package nested

import (
	"bytes"
	"encoding/json"

	"github.com/git-know/git-know/internal/agent"
)

// Encode returns a reply as context for the model, or as the reason for refusing a call.
func Encode(e agent.Event, reply agent.Reply) []byte {
	type output struct {
		Event    string `json:"hookEventName"`
		Context  string `json:"additionalContext,omitempty"`
		Decision string `json:"permissionDecision,omitempty"`
		Reason   string `json:"permissionDecisionReason,omitempty"`
	}
	out := output{Event: e.Name, Context: reply.Text}
	if reply.Refuse {
		out = output{Event: e.Name, Decision: "deny", Reason: reply.Text}
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]output{"hookSpecificOutput": out}) // strings always encode
	return encoded.Bytes()
}
