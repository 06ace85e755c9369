package history

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/text"
	"github.com/git-know/git-know/internal/turn"
)

// A session is trivial if nobody would come back to it: a greeting, or one passing question that led to no
// work. Hiding a session that mattered costs more than listing one that did not, so in doubt it is not trivial.
// The cues are English; in other languages only the question mark counts.

// The most that a trivial session has.
const (
	maxTrivialMessages = 3        // a greeting, the question, and thanks
	maxTrivialCalls    = 2        // a look at a file or two
	maxPassingQuestion = 200      // characters
	maxTrivialSize     = 32 << 10 // bytes of records, or of its spool
)

// IsRequest tells a message that asks for something from a greeting,
// a slash command without arguments, or what was only pasted.
func IsRequest(message string) bool {
	const small text.List = "hi hello hey there claude good morning afternoon evening thanks thank you thx bye " +
		"ok okay yes no go on continue please ping"
	if isBareCommand(message) {
		return false
	}
	words := text.Words(firstWritten(message))
	return len(words) > maxGreeting || slices.ContainsFunc(words, func(word string) bool { return !small.Has(word) })
}

const maxGreeting = 4 // words

func isBareCommand(message string) bool {
	name, isCommand := strings.CutPrefix(message, "/")
	return isCommand && !strings.ContainsAny(name, " \t\n")
}

// firstWritten returns the start of what the user wrote in a message, without
// what was pasted. A long message is read to its end only if its start says nothing.
func firstWritten(message string) string {
	const enough = 600 // bytes
	if len(message) > enough {
		start := message[:strings.LastIndexByte(message[:enough], '\n')+1]
		if written, _ := text.Prose(plain.Text(start)); len(text.Words(written)) > maxGreeting {
			return written
		}
	}
	written, _ := text.Prose(plain.Text(message))
	return written
}

// isSmallTalk reports whether the user said no more than greetings and one passing question.
func isSmallTalk(messages []session.Said) bool {
	if len(messages) > maxTrivialMessages {
		return false
	}
	asked := false
	for _, said := range messages {
		switch {
		case said.Forgotten:
		case said.How != session.Prompt: // an answer, a refusal or an approval settles something
			return false
		case asked && session.Replies(said.Text):
			return false
		case plain.Len(said.Text) > maxPassingQuestion:
			return false
		case !IsRequest(said.Text):
		case asked || !isPassingQuestion(said.Text):
			return false
		default:
			asked = true
		}
	}
	return true
}

// isPassingQuestion reports whether a message only asks to know something.
func isPassingQuestion(message string) bool {
	return !slices.ContainsFunc(text.Sentences(plain.Text(message)), func(sentence string) bool {
		return IsRequest(sentence) && (!isQuestion(sentence) || isProposal(sentence))
	})
}

func isQuestion(sentence string) bool {
	const asking text.List = "what whats why how who where which"
	words := text.Words(sentence)
	return strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？") || (len(words) > 0 && asking.Has(words[0]))
}

// isProposal reports whether a question puts forward a choice or a rule, which its answer then settles.
func isProposal(question string) bool {
	const cues = "can we|could we|should we|shall we|how about|always|never|from now on|remember"
	words := " " + strings.Join(text.Words(question), " ") + " "
	return slices.ContainsFunc(strings.Split(cues, "|"), func(cue string) bool { return strings.Contains(words, " "+cue+" ") })
}

// leftWork reports whether an activity holds anything that someone could take up.
func leftWork(a session.Activity) bool {
	return len(a.Files)+len(a.Todos)+len(a.Failing) > 0 || a.Pull.Number != "" || len(a.Commands) > maxTrivialCalls
}

// isWork reports whether an agent did more than look something up.
func isWork(steps []turn.Step) bool {
	calls := 0
	for _, s := range steps {
		if (session.Step{Step: s}).ChangesCode() || s.Report != "" || s.Summary != "" {
			return true
		}
		if s.Ran != nil || s.Read != "" {
			calls++
		}
	}
	return calls > maxTrivialCalls
}
