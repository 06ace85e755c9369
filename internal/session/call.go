package session

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/plain"
)

// Called returns what a finished call adds to an agent's activity.
func Called(ctx context.Context, repo *gitstore.Repo, call agent.Call) (events []Event) {
	if call.Outcome == agent.Failed && call.Tool != agent.Shell {
		return nil
	}
	add := func(e Event) {
		e.Time = call.Time.Add(time.Duration(len(events)) * time.Microsecond) // so that they keep their order
		e.Took = call.Took
		e.call = keep(call.ID, maxLine)
		events = append(events, e)
	}
	switch call.Tool {
	case agent.Edit, agent.Write:
		how := Edited
		if call.Tool == agent.Write {
			how = Written
		}
		for _, file := range FilesOf(repo, call) {
			add(Event{Edit: &Edit{file, how}})
		}
	case agent.Shell:
		add(Event{Ran: commandOf(ctx, repo, call)})
	case agent.SetTodos:
		add(Event{Todos: new(keepTodos(call.Todos))})
	case agent.ChangeTodo:
		for _, todo := range keepTodos(call.Todos) {
			add(Event{Todo: &todo})
		}
	case agent.Ask:
		for _, a := range call.Answers {
			add(Event{Said: &Said{Text: keep(a.Text, maxMessage), How: Answer, About: keep(a.Question, maxLine), Option: keep(a.Option, maxLine)}})
		}
	case agent.Propose:
		if call.Plan != "" {
			file := repo.Portable(strings.Join(call.Paths, ", "))
			add(Event{Said: &Said{Text: keep(call.Plan, maxMessage), How: Approval, About: keep(file, maxLine)}})
		}
	}
	return events
}

// PathsOf returns the absolute paths that a call names.
func PathsOf(repo *gitstore.Repo, call agent.Call) (paths []string) {
	for _, path := range call.Paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dirOf(repo, call), path)
		}
		paths = append(paths, path)
	}
	return paths
}

// FilesOf returns those of them that are in the work tree, from its top.
func FilesOf(repo *gitstore.Repo, call agent.Call) (files []string) {
	for _, path := range PathsOf(repo, call) {
		if file, inside := repo.Rel(path); inside {
			files = append(files, file)
		}
	}
	return files
}

func dirOf(repo *gitstore.Repo, call agent.Call) string {
	if call.Dir == "" {
		return repo.Root()
	}
	return call.Dir
}

func keepTodos(todos []Todo) []Todo {
	kept := []Todo{}
	for _, todo := range todos {
		kept = append(kept, Todo{ID: keep(todo.ID, maxLine), Text: keep(todo.Text, maxLine), Status: keep(todo.Status, 20)})
	}
	return kept
}

func commandOf(ctx context.Context, repo *gitstore.Repo, call agent.Call) *Command {
	command := &Command{Line: keep(call.Command, maxLine), Failed: call.Outcome == agent.Failed, Background: call.Background}
	if command.Failed {
		// The start of a private key must be in view for the rest to be recognised.
		output := []rune(strings.TrimSpace(keep(call.Output, maxMessage)))
		command.Output = string(output[max(0, len(output)-maxLine):])
	}
	if call.Outcome != agent.Unknown {
		dir := func(cd string) string { return dirAfter(repo, dirOf(repo, call), cd) }
		command.Passed, command.Broke = judge(call.Command, call.Output, command.Failed, dir)
	}
	command.Opened = pullOpenedBy(ctx, repo, call)
	return command
}

var pullURL = plain.Pattern(`/(?:pull|merge_requests)/(\d{1,9})\b`)

func pullOpenedBy(ctx context.Context, repo *gitstore.Repo, call agent.Call) *Pull {
	if !strings.Contains(call.Command, "gh pr create") && !strings.Contains(call.Command, "glab mr create") {
		return nil
	}
	match := pullURL().FindStringSubmatch(call.Output)
	at, err := repo.Position(ctx)
	if match == nil || err != nil {
		return nil
	}
	return &Pull{Number: match[1], Branch: at.Branch}
}

// dirAfter returns the directory in which a command ran after `cd to`, with "" for the top.
func dirAfter(repo *gitstore.Repo, dir, to string) string {
	to = filepath.Clean(to)
	// The client reports the directory after the command, if the cd outlasted it.
	alreadyThere := strings.HasSuffix(dir, string(filepath.Separator)+to)
	if filepath.IsAbs(to) {
		dir = to
	} else if filepath.IsLocal(to) && !alreadyThere {
		dir = filepath.Join(dir, to)
	}
	if rel, _ := repo.Rel(dir); rel != "." {
		return rel
	}
	return ""
}

// describe names a call in a few words, for a quote of the user's rejection of it.
func describe(repo *gitstore.Repo, call agent.Call) string {
	switch {
	case call.Command != "":
		return "`" + plain.Line(keep(repo.Portable(call.Command), 70)) + "`"
	case len(call.Paths) > 0:
		return keep(call.Name+" "+repo.Portable(call.Paths[0]), 100)
	case call.Tool == agent.Propose:
		return "the plan"
	case call.Tool == agent.Ask:
		return "a question"
	}
	return keep(call.Name, 60)
}
