package ways

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-know/git-know/internal/agent"
)

// A Trial is an event to try in a new session: a prompt, or else a call.
type Trial struct {
	Prompt string
	Call   Call
	Scope  Scope
	After  []string // ways to take as having fired
}

// Already is the miss of a way that the agent has been given.
const Already Miss = "already given"

// Try returns what would fire, best first, and then the near misses. The result
// holds even if there is an error, which says why vectors were not used.
func (c *Catalog) Try(ctx context.Context, t Trial) ([]Match, error) {
	prompt := c.read(t.Prompt)
	err := c.weighVectors(ctx, prompt, true)
	return c.try(t, prompt), err
}

func (c *Catalog) try(t Trial, prompt *Reading) (matches []Match) {
	given := map[string]string{}
	for _, id := range t.After {
		given[id] = "it has fired"
	}
	for _, m := range c.ForState(Reader{Scope: t.Scope}, 0, false) {
		if m.Lane == SessionStart {
			given[m.ID] = "it fires when the session starts"
		}
	}
	reader := Reader{t.Scope, func(id string) bool { return given[id] != "" }}
	if t.Prompt == "" {
		t.Call.Event = agent.PreToolUse
		if t.Call.Command != "" {
			t.Call.Tool = cmp.Or(t.Call.Tool, agent.ShellName)
		} else {
			t.Call.Tool = cmp.Or(t.Call.Tool, agent.EditName)
		}
		matches = c.withoutChecks(c.ForCall(reader, t.Call))
	} else {
		matches = c.ForPrompt(reader, prompt)
	}
	hasStrategy := false
	for i := range matches {
		switch m := &matches[i]; {
		case m.Missed != "":
		case given[m.ID] != "" && !m.Gates():
			m.Missed, m.Reason = Already, m.Reason+"; "+given[m.ID]
		case m.Stages > 0 && hasStrategy:
			m.Missed = Miss(Busy)
			m.Reason += "; the prompt starts another strategy"
		case m.Stages > 0:
			hasStrategy = true
		}
	}
	return BestFirst(matches)
}

// withoutChecks puts each check's way in its place, since the first time they come together.
func (c *Catalog) withoutChecks(matches []Match) (kept []Match) {
	for _, m := range matches {
		at := slices.IndexFunc(kept, func(other Match) bool { return other.ID == m.ID })
		switch way := c.Way(m.ID); {
		case !m.IsCheck:
			kept = append(kept, m)
		case !m.Reminds(0, 0, false):
		case at >= 0:
			kept[at].Reason += "; with its check"
		default:
			if m.Reason = "its check: " + m.Reason; way != nil {
				m.Way, m.Lane = way, ByCheck
			}
			kept = append(kept, m)
		}
	}
	return kept
}
