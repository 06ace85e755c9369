package agent

import (
	"strings"
	"time"
)

// A Kind is what an event is about.
type Kind string

// The kinds.
const (
	Start         Kind = "start" // of a session, or of its next window
	Prompt        Kind = "prompt"
	BeforeTool    Kind = "before a tool"
	AfterTool     Kind = "after a tool"
	Permit        Kind = "permit"           // the user is about to be asked for a command of ours that needs no asking
	BeforeRequest Kind = "before a request" // whose reply the model sees in that request only
	TurnEnd       Kind = "turn's end"
	SubagentStart Kind = "subagent's start"
	SubagentStop  Kind = "subagent's stop"
	MayCompact    Kind = "may compact" // no compaction need follow
	Summarised    Kind = "summarised"  // a compaction's summary has been written
	End           Kind = "end"
)

// A Source is what a Start follows.
type Source int

// The sources.
const (
	Fresh Source = iota
	Resumed
	Compacted
	Reopened // resumed, by a client that has not kept what it was told at earlier starts
)

// An Event is one call of a hook.
type Event struct {
	Kind Kind
	Name string // the client's own, for its reply and for the log

	Session string
	Sub     string // the subagent's id, or "" for the main agent
	SubType string

	Dir        string // where the agent is now
	Project    string // where it was started, if the client says
	Transcript string // of the session or, if OfSubagent knows that, of the subagent
	Window     int    // the size of the context in tokens, if the client says

	Source Source // of a Start
	// Text is the user's own words in a Prompt, and "" if a machine wrote it.
	// It is the summary if Summarised, and the last message at a TurnEnd or a SubagentStop.
	// A client that has the summary at the Start after a compaction gives it there instead.
	Text string
	// Certain says that the Text of a Summarised event is a summary whether or not a MayCompact came first.
	// Of a MayCompact, it says that a compaction follows.
	Certain bool
	// Call is that of a tool's event, or the one that proposed the plan which a Prompt approves.
	Call Call
	// Unannounced says that no Start follows this agent's compactions, so another hook must brief it.
	Unannounced bool
	// Sealed says that the next summary cannot be read, so that it is no use to ask the summariser ahead.
	Sealed bool
	// Mute says that the reply reaches the model only if it refuses a call.
	Mute bool

	Payload []byte // as the client sent it, for the user's scripts
}

// The common names of the events around a call, and of the tools that every
// client has. Ways are written with them, whichever client runs the agent.
const (
	PreToolUse         = "PreToolUse"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"

	ShellName = "Bash"
	EditName  = "Edit"
)

// A Tool is what a call does.
type Tool int

// The tools.
const (
	Other Tool = iota
	Read
	Edit
	Write // a whole file
	Shell
	SetTodos   // replaces the agent's list
	ChangeTodo // adds or changes one item
	Ask        // puts questions to the user
	Propose    // has the user approve a plan
	Delegate   // starts a subagent
)

// An Outcome is how a call ended.
type Outcome int

// The outcomes.
const (
	Unknown Outcome = iota // it has not run or not finished, or the client does not say
	Succeeded
	Failed
	Interrupted
)

// A Call is one use of a tool, from a hook or from a transcript. Its texts are not yet redacted.
type Call struct {
	ID   string
	Name string // the common name, if the tool has one
	Tool Tool

	Dir     string
	Time    time.Time     // when it ended
	Took    time.Duration // 0 if the client does not say
	Outcome Outcome

	Paths []string // absolute or from Dir: the files that it reads or changes, or the plan's
	// Removed and Added are the text that an edit takes out and puts in.
	Removed, Added string
	// Parts has that for each of Paths instead, if the call changes each in its own way.
	Parts []Change

	Command     string
	Description string
	Output      string // of a command, or a subagent's report
	Commit      string // that the command made, if the client says
	Background  bool

	Todos   []Todo
	Answers []Answer
	Plan    string

	Assignment Assignment
	Sub        string // the id of the subagent that reported
}

// Changes reports whether the call changes the files that it names.
func (c Call) Changes() bool { return c.Tool == Edit || c.Tool == Write }

// A Change is the text that an edit takes out of one file, and puts in.
type Change struct{ Removed, Added string }

// ChangeTo returns what the call does to the ith of its Paths.
func (c Call) ChangeTo(i int) Change {
	if i < len(c.Parts) {
		return c.Parts[i]
	}
	return Change{Removed: c.Removed, Added: c.Added}
}

// A Todo is an item of the agent's own list.
type Todo struct {
	ID     string `json:"id,omitempty"`
	Text   string `json:"text,omitempty"`
	Status string `json:"status,omitempty"` // pending, in_progress, completed or deleted
}

// Done reports whether the item is finished.
func (t Todo) Done() bool { return t.Status == "completed" }

// An Answer is the user's, to a question that a tool put.
type Answer struct {
	Question string
	Text     string
	Option   string // the description of the option that it chooses
}

// A Question is one that a tool puts to the user. Clients agree on the names of its fields.
type Question struct {
	ID, Question string
	Options      []struct{ Label, Description string }
}

// AddAnswer appends the answer that the user chose or typed, unless there is none.
func (q Question) AddAnswer(answers []Answer, text string) []Answer {
	answer := Answer{Question: q.Question, Text: strings.TrimSpace(text)}
	if answer.Text == "" {
		return answers
	}
	for _, option := range q.Options {
		if option.Label == answer.Text {
			answer.Option = option.Description
		}
	}
	return append(answers, answer)
}

// An Assignment is what a subagent is started with.
type Assignment struct {
	Prompt   string
	Type     string
	Teammate bool
}
