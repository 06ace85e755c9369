// Package hooks takes an agent's events in, and gives context out. Each kind of
// event has a file, whose handler locks the agent's journal, records what
// happened, chooses what to say and saves. [Run] then replies. The package also
// installs and uninstalls the hooks.
package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/ways"
	"github.com/git-know/git-know/internal/worker"
)

const (
	// A handler that has run out of time gets this much more to hand over what it has.
	grace         = 150 * time.Millisecond
	inputDeadline = 5 * time.Second
)

// Run is [RunFor] for Claude Code.
func Run(stdin io.Reader, stdout io.Writer) { RunFor(clients.Default().Name, "", stdin, stdout) }

// RunFor handles the one event on stdin, from the client of a name. The event's name is needed only
// where the client's input does not give it. It cannot fail: whatever goes wrong goes to the
// repository's log. It may leave work running, so the process should exit when it returns.
func RunFor(clientName, eventName string, stdin io.Reader, stdout io.Writer) {
	began := time.Now()
	if value := os.Getenv("KNOW_DISABLE"); value != "" && value != "0" {
		return
	}
	var event agent.Event
	client, readErr := clients.Lookup(clientName)
	if readErr == nil {
		client, event, readErr = readEvent(client, eventName, stdin)
	}
	handle, deadline := handlerFor(event.Kind)
	if handle == nil && readErr == nil {
		return
	}
	repo, _ := guard(inputDeadline, func(ctx context.Context) (*gitstore.Repo, error) { return findRepo(ctx, event), nil })
	if repo == nil {
		if readErr == nil {
			runInFolder(client, event, stdout, began)
		}
		return
	}
	if readErr != nil {
		faillog.Write(repo, "hook", readErr)
		return
	}

	if !isServed(client, repo) {
		return
	}

	h := newHook(client, event, repo)
	reply := h.run(handle, deadline)
	if reply != (agent.Reply{}) {
		_, err := stdout.Write(client.Encode(event, reply))
		h.check("replying", err)
	}
	h.finish(began, reply)
}

// finish wakes the worker, last so that it does not compete with the hook, and logs the run.
func (h *hook) finish(began time.Time, reply agent.Reply) {
	if h.wantsWorker.Load() || errors.Is(h.failures(), context.DeadlineExceeded) {
		h.check("waking the worker", worker.Wake(h.repo))
	}
	run := faillog.Run{Event: h.Name, Time: began, Took: time.Since(began)}
	h.check("noting the run", faillog.Note(h.repo, faillog.Injection{Run: run, Agent: h.who.String(), Text: reply.Text}))
	faillog.Write(h.repo, h.Name, h.failures())
}

// run calls a handler, and returns what it chose to say. That is nothing if it did not finish.
func (h *hook) run(handle handler, deadline time.Duration) agent.Reply {
	if h.mayOweBriefing() {
		return h.runAfterOwed(handle, deadline)
	}
	return h.runHandler(handle, deadline)
}

func (h *hook) runHandler(handle handler, deadline time.Duration) agent.Reply {
	_, err := guard(deadline, func(ctx context.Context) (any, error) {
		handle(ctx, h)
		return nil, nil
	})
	if err != nil {
		h.abandon(err)
		return agent.Reply{}
	}
	if h.guide == nil {
		return h.delivery.Reply()
	}
	reply, err := guard(ways.ScriptTimeout, func(ctx context.Context) (agent.Reply, error) {
		h.check("running the ways' macros", h.guide.RunMacros(ctx))
		h.check("logging the ways", h.guide.Log())
		return h.delivery.Reply(), nil
	})
	h.check("running the ways' macros", err)
	return reply
}

// guard runs work with a deadline that holds even if work ignores it, and turns a panic into an error.
func guard[T any](limit time.Duration, work func(context.Context) (T, error)) (T, error) {
	limit = background.Stretched(limit)
	ctx, cancel := context.WithTimeout(context.Background(), limit)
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
