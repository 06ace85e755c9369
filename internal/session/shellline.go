package session

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-know/git-know/internal/text"
)

// An Effect is what a command does to its surroundings. Each is more likely to cure a failure than the one before.
type Effect int

// The effects.
const (
	Looks    Effect = iota // it changes nothing: ls, git status
	Verifies               // a test or a linter, or git taking note of the work
	Rewrites               // it changes the code, as an edit does: sed -i, git checkout
	Acts                   // nothing more is known of it
	SetsUp                 // it installs, cleans, migrates, starts or stops something
)

// A ShellLine is the commands of one use of the shell.
type ShellLine []shellCommand

type shellCommand struct {
	variables []string // that are set for it
	words     []string // from the program's name on
	output    string   // the file that it writes
	effect    Effect
}

// ParseShellLine reads a line as it was stored, which may have been cut short.
func ParseShellLine(line string) (commands ShellLine) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return ShellLine{{words: []string{line}, effect: Rewrites}} // what is cut is a file's content, or a script
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok {
			if c := commandIn(line, statement); len(c.words) > 0 {
				c.effect = effectOf(c)
				commands = append(commands, c)
			}
		}
		return true
	})
	return commands
}

func commandIn(line string, statement *syntax.Stmt) (c shellCommand) {
	source := func(node syntax.Node) string {
		end := min(int(node.End().Offset()), len(line))
		return line[min(int(node.Pos().Offset()), end):end]
	}
	switch cmd := statement.Cmd.(type) {
	case *syntax.DeclClause:
		c.words = strings.Fields(source(cmd))
	case *syntax.CallExpr:
		for _, assignment := range cmd.Assigns {
			c.variables = append(c.variables, source(assignment))
		}
		for _, word := range cmd.Args {
			c.words = append(c.words, strings.Trim(source(word), `"'`))
		}
		start := behindLaunchers(c.words, 0)
		for _, word := range c.words[:start] {
			if strings.Contains(word, "=") {
				c.variables = append(c.variables, word)
			}
		}
		c.words = c.words[start:]
	}
	for _, redirect := range statement.Redirs {
		if redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut {
			c.output = source(redirect.Word)
		}
	}
	return c
}

const (
	lookers = printers + " pwd which type whereis env printenv printf true false test [ sleep wait date stat file tree du df ps pgrep " +
		"lsof netstat ss uniq cut tr tee fd egrep whoami id uname hostname readlink realpath basename dirname cmp man ping nc curl xxd od set"
	lookingVerbs = "status log diff show list ls ps logs view info inspect version --version -V help --help doc why grep blame freeze " +
		"rev-parse rev-list ls-files ls-tree ls-remote cat-file merge-base reflog describe branch remote outdated tree know checks"
	// Of git's other commands, these only take note of the work, and those bring other code.
	gitRecords  = "add commit push fetch tag"
	gitRewrites = "checkout switch restore reset stash merge rebase cherry-pick revert apply mv rm"
	setUpWords  = "install i ci add get tidy download sync vendor upgrade update clean prune purge clear migrate migration migrations " +
		"generate gen codegen seed setup bootstrap up start restart stop rebuild login activate"
	setUpPrograms = "kill pkill killall fuser export unset source . chmod createdb ulimit nvm rustup"
)

func effectOf(c shellCommand) Effect {
	program := path.Base(c.words[0])
	verbs := operands(c.words[1:])
	verbs = verbs[:min(len(verbs), 3)]
	check, isCheck := asCheck(c.words)
	switch {
	case c.editsFile():
		return Rewrites
	case program == "find" && (c.has("-delete") || c.has("rm")), oneOf(program, setUpPrograms):
		return SetsUp
	case program == "git" && len(verbs) > 0:
		return effectOfGit(verbs[0])
	case oneOf(program, lookers), c.has("--version --help"), len(verbs) > 0 && oneOf(verbs[0], lookingVerbs):
		return Looks
	case len(verbs) > 1 && oneOf(verbs[1], lookingVerbs): // as in gh pr view
		return Looks
	case program == "go" && c.has("env") && !c.has("-w"), program == "gh" && c.has("api"):
		return Looks
	case isCheck && !strings.Contains(check.Tool, "build") && !c.has("--fix -update -u --update"):
		return Verifies
	case c.has("-c -e -") && oneOf(program, "python python3 node ruby"): // a script of the moment, which may do anything
		return Rewrites
	case !isCheck && slices.ContainsFunc(append(verbs, program), namesSetUp):
		return SetsUp
	}
	return Acts
}

func effectOfGit(verb string) Effect {
	switch {
	case oneOf(verb, lookingVerbs):
		return Looks
	case oneOf(verb, gitRecords):
		return Verifies
	case oneOf(verb, gitRewrites):
		return Rewrites
	}
	return Acts
}

func namesSetUp(word string) bool {
	return slices.ContainsFunc(text.Words(path.Base(word)), func(part string) bool { return oneOf(part, setUpWords) })
}

func (c shellCommand) has(words string) bool {
	return slices.ContainsFunc(c.words[1:], func(word string) bool { return oneOf(word, words) })
}

func (c shellCommand) editsFile() bool {
	inPlace := func(word string) bool { return strings.HasPrefix(word, "-i") || strings.HasPrefix(word, "-pi") }
	if oneOf(c.words[0], "sed perl") && slices.ContainsFunc(c.words, inPlace) {
		return true
	}
	isKept := c.output != "" && !strings.HasPrefix(c.output, "/dev/") && !strings.HasPrefix(c.output, "/tmp/")
	return isKept && oneOf(c.words[0], "echo printf cat")
}

// operands leaves out the flags, and the values of those that are known to take one.
func operands(words []string) (kept []string) {
	for i, word := range words {
		isValue := i > 0 && oneOf(words[i-1], valueFlags+" --port") && words[i-1] != "-m"
		if !strings.HasPrefix(word, "-") && !isValue {
			kept = append(kept, word)
		}
	}
	return kept
}

// Effect returns the greatest of the effects of a line's commands.
func (l ShellLine) Effect() (greatest Effect) {
	for _, c := range l {
		greatest = max(greatest, c.effect)
	}
	return greatest
}

// Rewritten returns the file that a line edits, or "" if it is not plain that there is just one.
func (l ShellLine) Rewritten() string {
	edits := slices.DeleteFunc(slices.Clone(l), func(c shellCommand) bool { return c.effect != Rewrites })
	switch {
	case len(edits) != 1 || !edits[0].editsFile():
		return ""
	case edits[0].output != "":
		return edits[0].output
	}
	return edits[0].words[len(edits[0].words)-1]
}
