package index

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/turn"
)

// passagesOfTurn returns what an agent said and did, in order and each once.
func passagesOfTurn(d turn.Detail) (passages []Passage) {
	seen := map[Passage]bool{}
	last := lastReply(d.Steps)
	for i, step := range d.Steps {
		for _, p := range passagesOfStep(step) {
			if i == last {
				p.Voice = Concluded
			}
			if !seen[p] {
				seen[p] = true
				passages = append(passages, p)
			}
		}
	}
	return passages
}

// lastReply returns the place of the agent's last words, or -1.
func lastReply(steps []turn.Step) int {
	for i, step := range slices.Backward(steps) {
		if step.Said != "" {
			return i
		}
	}
	return -1
}

func passagesOfStep(s turn.Step) []Passage {
	switch {
	case s.Ran != nil:
		return passagesOfRun(*s.Ran)
	case s.Edit != nil:
		return []Passage{{Voice: Edited, Text: s.Edit.Path}}
	case s.Read != "":
		return []Passage{{Voice: Read, Text: s.Read}}
	case s.Report != "":
		return cut(s.Report, Passage{Voice: Reported})
	case s.Summary != "":
		return cut(s.Summary, Passage{Voice: Summary})
	}
	return cut(s.Said, Passage{Voice: AgentSaid})
}

var ownCommand = plain.Pattern(`\bgit[ -]know +(decide|reject|learn|amend|update|snapshot|handoff|search|query)\b`)

// passagesOfRun leaves out what an agent told or asked git know. A record is
// found as itself, and only until it is forgotten; a question is no answer.
func passagesOfRun(run turn.Run) []Passage {
	if strings.Contains(run.Line, "know ") {
		if own := ownCommand().FindStringIndex(run.Line); own != nil {
			return cut(run.Line[:own[0]], Passage{Voice: Command})
		}
	}
	whole := run.Line
	if run.Outcome == turn.Failed {
		whole += " → failed:"
	} else if len(run.Errors) > 0 {
		whole += " →"
	}
	whole += "\n" + strings.Join(run.Errors, "\n")
	if run.Commit != "" {
		whole += "→ commit " + run.Commit
	}
	return cut(strings.TrimSuffix(strings.TrimSpace(whole), ":"), Passage{Voice: Command})
}
