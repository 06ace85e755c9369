package session

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// Repeats reports whether a line does again all that an earlier one did, whatever its flags and pipes.
func (l ShellLine) Repeats(earlier ShellLine) bool {
	last, found := earlier.purpose()
	return found && slices.ContainsFunc(l, func(c shellCommand) bool { return c.repeats(last) })
}

// purpose returns the last command that does more than look. Those before it prepare for it.
func (l ShellLine) purpose() (shellCommand, bool) {
	for _, c := range slices.Backward(l) {
		if c.effect != Looks {
			return c, true
		}
	}
	return shellCommand{}, false
}

func (c shellCommand) repeats(earlier shellCommand) bool {
	mine, isCheck := asCheck(c.words)
	theirs, wasCheck := asCheck(earlier.words)
	if isCheck && wasCheck {
		return mine.covers(theirs)
	}
	return c.effect != Looks && slices.Equal(operands(c.words), operands(earlier.words))
}

// idleFlags choose what is run or shown, or override a refusal. They cure nothing.
const idleFlags = "-v -vv -q -s -x -k -t -m -run -count -short -json --verbose --quiet --silent --tb --no-header --color --no-color " +
	"--reporter --filter --grep --nocapture -- --no-verify --force --force-with-lease -f"

// Adds returns the greatest effect of what a line has and an earlier one lacked: a command, a variable or a flag.
func (l ShellLine) Adds(earlier ShellLine) Effect {
	var added ShellLine
	for _, c := range l {
		at := slices.IndexFunc(earlier, c.repeats)
		switch {
		case at < 0:
			added = append(added, c)
		case slices.ContainsFunc(c.options(), func(option string) bool { return !slices.Contains(earlier[at].options(), option) }):
			added = append(added, shellCommand{effect: Acts})
		}
	}
	return added.Effect()
}

func (c shellCommand) options() []string {
	options := slices.Clone(c.variables)
	for i, word := range c.words {
		flag, _, _ := strings.Cut(word, "=")
		isValue := i > 0 && oneOf(c.words[i-1], "--port -tags -timeout --timeout --features --config")
		if isValue || (strings.HasPrefix(flag, "-") && !oneOf(flag, idleFlags)) {
			options = append(options, word)
		}
	}
	return options
}

var usageError = plain.Pattern(`(?i)command not found|: not found$|(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such) ` +
	`(?:flag|option|argument|command|subcommand)|flag provided but not defined`)

// Miscalled reports whether some error lines say that a word of the line is no program, command or flag.
func (l ShellLine) Miscalled(errorLines []string) bool {
	return slices.ContainsFunc(l, func(c shellCommand) bool { return c.blamedWord(errorLines) != "" })
}

func (c shellCommand) blamedWord(errorLines []string) string {
	for _, line := range errorLines {
		if !usageError().MatchString(line) {
			continue
		}
		named := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" :'\"`", r) })
		for _, word := range slices.Backward(c.words) { // a program also names itself when it blames another word
			if word, _, _ = strings.Cut(word, "="); slices.Contains(named, word) {
				return word
			}
		}
	}
	return ""
}

// Corrects reports whether a line does what an earlier one was miscalled for: without the flag, or with another program.
func (l ShellLine) Corrects(earlier ShellLine, errorLines []string) bool {
	for _, wrong := range earlier {
		blamed := wrong.blamedWord(errorLines)
		if blamed != "" && slices.ContainsFunc(l, func(c shellCommand) bool { return c.corrects(wrong, blamed) }) {
			return true
		}
	}
	return false
}

func (c shellCommand) corrects(wrong shellCommand, blamed string) bool {
	mine := operands(c.words)
	theirs := operands(wrong.words)
	if strings.HasPrefix(blamed, "-") {
		return slices.Equal(mine, theirs) && !strings.Contains(strings.Join(c.words, " "), blamed)
	}
	if len(theirs) < 2 || slices.Equal(mine, theirs) {
		return false
	}
	arguments := theirs[1:]
	hasSameArguments := slices.Equal(newest(mine, len(arguments)), arguments)
	return (c.effect == wrong.effect || c.effect == Verifies) && (hasSameArguments || c.repeats(wrong))
}
