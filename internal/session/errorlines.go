package session

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/turn"
)

const (
	maxErrorLines = 8
	maxErrorLine  = 240 // characters
	// Of a failure with no line that says what went wrong, this many are kept from the end.
	lastLines = 3
)

// troubleWords are how programs say that something went wrong.
var troubleWords = []string{
	"error", "err!", "fail", "panic", "fatal", "exception", "cannot", "can't", "could not", "couldn't", "unable", "undefined",
	"not found", "no such", "denied", "refused", "invalid", "unknown", "expected", "missing", "timed out", "conflict", "assert",
	"rejected", "corrupt", "mismatch", "already in use", "not set", "must be set", "does not exist", "out of date", "✕", "×",
}

// printers show files, whose lines are no errors however they sound.
const printers = "cat head tail sed grep rg awk find ls git diff jq less bat nl cd echo wc sort"

var fileAndLine = plain.Pattern(`^\S+\.\w+(?::\d+){1,2}:? \S|^\S+\.\w+\(\d+,\d+\): `)

// errorLines returns the lines of a command's output that say what went wrong.
func errorLines(command, output string, failed bool) (telling []string) {
	if !failed && (!soundsLikeTrouble(output) || onlyPrints(command)) {
		return nil
	}
	var others []string
	previous := ""
	for _, line := range endsOf(output) {
		switch {
		case strings.HasPrefix(line, "Exit code "), slices.Contains(telling, line):
		case failed && (tellsOfTrouble(line) || announcesCause(previous)), !failed && namesAnError(line):
			telling = append(telling, line)
		case !isPassingTest(line):
			others = append(others, line)
		}
		previous = line
	}
	if failed && !slices.ContainsFunc(telling, standsAlone) {
		telling = slices.Concat(newest(others, lastLines), telling)
	}
	if len(telling) > maxErrorLines { // the cause is first in a compiler's output, and last in a traceback
		telling = append(telling[:maxErrorLines-2], newest(telling, 2)...)
	}
	for i, line := range telling {
		telling[i] = keep(line, maxErrorLine)
	}
	return telling
}

// PastedErrors returns the lines of a prompt that may be a program's errors.
func PastedErrors(prompt string) (lines []string) {
	if !strings.ContainsAny(prompt, ":\n`\"") {
		return nil
	}
	for _, line := range endsOf(prompt) {
		if soundsLikeTrouble(line) && len(lines) < 2*maxErrorLines {
			lines = append(lines, keep(line, 2*maxErrorLine))
		}
	}
	return lines
}

func soundsLikeTrouble(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(troubleWords, func(word string) bool { return strings.Contains(text, word) })
}

func tellsOfTrouble(line string) bool {
	isBareVerdict := line == "FAIL" || line == "FAILED"
	return !isPassingTest(line) && !isBareVerdict && (soundsLikeTrouble(line) || fileAndLine().MatchString(line))
}

func isPassingTest(line string) bool {
	opens := func(prefix string) bool { return strings.HasPrefix(line, prefix) }
	return slices.ContainsFunc([]string{"--- PASS", "=== ", "ok ", "? ", "✓"}, opens) || strings.HasSuffix(line, " ... ok")
}

// standsAlone is false of a verdict such as make's "Error 1", whose cause is in the lines before it.
// Those before a failed package are about other packages.
func standsAlone(line string) bool {
	return turn.IsParticular(line) || strings.HasPrefix(line, "FAIL\t")
}

// announcesCause recognises a line after which the message comes, however that is worded.
func announcesCause(line string) bool {
	return line == "Caused by:" || (strings.Contains(line, "panicked at ") && strings.HasSuffix(line, ":"))
}

// namesAnError is stricter, for a command that did not fail: it may have shown a log, or hidden a status behind a pipe.
func namesAnError(line string) bool {
	return soundsLikeTrouble(line) && (failedTest().MatchString(line) || errorLine().MatchString(line) || startsWithError(line))
}

func startsWithError(line string) bool {
	word, _, _ := strings.Cut(line, ": ")
	return oneOf(word, "Error ERROR fatal") || (!strings.Contains(word, " ") && word != line && strings.HasSuffix(word, "Error"))
}

func onlyPrints(command string) bool {
	return !slices.ContainsFunc(simpleCommands(command), func(c simpleCommand) bool { return !oneOf(c.words[0], printers) })
}

// endsOf returns the first and the last lines of an output, since runners put what matters there.
func endsOf(output string) (lines []string) {
	const each, longest = 200, 1000
	for line := range strings.Lines(plain.Text(output)) {
		if line = strings.TrimSpace(line); line != "" && len(line) <= longest {
			lines = append(lines, line)
		}
	}
	if len(lines) > 2*each {
		lines = append(lines[:each], newest(lines, each)...)
	}
	return lines
}
