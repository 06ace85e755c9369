package session

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-know/git-know/internal/plain"
)

// ShellWord quotes a word for a command line that is shown to be run, if it needs quotes.
func ShellWord(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil { // it has a NUL, which no argument can hold
		return "'" + strings.ReplaceAll(plain.Line(word), "'", "") + "'"
	}
	return quoted
}

// Describe names the checks that failed, in backticks, and their directory.
func (f Failure) Describe() string {
	var commands []string
	for _, check := range f.Checks {
		commands = append(commands, check.String())
	}
	text := "`" + plain.Clip(strings.Join(commands, " && "), 120) + "`"
	if len(f.Checks) > 0 && f.Checks[0].Dir != "" {
		text += " in " + f.Checks[0].Dir
	}
	return text
}
