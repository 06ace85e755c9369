package recall

import (
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/text"
	"github.com/git-know/git-know/internal/turn"
)

// With more between a failure and a pass than this, nobody can tell what the cure was.
const (
	maxFixSteps = 5  // that changed something
	maxFixSpan  = 40 // edits and commands of any kind
	maxFixCode  = 2  // files of code, when nothing else was changed
)

// A change is one thing that may have cured a failure.
type change struct {
	turn.Step
	kind changeKind
}

type changeKind int

const (
	noChange changeKind = iota
	toCode
	toConfig
	byCommand
	bySetUp
)

// fixIn looks in the steps that followed a failure for its fix, and reports whether there is one worth telling.
func fixIn(failed turn.Run, steps []turn.Step) (Fix, bool) {
	command := session.ParseShellLine(failed.Line)
	steps = slices.DeleteFunc(slices.Clone(steps), func(s turn.Step) bool { return s.Edit == nil && s.Ran == nil })
	var changes []change
	cured := false // the command still fails, but in another way
	for _, s := range first(steps, maxFixSpan) {
		var line session.ShellLine
		if s.Ran != nil {
			line = session.ParseShellLine(s.Ran.Line)
		}
		isRerun := line.Repeats(command)
		switch {
		case s.Ran != nil && s.Ran.Signature().Matches(failed.Signature()) && isRerun:
			return Fix{}, false // if there is a fix, it follows this later failure
		case isRerun && passed(*s.Ran):
			added := change{s, kindOfEffect(line.Adds(command), line)}
			if cured {
				added.kind = noChange
			}
			return fixOf(failed, changes, added)
		case cured:
		case isRerun:
			changes = withChange(changes, change{s, kindOfEffect(line.Adds(command), line)})
			cured = s.Ran.Outcome == turn.Failed && isWorthTelling(failed, changes) && anyOfKind(changes, bySetUp)
		case s.Edit != nil:
			changes = withChange(changes, change{s, kindOfFile(s.Edit.Path)})
		case s.Ran.Outcome != turn.Failed:
			changes = withChange(changes, change{s, kindOfEffect(line.Effect(), line)})
		}
	}
	return Fix{}, false
}

// passed does not trust an exit status that a pipe may have hidden an error behind.
func passed(run turn.Run) bool {
	return run.Outcome == turn.Passed && (len(run.Errors) == 0 || !strings.ContainsAny(run.Line, "|;"))
}

// fixOf makes a fix of some changes, and of what the line that passed added to them.
func fixOf(failed turn.Run, changes []change, pass change) (Fix, bool) {
	fix := Fix{Time: pass.Time, Failed: failed.Line}
	for _, c := range changes {
		fix.Steps = append(fix.Steps, c.Step)
	}
	if pass.kind != noChange {
		fix.Passed = pass.Ran.Line
	}
	return fix, isWorthTelling(failed, withChange(changes, pass))
}

func withChange(changes []change, c change) []change {
	isRepeat := slices.ContainsFunc(changes, func(earlier change) bool { return earlier.subject() == c.subject() })
	if c.kind == noChange || isRepeat {
		return changes
	}
	return append(changes, c)
}

func (c change) subject() string {
	if c.Edit != nil {
		return c.Edit.Path
	}
	return c.Ran.Line
}

func anyOfKind(changes []change, kind changeKind) bool {
	return slices.ContainsFunc(changes, func(c change) bool { return c.kind == kind })
}

// isWorthTelling leaves out the plain retry, the long stretch of work, and the code that was mended in the course of writing it.
func isWorthTelling(failed turn.Run, changes []change) bool {
	switch {
	case len(changes) == 0, len(changes) > maxFixSteps:
		return false
	case !anyOfKind(changes, toCode), anyOfKind(changes, bySetUp) && !slices.ContainsFunc(changes, namedIn(failed)):
		return true
	case slices.ContainsFunc(failed.Errors, isAboutCode):
		return false
	}
	return len(changes) <= maxFixCode && !slices.ContainsFunc(changes, namedIn(failed))
}

// namedIn returns a test for an edit of the very code that a failure points at.
func namedIn(failed turn.Run) func(change) bool {
	said := failed.Line + "\n" + strings.Join(failed.Errors, "\n")
	return func(c change) bool {
		return c.kind == toCode && c.Edit != nil && strings.Contains(said, path.Base(c.Edit.Path))
	}
}

var codeError = plain.Pattern(`\.[a-z]{1,5}(?::\d+|\(\d+,\d+\))|^\d+:\d+ |error\[E\d|could not compile|\bTS\d{4}\b|(?i:assert)|^FAIL\b|` +
	`\b(?:Syntax|Type|Name|Reference|Attribute|Index|Key|Value|Indentation|Import|Range|NoMethod)Error\b|runtime error|NullPointer|` +
	`(?:resolve|module|import) ['"]\.`)

// isAboutCode recognises what a compiler, a linter or a test says of code that is not right yet.
func isAboutCode(line string) bool {
	return turn.NamesFailedTest(line) || codeError().MatchString(line)
}

func kindOfEffect(effect session.Effect, line session.ShellLine) changeKind {
	switch effect {
	case session.Rewrites:
		return kindOfFile(line.Rewritten())
	case session.Acts:
		return byCommand
	case session.SetsUp:
		return bySetUp
	}
	return noChange
}

const (
	configEndings text.List = ".json .jsonc .yaml .yml .toml .ini .cfg .conf .env .properties .xml .gradle .mod .work .lock .mk .csproj"
	configNames   text.List = "makefile dockerfile justfile gemfile procfile pipfile cmakelists.txt settings.py conftest.py setup.py"
	proseEndings  text.List = ".md .rst .adoc"
)

func kindOfFile(file string) changeKind {
	name := strings.ToLower(path.Base(file))
	isConfig := configEndings.Has(path.Ext(name)) || configNames.Has(name) || strings.HasPrefix(name, ".") ||
		strings.Contains(name, ".config.") || strings.HasPrefix(name, "requirements")
	switch {
	case file == "":
		return toCode
	case proseEndings.Has(path.Ext(name)):
		return noChange
	case isConfig && !plain.IsTestPath(path.Dir(file)): // what a test expects is part of its code
		return toConfig
	}
	return toCode
}
