// Package hooks connects git know to Claude Code: an agent's events in, context
// out. It also installs and uninstalls the hooks, and writes the rule files.
package hooks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/ways"
	"github.com/git-know/git-know/internal/worker"
)

const (
	// A handler that has run out of time gets this much more to hand over what it has.
	grace         = 150 * time.Millisecond
	inputDeadline = 5 * time.Second
)

// Run handles the one event on stdin. It cannot fail: whatever goes wrong goes
// to the repository's log. It may leave work running, so the process should
// exit when it returns.
func Run(stdin io.Reader, stdout io.Writer) {
	ctx, began := context.Background(), time.Now()
	if value := os.Getenv("KNOW_DISABLE"); value != "" && value != "0" {
		return
	}
	event, readErr := guard(ctx, inputDeadline, func(context.Context) (payload, error) { return readPayload(stdin) })
	handler, known := handlerFor(event.Name)
	if readErr == nil && !known {
		return
	}
	repo, _ := guard(ctx, inputDeadline, func(ctx context.Context) (*gitstore.Repo, error) { return findRepo(ctx, event.Cwd), nil })
	if repo == nil {
		return
	}
	if readErr != nil {
		faillog.Write(repo, "hook", readErr)
		return
	}
	c := newCall(repo, event)
	d, err := guard(ctx, handler.deadline, func(ctx context.Context) (*deliver.Delivery, error) { return handler.handle(ctx, c) })
	text := ""
	if d != nil {
		var macroErr error
		if text, macroErr = guard(ctx, ways.ScriptTimeout, d.Finish); text != "" {
			err = errors.Join(err, respond(stdout, event.Name, text, d.Refuses()))
		}
		err = errors.Join(err, macroErr)
	}
	if c.wantsWorker.Load() || errors.Is(err, context.DeadlineExceeded) {
		err = errors.Join(err, worker.Wake(repo))
	}
	run := deliver.Run{Event: event.Name, Time: began, Took: time.Since(began)}
	faillog.Write(repo, event.Name, errors.Join(err, deliver.Note(repo, deliver.Injection{Run: run, Agent: c.agent.String(), Text: text})))
}

// guard runs work with a deadline that holds even if work ignores it, and turns a panic into an error.
func guard[T any](ctx context.Context, limit time.Duration, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var out outcome
		defer func() {
			if cause := recover(); cause != nil {
				out.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
			done <- out
		}()
		out.value, out.err = work(ctx)
	}()
	select {
	case out := <-done:
		return out.value, out.err
	case <-time.After(limit + grace):
		var nothing T
		return nothing, fmt.Errorf("gave up after %s: %w", limit, context.DeadlineExceeded)
	}
}

// findRepo returns the repository that an event belongs to, or nil if that one
// is not set up. The agent's directory says which work tree, but an agent that
// has wandered out of the project still works for it.
func findRepo(ctx context.Context, cwd string) *gitstore.Repo {
	enabled := func(dir string) *gitstore.Repo {
		if repo, err := gitstore.Find(ctx, dir); err == nil && repo.Enabled() {
			return repo
		}
		return nil
	}
	here := enabled(cwd) // "" is the process's own directory
	if dir := os.Getenv("CLAUDE_PROJECT_DIR"); dir != "" && dir != cwd {
		if project := enabled(dir); project != nil && (here == nil || here.StateDir() != project.StateDir()) {
			return project
		}
	}
	return here
}

// respond prints context for the model, or the reason for turning a call back.
// It prints JSON, unless the escapes would take that over the limit.
func respond(stdout io.Writer, event, text string, refuse bool) error {
	type output struct {
		Event    string `json:"hookEventName"`
		Context  string `json:"additionalContext,omitempty"`
		Decision string `json:"permissionDecision,omitempty"`
		Reason   string `json:"permissionDecisionReason,omitempty"`
	}
	out := output{Event: event, Context: text}
	if refuse {
		out = output{Event: event, Decision: "deny", Reason: text}
	}
	var reply bytes.Buffer
	encoder := json.NewEncoder(&reply)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(map[string]output{"hookSpecificOutput": out}); err != nil || deliver.Length(reply.String()) >= deliver.Limit {
		_, err = io.WriteString(stdout, text)
		return err
	}
	_, err := reply.WriteTo(stdout)
	return err
}
