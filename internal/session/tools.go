package session

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
)

// Tools is the hook matcher for the tools that [Call.Events] understands.
const Tools = "Edit|Write|MultiEdit|NotebookEdit|Bash|TodoWrite|TaskCreate|TaskUpdate|AskUserQuestion|ExitPlanMode"

// A Call is a finished tool call, from a hook or from the transcript.
type Call struct {
	ID       string
	Tool     string
	Input    json.RawMessage
	Response json.RawMessage
	Error    string // set if it failed
	Dir      string
	Time     time.Time
	Took     time.Duration
}

// toolFields are the fields that matter in the input or the response of any tool.
type toolFields struct {
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`

	Command        string
	Background     bool `json:"run_in_background"`
	Stdout, Stderr string
	Interrupted    bool
	BackgroundID   string `json:"backgroundTaskId"`

	Todos   []struct{ Content, Status string }
	Subject string
	Status  string
	TaskID  json.RawMessage `json:"taskId"`
	Task    struct{ ID json.RawMessage }

	Questions []struct {
		Question string
		Options  []struct{ Label, Description string }
	}
	Answers map[string]string

	Plan     string
	PlanPath string `json:"filePath"`
}

func decodeFields(data json.RawMessage) (fields toolFields) {
	_ = json.Unmarshal(data, &fields) // a field of another shape is left empty, and the rest still count
	return fields
}

// Events returns what a call adds to an agent's activity.
func (c Call) Events(ctx context.Context, repo *gitstore.Repo) []Event {
	in, e := decodeFields(c.Input), Event{Time: c.Time, Took: c.Took, call: keep(c.ID, maxLine)}
	if c.Error != "" && c.Tool != "Bash" {
		return nil
	}
	switch c.Tool {
	case "Edit", "MultiEdit", "NotebookEdit", "Write":
		path := cmp.Or(in.FilePath, in.NotebookPath)
		if !filepath.IsAbs(path) {
			path = filepath.Join(c.Dir, path)
		}
		rel, inside := repo.Rel(path)
		if !inside || cmp.Or(in.FilePath, in.NotebookPath) == "" {
			return nil
		}
		if e.Edit = (&Edit{rel, Edited}); c.Tool == "Write" {
			e.Edit.How = Written
		}
	case "Bash":
		e.Ran = c.command(ctx, repo, in)
	case "TodoWrite":
		todos := []Todo{}
		for _, todo := range in.Todos {
			todos = append(todos, Todo{Text: keep(todo.Content, maxLine), Status: keep(todo.Status, 20)})
		}
		e.Todos = &todos
	case "TaskCreate":
		e.Todo = &Todo{ID: cmp.Or(taskID(decodeFields(c.Response).Task.ID), keep(in.Subject, maxLine)), Text: keep(in.Subject, maxLine), Status: "pending"}
	case "TaskUpdate":
		e.Todo = &Todo{ID: taskID(in.TaskID), Text: keep(in.Subject, maxLine), Status: keep(in.Status, 20)}
	case "AskUserQuestion":
		return answers(e, in, decodeFields(c.Response))
	case "ExitPlanMode":
		out := decodeFields(c.Response)
		plan := strings.TrimSpace(cmp.Or(out.Plan, in.Plan))
		if plan == "" {
			return nil
		}
		e.Said = &Said{Text: keep(plan, maxMessage), How: Approval, About: keep(repo.Portable(out.PlanPath), maxLine)}
	default:
		return nil
	}
	return []Event{e}
}

// taskID accepts a string or a number.
func taskID(raw json.RawMessage) string { return keep(strings.Trim(string(raw), `"`), maxLine) }

func answers(e Event, in, out toolFields) []Event {
	var events []Event
	for _, q := range in.Questions {
		answer := strings.TrimSpace(cmp.Or(out.Answers[q.Question], in.Answers[q.Question]))
		if answer == "" {
			continue
		}
		e.Said = &Said{Text: keep(answer, maxMessage), How: Answer, About: keep(q.Question, maxLine)}
		for _, option := range q.Options {
			if option.Label == answer {
				e.Said.Option = keep(option.Description, maxLine)
			}
		}
		events = append(events, e)
		e.Time = e.Time.Add(time.Microsecond)
	}
	return events
}

var pullURL = plain.Pattern(`/(?:pull|merge_requests)/(\d{1,9})\b`)

func (c Call) command(ctx context.Context, repo *gitstore.Repo, in toolFields) *Command {
	out := decodeFields(c.Response)
	output := c.Error + out.Stdout + "\n" + out.Stderr
	command := &Command{Line: keep(in.Command, maxLine), Failed: c.Error != "", Background: in.Background || out.BackgroundID != ""}
	if command.Failed {
		// The start of a private key must be in view for the rest to be recognised.
		text := []rune(strings.TrimSpace(keep(output, maxMessage)))
		command.Output = string(text[max(0, len(text)-maxLine):])
	}
	if !command.Background && !out.Interrupted {
		command.Passed, command.Broke = judge(in.Command, output, command.Failed, func(cd string) string { return c.dirAfter(repo, cd) })
	}
	if strings.Contains(in.Command, "gh pr create") || strings.Contains(in.Command, "glab mr create") {
		if at, err := repo.Position(ctx); err == nil {
			if match := pullURL().FindStringSubmatch(output); match != nil {
				command.Opened = &Pull{match[1], at.Branch}
			}
		}
	}
	return command
}

// dirAfter returns the directory in which a command ran after `cd to`, with "" for the top.
func (c Call) dirAfter(repo *gitstore.Repo, to string) string {
	dir := c.Dir
	if filepath.IsAbs(to) {
		dir = to
	} else if to = filepath.Clean(to); filepath.IsLocal(to) && !strings.HasSuffix(dir, string(filepath.Separator)+to) {
		dir = filepath.Join(dir, to) // the client reports the directory after the command, if the cd outlasted it
	}
	if rel, _ := repo.Rel(dir); rel != "." {
		return rel
	}
	return ""
}

// describe names a call in a few words, for a quote of the user's rejection of it.
func describe(repo *gitstore.Repo, tool string, input json.RawMessage) string {
	in := decodeFields(input)
	switch path := cmp.Or(in.FilePath, in.NotebookPath); {
	case in.Command != "":
		return "`" + plain.Line(keep(repo.Portable(in.Command), 70)) + "`"
	case path != "":
		return keep(tool+" "+repo.Portable(path), 100)
	case tool == "ExitPlanMode":
		return "the plan"
	case tool == "AskUserQuestion":
		return "a question"
	}
	return keep(tool, 60)
}
