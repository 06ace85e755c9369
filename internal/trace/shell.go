package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/turn"
)

// No hook names the files that a command changes, so they are read from the command itself.
var (
	shellWord  = plain.Pattern(`[^\s'"<>|;&(),=]+`)
	redirected = plain.Pattern(`(?:(?:^|[^=-])>>?|\btee(?: +-a)? )\s*['"]?([^\s'"<>|;&()]+)`)
	inPlace    = plain.Pattern(`\b(?:sed|perl)\b[^|;&\n]* -(?:[a-zA-Z0]*i|-in-place)|\.write(?:_text|FileSync)?\(`)
	spellsOut  = plain.Pattern(`\b(?:echo|printf)\b[^|;&\n]*(?:>|\| *tee\b)`)
	// Each has the replacement of one s command, which a pattern cannot match for any delimiter at once.
	replacements = plain.Pattern(`\bs/(?:\\.|[^/\\])*/((?:\\.|[^/\\])*)/|\bs\|[^|]*\|([^|]*)\||\bs#[^#]*#([^#]*)#`)
)

// A text that is shorter than this, without its spaces, may be in any command.
const shortestQuote = 4

// A shellWrite is a command that wrote to a file.
type shellWrite struct {
	*act
	squeezed     string   // its line, without spaces and backslashes
	replacements []string // what sed or perl put in
	isBlind      bool     // what it wrote is not in the command
}

func squeeze(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(text), ""), `\`, "")
}

// shellWrites returns the commands that wrote to a file under one of its names.
func shellWrites(acts []*act, names []string) (writes []shellWrite) {
	for _, a := range acts {
		if a.Ran == nil || !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(a.Ran.Line, path.Base(name)) }) {
			continue
		}
		if write, ok := shellWriteOf(a, names); ok {
			writes = append(writes, write)
		}
	}
	return writes
}

func shellWriteOf(a *act, names []string) (write shellWrite, ok bool) {
	line := a.Ran.Line
	isFile := func(word string) bool {
		word = path.Clean(strings.TrimPrefix(word, a.tree+"/"))
		return slices.ContainsFunc(names, func(name string) bool {
			// After a cd, a path starts further down.
			return word == name || (strings.Contains(line, "cd ") && strings.HasSuffix(name, "/"+word))
		})
	}
	write = shellWrite{act: a, squeezed: squeeze(line)}
	if slices.ContainsFunc(redirected().FindAllStringSubmatch(line, -1), func(match []string) bool { return isFile(match[1]) }) {
		write.isBlind = !spellsOut().MatchString(line) && a.Ran.Outcome != turn.Failed
		return write, true
	}
	for _, match := range replacements().FindAllStringSubmatch(line, -1) {
		write.replacements = append(write.replacements, squeeze(strings.Join(match[1:], "")))
	}
	return write, inPlace().MatchString(line) && slices.ContainsFunc(shellWord().FindAllString(line, -1), isFile)
}

// quotes reports whether the command has a line's text, or put a part of it in.
func (w shellWrite) quotes(line string) bool {
	line = squeeze(line)
	if len(w.replacements) > 0 {
		return slices.ContainsFunc(w.replacements, func(text string) bool { return len(text) >= shortestQuote && strings.Contains(line, text) })
	}
	return len(line) >= shortestQuote && strings.Contains(w.squeezed, line)
}

// writerAmong returns the last command that quotes a line, or else the last that may have written anything, or nil.
func writerAmong(writes []shellWrite, line string) (writer *act) {
	for _, w := range slices.Backward(writes) {
		if w.quotes(line) {
			return w.act
		}
		if w.isBlind && writer == nil {
			writer = w.act
		}
	}
	return writer
}
