package session

import (
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
)

// Question is what the summariser is asked at a compaction. It reads the whole
// window anyway, so it can judge what lasts in any language, with no call of ours.
const Question = "git know asks: end the summary, inside its tags, with this block. " + instructions

// QuestionAhead is for a summariser that reads only the conversation. The agent reads it first.
const QuestionAhead = "git know asks, only for when you summarise the conversation for a compaction, and never for a reply to the user: " +
	"end that summary with this block. " + instructions

const instructions = `Every line but task may repeat; leave out what does not apply.

` + form + `
A kept message is quoted back after every later compaction, until you drop it.
keep each message, in any language, that states a rule, a preference, a correction, a requirement, a design choice or a fact that will still matter once the step in hand is done, even if the summary covers it; those under USER SAID in git know's last briefing too. Do not keep one that only asks for a step, reports a bug, asks a question or says to go ahead, even if that is not done yet. Copy the words exactly.
drop each message under USER SAID that is now done, answered or overruled.
decision is a choice between real alternatives, rejection an approach that failed or was ruled out, lesson something found out that the code does not show. Give only those that a stranger would need months from now and git know does not have yet, in one sentence each.`

const form = `<know>
task: what is being worked on now, in one line
keep: the first ten words of a user message that must still be followed or known
drop: the first ten words of one under USER SAID that no longer holds
decision: WHAT | WHY | path, path
rejection: WHAT | WHY | path
lesson: WHAT | | path
</know>
`

// A Block is the summariser's answer to [Question]. Nothing in it is trusted.
type Block struct {
	Body       string // as it was written
	Task       string
	Keep, Drop []string // the first words of messages
	Findings   []Finding
}

// A Finding is a decision, a rejection or a lesson that the summariser reports.
type Finding struct {
	Kind         gitstore.Kind
	Text, Reason string
	Paths        []string
}

// Limits on one block. What is past them is left out.
const (
	maxSelected = 100
	maxFindings = 30
	maxTask     = 300  // characters
	maxAnswer   = 2000 // characters of any line
)

// SplitSummary returns a summary without its blocks, and the last of those. That is nil if none answers the question.
func SplitSummary(summary string) (rest string, last *Block) {
	var kept strings.Builder
	for {
		before, after, found := strings.Cut(summary, "<know>")
		if !found {
			return kept.String() + summary, last
		}
		body, following, closed := strings.Cut(after, "</know>")
		if next := strings.Index(body, "<know>"); next >= 0 { // this one was only mentioned
			kept.WriteString(summary[:len(summary)-len(after)+next])
			summary = after[next:]
			continue
		}
		block := parseBlock(body)
		if block == nil && !closed {
			return kept.String() + summary, last
		}
		if block != nil {
			last = block
		}
		kept.WriteString(before)
		summary = following
	}
}

// parseBlock returns nil if a block has lines and none of them is an answer.
func parseBlock(body string) *Block {
	b := &Block{Body: strings.TrimSpace(body)}
	answered := b.Body == ""
	for line := range strings.Lines(body) {
		line = strings.TrimLeft(strings.TrimSpace(line), "-*• ")
		key, value, _ := strings.Cut(plain.Clip(line, maxAnswer), ":")
		repeatsForm := strings.Contains(form, "\n"+line+"\n")
		if !repeatsForm && b.add(strings.ToLower(strings.Trim(key, "* ")), plain.Line(strings.TrimLeft(value, "*"))) {
			answered = true
		}
	}
	if !answered {
		return nil
	}
	return b
}

// add reports whether the key is one that was asked for.
func (b *Block) add(key, value string) bool {
	switch kind := gitstore.Kind(key); {
	case !oneOf(key, "task keep drop decision rejection lesson"):
		return false
	case saysNothing(value):
	case key == "task":
		b.Task = keep(value, maxTask)
	case key == "keep" && len(b.Keep) < maxSelected:
		b.Keep = append(b.Keep, value)
	case key == "drop" && len(b.Drop) < maxSelected:
		b.Drop = append(b.Drop, value)
	case key != "keep" && key != "drop" && len(b.Findings) < maxFindings:
		b.addFinding(kind, value)
	}
	return true
}

func saysNothing(value string) bool {
	value = strings.ToLower(strings.Trim(value, ` .()-–—|"`))
	return value == "" || oneOf(value, "none nothing n/a")
}

func (b *Block) addFinding(kind gitstore.Kind, value string) {
	// The paths are last, so a bar in the reason is part of it.
	what, rest, _ := strings.Cut(value, "|")
	why, paths := rest, ""
	if at := strings.LastIndex(rest, "|"); at >= 0 {
		why = rest[:at]
		paths = rest[at+1:]
	}
	f := Finding{Kind: kind, Text: strings.TrimSpace(what), Reason: strings.TrimSpace(why)}
	for path := range strings.SplitSeq(paths, ",") {
		if path = strings.Trim(path, " `\"'"); path != "" {
			f.Paths = append(f.Paths, path)
		}
	}
	if !saysNothing(f.Text) {
		b.Findings = append(b.Findings, f)
	}
}
