package index

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
	"github.com/git-know/git-know/internal/text/markdown"
	"github.com/git-know/git-know/internal/turn"
)

// The postings name a passage by its place in its record, so the name of the
// index's file must change whenever records are cut differently.

// PassageSize is the most bytes of a passage of prose: a paragraph, or a few short ones.
const PassageSize = 480

// ShortRecord is the most passages of a record that is about one thing.
const ShortRecord = 4

// A Passage is a part of a record that is short enough to read in a list.
type Passage struct {
	Voice     Voice
	Text      string
	Continues bool   // it is the rest of the one before
	Quotes    string // in a daily log, the short id of the record that its line repeats

	context string // more words by which it is found, such as its article's title
}

// A Voice says what a passage is, and so who said it.
type Voice uint8

// The voices.
const (
	Stated    Voice = iota // a finding, or a part of the project's context
	Compiled               // from an article
	Logged                 // from a daily log, or a snapshot's note
	UserSaid               // from a message
	Pasted                 // the bulk of a long message, which is mostly a log or a plan
	Concluded              // by the agent, at the end of a turn
	AgentSaid              // on the way; also a plan that the user approved
	Reported               // by a subagent
	Summary                // of a compaction
	Command                // with its error lines
	Edited                 // a file's path
	Read                   // the same

	// Lines of a daily log that repeat another record.
	EchoOfMessage
	EchoOfTurn
	EchoOfFinding
)

// IsDeed reports whether a passage is of what an agent did, and not of what anyone said.
func (v Voice) IsDeed() bool { return v == Command || v == Edited || v == Read }

// IsReply reports whether the agent said a passage to the user.
func (v Voice) IsReply() bool { return v == AgentSaid || v == Concluded }

// PassagesOf cuts a record into what a search ranks and shows.
func PassagesOf(r gitstore.Record) []Passage {
	switch r.Kind {
	case gitstore.Activity, gitstore.Receipt, gitstore.Link:
		return nil
	case gitstore.Message:
		return passagesOfMessage(r)
	case gitstore.Turn:
		return passagesOfTurn(turn.Of(r))
	case gitstore.Article:
		return passagesOfArticle(r)
	case gitstore.LogEntry:
		return passagesOfEntry(r)
	case gitstore.Snapshot:
		return passagesOfSnapshot(r)
	}
	return []Passage{{Voice: Stated, Text: r.Text, context: r.Reason + "\n" + strings.Join(r.Files, "\n")}}
}

// cut returns the passages of a text, each otherwise like model.
func cut(whole string, model Passage) (passages []Passage) {
	for _, part := range text.Passages(whole, PassageSize) {
		model.Text = part
		passages = append(passages, model)
		model.Continues = true
	}
	return passages
}

// passagesOfSnapshot gives its note. Without one, its text only counts files.
func passagesOfSnapshot(r gitstore.Record) []Passage {
	var detail struct{ Noted bool }
	if json.Unmarshal(r.Detail, &detail) != nil || !detail.Noted {
		return nil
	}
	return cut(r.Text, Passage{Voice: Logged})
}

func passagesOfMessage(r gitstore.Record) []Passage {
	if r.Origin == gitstore.Agent {
		return cut(r.Text, Passage{Voice: AgentSaid})
	}
	var said struct{ How, About string }
	_ = json.Unmarshal(r.Detail, &said) // it is then a plain prompt
	if said.How == "answer" && said.About != "" {
		r.Text = "(asked: " + said.About + ") " + r.Text
	}
	passages := cut(r.Text, Passage{Voice: UserSaid})
	if len(passages) > ShortRecord {
		for i := 1; i < len(passages)-1; i++ { // people type before and after what they paste
			passages[i].Voice = Pasted
		}
	}
	return passages
}

// passagesOfArticle leaves out the sections that only point elsewhere.
func passagesOfArticle(r gitstore.Record) (passages []Passage) {
	summary, names, _ := strings.Cut(r.Reason, "\n")
	for _, s := range markdown.Sections(r.Text, 1, 2) {
		if !slices.Contains([]string{"related concepts", "sources", "sources consulted"}, strings.ToLower(s.Heading)) {
			passages = append(passages, cut(s.Text, Passage{Voice: Compiled, context: names + "\n" + s.Heading})...)
		}
	}
	if len(passages) > 0 && strings.Contains(r.Text, summary) {
		return passages
	}
	return append(passages, Passage{Voice: Compiled, Text: summary, context: names})
}

// EntryDetail is the detail of an entry in a daily log.
type EntryDetail struct {
	// Quotes are the records that lines of the entry repeat. Each such line
	// is an item that starts with the record's id, so that it can be withheld with it.
	Quotes []gitstore.ID `json:"quotes,omitempty"`
	Model  string        `json:"model,omitempty"` // that distilled it
}

var quoteMark = plain.Pattern(`^\[([A-Z]\w{5})\] `)

// passagesOfEntry keeps the lines of a session's entry apart, since each may repeat another record.
func passagesOfEntry(r gitstore.Record) (passages []Passage) {
	var detail EntryDetail
	_ = json.Unmarshal(r.Detail, &detail) // it then quotes nothing
	if r.Session == "" && len(detail.Quotes) == 0 {
		return cut(r.Text, Passage{Voice: Logged})
	}
	for line := range strings.Lines(r.Text) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "- ")
		var model Passage
		if mark := quoteMark().FindStringSubmatch(line); mark != nil {
			model.Quotes = mark[1]
			line = line[len(mark[0]):]
		}
		model.Voice = voiceOfLine(line, model.Quotes, detail)
		if isLabel := strings.HasSuffix(line, ":**"); !isLabel {
			passages = append(passages, cut(line, model)...)
		}
	}
	return passages
}

// voiceOfLine goes by a line's words where it can, since the first release put no ids on what it imported.
func voiceOfLine(line, quotes string, detail EntryDetail) Voice {
	isCaptured := detail.Model == ""
	isTodo := strings.HasPrefix(line, "[ ] ")
	switch {
	case quotes != "" && strings.Contains("DXL", quotes[:1]):
		return EchoOfFinding
	case isCaptured && strings.HasPrefix(line, "User: "):
		return EchoOfMessage
	case isCaptured && !isTodo, strings.HasPrefix(line, "**Files:** "):
		return EchoOfTurn
	}
	return Logged
}
