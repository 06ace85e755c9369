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
	maxTries    = 3  // to call a command in the right way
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
	steps = slices.DeleteFunc(slices.Clone(steps), func(s turn.Step) bool { return s.Edit == nil && s.Ran == nil })
	if fix, found := correctionIn(failed, first(steps, maxTries)); found {
		return fix, true
	}
	return cureIn(failed, first(steps, maxFixSpan))
}

// correctionIn looks for a command that passed when it was called in another way.
func correctionIn(failed turn.Run, steps []turn.Step) (Fix, bool) {
	command := session.ParseShellLine(failed.Line)
	for _, s := range steps {
		if s.Ran == nil {
			break
		}
		line := session.ParseShellLine(s.Ran.Line)
		if passed(*s.Ran) && line.Corrects(command, failed.Errors) {
			return Fix{Time: s.Time, Failed: failed.Line, Passed: s.Ran.Line}, true
		}
		if s.Ran.Outcome != turn.Failed && line.Effect() > session.Verifies { // this may be the cure
			break
		}
	}
	return Fix{}, false
}

// cureIn looks for the changes after which the same command passed.
func cureIn(failed turn.Run, steps []turn.Step) (Fix, bool) {
	command := session.ParseShellLine(failed.Line)
	var changes []change
	cured := false // the command still fails, but in another way, so what follows is other work
	note := func(c change) {
		if !cured {
			changes = withChange(changes, c)
		}
	}
	for _, s := range steps {
		if s.Edit != nil {
			note(change{s, kindOfFile(s.Edit.Path)})
			continue
		}
		line := session.ParseShellLine(s.Ran.Line)
		if !line.Repeats(command) {
			if s.Ran.Outcome != turn.Failed {
				note(change{s, kindOfEffect(line.Effect(), line)})
			}
			continue
		}
		if s.Ran.Signature().Matches(failed.Signature()) {
			break // if there is a fix, it follows this later failure
		}
		note(change{s, kindOfEffect(line.Adds(command), line)})
		if passed(*s.Ran) {
			return fixOf(failed, changes, s), isWorthTelling(failed, changes)
		}
		cured = s.Ran.Outcome == turn.Failed && anyOfKind(changes, bySetUp)
	}
	return Fix{}, false
}

// passed does not trust an exit status that a pipe may have hidden an error behind.
func passed(run turn.Run) bool {
	return run.Outcome == turn.Passed && (len(run.Errors) == 0 || !strings.ContainsAny(run.Line, "|;"))
}

// fixOf makes a fix of some changes. The line that passed may be one of them.
func fixOf(failed turn.Run, changes []change, pass turn.Step) Fix {
	fix := Fix{Time: pass.Time, Failed: failed.Line}
	for _, c := range changes {
		if c.Ran != nil && c.Ran.Line == pass.Ran.Line {
			fix.Passed = c.Ran.Line
		} else {
			fix.Steps = append(fix.Steps, c.Step)
		}
	}
	return fix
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
	case !anyOfKind(changes, toCode):
		return true
	case slices.ContainsFunc(changes, namedIn(failed)):
		return false
	case anyOfKind(changes, bySetUp):
		return true
	case session.ParseShellLine(failed.Line).Effect() == session.Verifies, slices.ContainsFunc(failed.Errors, isAboutCode):
		return false
	}
	return len(changes) <= maxFixCode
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
	isListed := configEndings.Has(path.Ext(name)) || configNames.Has(name)
	isConfig := isListed || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "requirements") || strings.Contains(name, ".config.")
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
