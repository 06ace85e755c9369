package session

import (
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
)

// An Event is one line of a spool. One of the fields from Said to Judged is set.
type Event struct {
	Time time.Time     `json:"time"`
	Took time.Duration `json:"took,omitempty"` // how long the tool ran; 0 if the client did not say
	Past bool          `json:"past,omitempty"` // read from the transcript, not heard from a hook

	Said       *Said      `json:"said,omitempty"`
	Assignment string     `json:"assignment,omitempty"`
	Edit       *Edit      `json:"edit,omitempty"`
	Seen       *File      `json:"seen,omitempty"`
	Ran        *Command   `json:"ran,omitempty"`
	Todos      *[]Todo    `json:"todos,omitempty"` // the whole list
	Todo       *Todo      `json:"todo,omitempty"`  // one item, new or changed
	Judged     *Judgement `json:"judged,omitempty"`

	call string // the client's id of the tool call
}

// How says in what way the user said something.
type How string

// The ways.
const (
	Prompt   How = "prompt"
	Feedback How = "feedback" // typed on rejecting a tool call
	Answer   How = "answer"   // to the question tool
	Approval How = "approval" // of a plan; the text is the agent's
)

// Said is one message of the user's.
type Said struct {
	Text   string `json:"text,omitempty"`
	How    How    `json:"how"`
	About  string `json:"about,omitempty"`  // the question, the rejected call, or the plan's file
	Option string `json:"option,omitempty"` // what the chosen option was
	Parent string `json:"parent,omitempty"` // the transcript line before it; a rewind reuses one
	Branch string `json:"branch,omitempty"` // if it is known; a record has it in its own field
	// Machine withdraws a prompt that passed for the user's until the transcript told otherwise.
	Machine bool `json:"machine,omitempty"`

	ID        gitstore.ID `json:"-"` // of its record, if it is Stored
	Time      time.Time   `json:"-"`
	Stored    bool        `json:"-"` // a record holds it
	Forgotten bool        `json:"-"`
	Verdict   Verdict     `json:"-"` // set by a fold
}

// An Edit is a change to a file.
type Edit struct {
	Path string `json:"path"`
	How  string `json:"how"`
}

// How a file was touched.
const (
	Written    = "write"
	Edited     = "edit"
	ByShell    = "shell" // by a command or a formatter
	Deleted    = "deleted"
	BySubagent = "by a subagent"
	vanished   = "vanished" // a command made it and git never knew it, so it is no part of the work
)

// A Command is one use of the shell.
type Command struct {
	Line       string    `json:"line"`
	Time       time.Time `json:"time,omitzero"`
	Failed     bool      `json:"failed,omitempty"`
	Output     string    `json:"output,omitempty"` // the end of it, if it failed
	Background bool      `json:"background,omitempty"`

	Passed []Check  `json:"passed,omitempty"`
	Broke  *Failure `json:"broke,omitempty"`
	Opened *Pull    `json:"opened,omitempty"`
}

// A Pull is a pull request that the agent opened.
type Pull struct {
	Number string `json:"number"`
	Branch string `json:"branch"`
}

// A Todo is an item of the agent's own list.
type Todo = agent.Todo

// Limits on what is kept, in characters.
const (
	maxMessage    = 32000
	maxAssignment = 2000
	maxLine       = 300
)

// keep shortens a text for storing. It redacts first, because a secret that
// has been cut in two is no longer recognised.
func keep(text string, limit int) string {
	const longestSecret = 4000
	return plain.Clip(redact.Text(plain.Clip(text, limit+longestSecret)), limit)
}
