package session

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/turn"
)

// A Step is a step of a turn on its way to a record, from a hook or from the transcript.
type Step struct {
	turn.Step
	// Request is a digest of the user's words, for the step that only begins a turn.
	Request string `json:"request,omitempty"`
	Branch  string `json:"branch,omitempty"` // "" if it is that of the step before
	Tree    string `json:"tree,omitempty"`

	Line string `json:"-"` // the id of its entry in the transcript
}

// Limits on what is kept, in characters.
const (
	maxReply   = 16000
	maxCommand = 600
)

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}

// Digest is the same for a hook's account of a step and for the transcript's.
func (s Step) Digest() string {
	opening := func(text string) string { return plain.Clip(strings.Join(strings.Fields(text), " "), 120) }
	subject := s.Read
	if s.Edit != nil {
		subject = s.Edit.Path + s.Edit.Lines
	} else if s.Ran != nil {
		subject = s.Ran.Line
	}
	return digest(fmt.Sprintf("%q", []any{s.Request, opening(s.Said), opening(s.Report), s.Summary != "", s.Edit != nil, subject}))
}

// Requested returns the step that begins the turn of a request.
func Requested(words string, when time.Time) Step {
	return Step{Step: turn.Step{Time: when}, Request: digest(words[:min(len(words), 2000)])}
}

// Replied returns the step of something that the agent said.
func Replied(words string, when time.Time) Step {
	return Step{Step: turn.Step{Time: when, Said: keep(strings.TrimSpace(words), maxReply)}}
}

// Reported returns the step of a subagent's report.
func Reported(report string, when time.Time) Step {
	return Step{Step: turn.Step{Time: when, Report: keep(strings.TrimSpace(report), maxReply)}}
}

// Summarised returns the step of a compaction.
func Summarised(summary string, when time.Time) Step {
	summary, _ = SplitSummary(summary) // what the block says has records of its own
	return Step{Step: turn.Step{Time: when, Summary: keep(strings.TrimSpace(summary), maxMessage)}}
}

// IsEmpty reports whether a step has nothing to keep.
func (s Step) IsEmpty() bool { return s.Request == "" && s.Step == turn.Step{Time: s.Time, Sub: s.Sub} }

// StepsOf returns the steps of a finished call. Events are what [Called] made of it.
func StepsOf(repo *gitstore.Repo, call agent.Call, events []Event) (steps []Step) {
	add := func(s turn.Step) {
		s.Time = call.Time
		steps = append(steps, Step{Step: s})
	}
	switch {
	case call.Tool == agent.Shell:
		add(turn.Step{Ran: runOf(call, events[0].Ran)})
		for _, file := range FilesOf(repo, call) { // which the client says that the command read
			add(turn.Step{Read: file})
		}
	case call.Outcome == agent.Failed:
	case call.Tool == agent.Delegate:
		add(Reported(call.Output, call.Time).Step)
	case call.Tool == agent.Read:
		for _, file := range FilesOf(repo, call) {
			add(turn.Step{Read: file})
		}
	case call.Changes():
		for i, path := range PathsOf(repo, call) {
			if file, inside := repo.Rel(path); inside {
				change := call.ChangeTo(i)
				add(turn.Step{Edit: turn.NewEdit(file, change.Removed, change.Added)})
			}
		}
	}
	return steps
}

func runOf(call agent.Call, command *Command) *turn.Run {
	run := &turn.Run{Line: keep(worthKeeping(call.Command), maxCommand)}
	switch {
	case command.Failed || command.Broke != nil:
		run.Outcome = turn.Failed
	case call.Outcome == agent.Succeeded:
		run.Outcome = turn.Passed
	}
	if !isOurs(call.Command) { // whose output repeats records, which may yet be forgotten
		run.Errors = errorLines(call.Command, call.Output, run.Outcome == turn.Failed)
	}
	if strings.Contains(call.Command, "git") {
		run.Commit = CommitIn(call)
	}
	return run
}

var (
	ourCommand    = plain.Pattern(`(?s)(\bgit[ -]know +(?:decide|reject|learn|amend|update|snapshot|handoff|search|query)) .*`)
	writesFile    = plain.Pattern(`\b(?:cat|tee)\b[^\n]*(?:>|\btee )`)
	commitSummary = plain.Pattern(`(?m)^\[[^\]\n]* ([0-9a-f]{7,64})\] `)
)

func isOurs(line string) bool {
	return strings.Contains(line, "git know") || strings.Contains(line, "git-know")
}

// worthKeeping cuts a command short before a file's content, or a text that has a record of its own.
func worthKeeping(line string) string {
	if isOurs(line) {
		line = ourCommand().ReplaceAllString(line, "$1 …")
	}
	start := strings.Index(line, "<<")
	if start < 0 {
		return line
	}
	rest, _, hasBody := strings.Cut(line[start:], "\n")
	if opening := line[:start] + rest; hasBody && writesFile().MatchString(opening) {
		return opening + " …"
	}
	return line
}

// Commits reports whether a command line that succeeded must have made a commit.
func Commits(line string) bool {
	return strings.Contains(line, "commit") && slices.ContainsFunc(simpleCommands(line), func(c simpleCommand) bool {
		isCommit := len(c.words) > 1 && c.words[0] == "git" && c.words[1] == "commit"
		return isCommit && c.setsExit && !slices.Contains(c.words, "--dry-run")
	})
}

// CommitIn returns the commit that a command made, if the client or git's output says.
func CommitIn(call agent.Call) string {
	if call.Commit != "" || !strings.Contains(call.Output, "] ") {
		return call.Commit
	}
	if !strings.Contains(call.Command, "commit") && !strings.Contains(call.Command, "cherry-pick") && !strings.Contains(call.Command, "revert") {
		return ""
	}
	found := commitSummary().FindAllStringSubmatch(call.Output, -1)
	if found == nil {
		return ""
	}
	return found[len(found)-1][1]
}
