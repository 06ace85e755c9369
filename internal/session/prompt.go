package session

import (
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// Prompted returns the event for the user's words in a prompt.
func Prompted(words string, when time.Time) Event {
	return Event{Time: when, Said: &Said{Text: keep(words, maxMessage), How: Prompt}}
}

var (
	// "B", "b) because…", "2.", "I think B, but…", "let's go with option A".
	pickedOption = plain.Pattern(`^(?:([A-Ea-e1-9])(?:[.),:]| -|$)|([B-E]) )|(?:(?i:option|go with|think|prefer|pick|choose|do)) \(?([A-E1-9])\b`)
	lastQuestion = plain.Pattern(`(?:^|[.!?] |\n)\W*((?:[^.!?\n]|[.!][^ \n])+\?)`)
)

// Picks returns the letter or number of the option that a reply chooses, or "".
func Picks(reply string) string {
	match := pickedOption().FindStringSubmatch(plain.Clip(reply, 60))
	if match == nil {
		return ""
	}
	return strings.ToUpper(strings.Join(match[1:], ""))
}

// Replies reports whether a message makes sense only beside the question before it.
func Replies(message string) bool {
	words := text.Words(plain.Clip(message, 40))
	return len(words) > 0 && (oneOf(words[0], "yes yeah yep yup no nope sure both neither") || Picks(message) != "")
}

// askedBefore returns the question that the agent's text ends with, and the
// option in it that the reply picks.
func askedBefore(agentText, reply string) (question, option string) {
	agentText = strings.NewReplacer("**", "", "`", "").Replace(agentText)
	lines := strings.Split(strings.TrimSpace(agentText), "\n")
	lines = lines[max(0, len(lines)-40):]
	pick, optionLine := Picks(reply), len(lines)
	for i, line := range slices.Backward(lines) {
		rest, found := strings.CutPrefix(strings.TrimPrefix(strings.TrimLeft(line, " -*#("), "Option "), pick)
		if pick != "" && found && strings.IndexAny(rest, ".):") == 0 {
			option, optionLine = keep(pick+": "+strings.TrimLeft(rest, ".): "), 90), i
			break
		}
	}
	// The question above a list of options says more than the "Which one?" below it.
	for _, part := range [][]string{lines[:optionLine], lines[optionLine:]} {
		if option == "" {
			part = part[max(0, len(part)-6):]
		}
		if found := lastQuestion().FindAllStringSubmatch(strings.Join(part, "\n"), -1); found != nil {
			return keep(found[len(found)-1][1], 120), option
		}
	}
	return "", option
}
