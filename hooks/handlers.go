package hooks

import (
	"context"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/ways"
)

// A handler deals with one kind of event. It notes each step that fails, and goes on with what it can still do.
type handler func(context.Context, *hook)

const (
	perCall = 2 * time.Second
	perTurn = 6 * time.Second
	// A client that is quitting waits for as little as 1.5 s.
	atExit = 1100 * time.Millisecond
)

// handlerFor returns nil for an event that is of no use.
func handlerFor(kind agent.Kind) (handle handler, deadline time.Duration) {
	switch kind {
	case agent.Start:
		return start, perTurn
	case agent.Prompt:
		return prompt, perCall
	case agent.BeforeTool:
		return beforeTool, perCall
	case agent.AfterTool:
		return afterTool, perCall + ways.ScriptTimeout
	case agent.BeforeRequest:
		return briefIfOwed, perTurn
	case agent.Permit:
		return permit, perCall
	case agent.TurnEnd:
		return turnEnd, perCall
	case agent.SubagentStart:
		return subagentStart, perCall
	case agent.SubagentStop:
		return subagentStop, perCall
	case agent.MayCompact:
		return mayCompact, perTurn
	case agent.Summarised:
		return summarised, perCall
	case agent.End:
		return end, atExit
	}
	return nil, 0
}
