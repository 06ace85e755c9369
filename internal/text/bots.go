package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A review bot writes fluent orders ("Never ignore this error"), so its comment cannot be told from
// the user's words line by line. It is known by how it starts, and taken to run to the user's last word.

// botOpenings start the comments of review bots and CI services, or the prompts that they offer for copying.
const botOpenings = "Verify each finding against|This is a comment left during a code review|Prompt for AI Agents|" +
	"Actionable comments posted|Nitpick comments|Refactor suggestion|Summary by CodeRabbit|Pull request overview|" +
	"Pull Request Overview|Copilot reviewed|Codecov Report|Quality Gate passed|Quality Gate failed|Codex Review|" +
	"This is an auto-generated|How can I resolve this? If you propose|Operation stopped by hook"

// withoutBots puts a gap in place of the bots' comments in a message.
func withoutBots(message string) string {
	offset := 0
	for line := range strings.Lines(message) {
		if at := botTextIn(line); at >= 0 {
			return message[:offset+at] + "\n" + Gap + "\n" + lastWordAfter(message[offset+at:])
		}
		offset += len(line)
	}
	return message
}

// botTextIn returns where in a line a bot's text starts, or -1. It may follow an introduction and a colon.
func botTextIn(line string) int {
	if startsLikeBot(line) {
		return 0
	}
	if introduction, rest, found := strings.Cut(line, ": "); found && startsLikeBot(rest) {
		return len(introduction) + len(":")
	}
	return -1
}

func startsLikeBot(line string) bool {
	const enough = 200 // bytes
	line = line[:min(len(line), enough)]
	start := strings.TrimLeftFunc(line, func(r rune) bool { return !unicode.IsLetter(r) }) // past Markdown and emoji
	for opening := range strings.SplitSeq(botOpenings, "|") {
		if strings.HasPrefix(start, opening) {
			return true
		}
	}
	isFinding := strings.HasPrefix(start, "Potential issue") && strings.Contains(line, "⚠")
	isPlace := strings.HasPrefix(start, "In ") && strings.Contains(start, " around line") && strings.ContainsAny(start, "@/")
	return isFinding || isPlace || isSeverity(start) || isBotByline(start)
}

func isSeverity(line string) bool {
	level, rest, found := strings.Cut(line, " Severity")
	return found && List("High Medium Low").Has(level) && strings.Trim(rest, "*_ \r\n") == ""
}

// isBotByline recognises "ci[bot]:", "linter bot commented 2 hours ago" and "Copilot left a comment", but no sentence about a bot.
func isBotByline(line string) bool {
	const longest = 10 // words, with the date
	const verbs List = "commented reviewed left wrote"
	if name, rest, found := strings.Cut(line, "[bot]"); found && !strings.Contains(name, " ") {
		rest = strings.TrimLeft(rest, "*_ \r\n")
		next, _, _ := strings.Cut(rest, " ")
		return rest == "" || rest[0] == ':' || hasAny(next, verbs)
	}
	words := strings.Fields(strings.ToLower(line))
	verb := slices.IndexFunc(words, verbs.Has)
	if verb < 1 || verb > 2 || len(words) > longest || strings.ContainsAny(line, ".?") {
		return false
	}
	isDated := slices.Contains(words, "ago") || strings.HasSuffix(strings.TrimSpace(line), " a comment") || verb == len(words)-1
	return isDated && List("bot ai copilot").Has(words[verb-1]) && words[0] != "the"
}

// lastWordAfter returns the last paragraph of a text that starts with a bot's comment, if the user seems to have added it.
func lastWordAfter(comment string) string {
	const longest = 300 // bytes
	const answering List = "please fix address ignore skip can could do don't but only"
	paragraphs := strings.Split(strings.TrimSpace(strings.ReplaceAll(comment, "\r", "")), "\n\n")
	last := strings.TrimSpace(paragraphs[len(paragraphs)-1])
	isBody := len(paragraphs) == 1 || (len(paragraphs) == 2 && isOnlyATitle(paragraphs[0]))
	if isBody || len(last) > longest || startsLikeBot(last) {
		return ""
	}
	first, _ := utf8.DecodeRuneInString(last)
	firstWord, _, _ := strings.Cut(last, " ")
	if unicode.IsLower(first) || hasAny(firstWord, answering) || hasAny(last, "i me my we our") {
		return last
	}
	return ""
}

// isOnlyATitle reports whether a paragraph is too short to be a comment by itself.
func isOnlyATitle(paragraph string) bool {
	return !strings.Contains(paragraph, "\n") && len(strings.Fields(paragraph)) <= 8
}
