package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"strings"
)

// A line of a transcript, with the fields that matter here.
type line struct {
	Type             string
	UUID, ParentUUID string
	Timestamp        string
	Cwd, GitBranch   string

	IsSidechain, IsMeta, IsCompactSummary, IsAPIErrorMessage bool

	Origin       origin
	PromptSource string
	Message      struct {
		Model   string
		Content content
	}
	Attachment struct {
		Type, CommandMode string
		Prompt            content
		Origin            origin
	}

	ToolUseResult      json.RawMessage
	UserFeedback       string
	PermissionDecision struct{ Source string }
}

// syntheticModel stands for the client, in a reply that no model gave.
const syntheticModel = "<synthetic>"

type origin struct{ Kind string }

// human allows for older clients, which do not say.
func (o origin) human() bool { return o.Kind == "" || o.Kind == "human" }

type block struct {
	Type, Text string

	// Of a tool_use:
	ID, Name string
	Input    json.RawMessage

	// Of a tool_result:
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   content
}

// content is a list of blocks, or a string that stands for one block of text.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	_ = json.Unmarshal(data, (*[]block)(c)) // a block of an unknown shape must not cost the line
	return nil
}

func (c content) text() string {
	var parts []string
	for _, b := range c {
		if b.Type == "text" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// feedback returns what the user typed on rejecting a call.
func (l line) feedback(result block) string {
	if !result.IsError {
		return ""
	}
	text := result.Content.text()
	if strings.HasPrefix(text, "The user doesn't want to proceed") { // older clients have only this
		_, words, _ := strings.Cut(text, "the user said:\n")
		return cmp.Or(l.UserFeedback, words)
	}
	if l.PermissionDecision.Source == "user_reject" { // through an SDK host
		return cmp.Or(l.UserFeedback, text)
	}
	return l.UserFeedback
}

func mayHoldFeedback(raw []byte) bool {
	if !bytes.Contains(raw, []byte(`"is_error"`)) { // which spares most lines three searches
		return false
	}
	return bytes.Contains(raw, []byte("the user said:")) ||
		bytes.Contains(raw, []byte(`"userFeedback"`)) ||
		bytes.Contains(raw, []byte(`"user_reject"`))
}

// typesIn yields the value of each field called type, at any depth, without
// parsing. Quotes inside strings are escaped, so text cannot pass for a field.
func typesIn(raw []byte) iter.Seq[string] {
	const longest = 48
	return func(yield func(string) bool) {
		for {
			_, rest, found := bytes.Cut(raw, []byte(`"type":`))
			if !found {
				return
			}
			start := bytes.TrimLeft(rest[:min(len(rest), longest)], ` "`)
			value, _, _ := bytes.Cut(start, []byte(`"`))
			if !yield(string(value)) {
				return
			}
			raw = rest
		}
	}
}

// A lineKind is what a line seems to be, by cheap tests. Parsing every line would
// cost more than everything else that a snapshot does.
type lineKind int

const (
	otherLine lineKind = iota
	replyLine
	resultLine
	messageLine
)

func kindOf(raw []byte) lineKind {
	seen := map[string]bool{}
	for kind := range typesIn(raw) {
		if kind == "progress" || strings.HasPrefix(kind, "api-request") { // copies of other lines
			return otherLine
		}
		seen[kind] = true
	}
	switch {
	case seen["assistant"]:
		return replyLine
	case seen["tool_result"] && !mayHoldFeedback(raw):
		return resultLine
	case seen["user"], seen["queued_command"]:
		return messageLine
	}
	return otherLine
}
