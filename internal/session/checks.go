package session

import (
	"path"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-know/git-know/internal/redact"
	"github.com/git-know/git-know/internal/text"
)

// A Check is a build, test or lint command without its pipes and flags, so that
// `go test -v ./x | tail` and `go test ./x` are the same one.
type Check struct {
	Tool    string   `json:"tool"` // such as "go test"
	Targets []string `json:"targets,omitempty"`
	Verb    string   `json:"verb,omitempty"` // the run of `npm run build`, which is no part of its identity
	Dir     string   `json:"dir,omitempty"`  // "" for the top of the work tree
}

func (c Check) String() string {
	words := append(strings.Fields(c.Tool), c.Targets...)
	if c.Verb != "" && len(words) > 1 {
		words = slices.Insert(words, 1, c.Verb)
	}
	return strings.Join(words, " ")
}

// covers reports whether c runs everything that other does.
func (c Check) covers(other Check) bool {
	if c.Tool != other.Tool || c.Dir != other.Dir {
		return false
	}
	if len(c.Targets) == 0 && !strings.HasPrefix(c.Tool, "go ") || slices.Equal(c.Targets, other.Targets) {
		return true
	}
	within := func(target string) bool {
		return slices.ContainsFunc(c.Targets, func(mine string) bool {
			root, tree := strings.CutSuffix(mine, "...")
			root, target := path.Clean(root), path.Clean(target)
			tree = tree || !strings.HasPrefix(c.Tool, "go ")
			return root == target || tree && (root == "." || strings.HasPrefix(target, root+"/") || strings.HasPrefix(target, root+"::"))
		})
	}
	if len(other.Targets) == 0 {
		return within(".")
	}
	return !slices.ContainsFunc(other.Targets, func(target string) bool { return !within(target) })
}

// A Failure is a command line whose checks did not all pass.
type Failure struct {
	Checks []Check   `json:"checks"` // one of these failed
	Detail string    `json:"detail,omitempty"`
	Time   time.Time `json:"time,omitzero"`
}

// judge says which of a command line's checks passed, or that one failed. When
// neither the exit code nor the output tells, it says nothing. Dir gives the
// directory of a check from the argument of the last cd before it, or from "".
func judge(line, output string, failed bool, dir func(cd string) string) (passed []Check, broke *Failure) {
	var checks []Check
	var exitTells []bool
	cd, others := "", false // others: a command that is not a check may have set the exit code
	// The line is redacted whole, since a flag's value is known for a secret only beside the flag.
	for _, call := range simpleCommands(keep(line, 8000)) {
		if check, ok := asCheck(call.words); ok {
			check.Dir = dir(cd)
			checks, exitTells = append(checks, check), append(exitTells, call.setsExit)
		} else if call.words[0] == "cd" && len(call.words) > 1 {
			cd, others = call.words[1], others || strings.Contains(output, "cd: ")
		} else if call.setsExit && !oneOf(call.words[0], "export echo source .") {
			others = true
		}
	}
	if len(checks) == 0 {
		return nil, nil
	}
	if !failed && !slices.Contains(exitTells, false) {
		return checks, nil
	}
	verdict := readOutput(output)
	switch {
	case verdict.failed, failed && !others && slices.Contains(exitTells, true):
		return nil, &Failure{Checks: suspects(checks, output, verdict), Detail: verdict.detail}
	case verdict.passed:
		return checks, nil
	}
	for i, check := range checks {
		if exitTells[i] && !failed {
			passed = append(passed, check)
		}
	}
	return passed, nil
}

// suspects narrows the checks of a failed line to those that its output points at.
func suspects(checks []Check, output string, v verdict) []Check {
	named := slices.DeleteFunc(slices.Clone(checks), func(c Check) bool {
		if v.tests {
			return !strings.Contains(c.Tool, "test")
		}
		return !strings.Contains(output, c.Tool[strings.LastIndexByte(c.Tool, ' ')+1:]+"] Error") // make names its target
	})
	if len(named) == 0 {
		return checks
	}
	return named
}

type simpleCommand struct {
	words     []string
	redirects []string // the files that it reads from or writes to
	setsExit  bool     // if it fails, so does the whole line
}

func simpleCommands(line string) []simpleCommand {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	pipefail := strings.Contains(line, "o pipefail")
	var commands []simpleCommand
	var walk func(setsExit bool, statements ...*syntax.Stmt)
	walk = func(setsExit bool, statements ...*syntax.Stmt) {
		for i, statement := range statements {
			if statement == nil {
				continue
			}
			setsExit := setsExit && i == len(statements)-1 && !statement.Negated && !statement.Background
			switch cmd := statement.Cmd.(type) {
			case *syntax.BinaryCmd:
				walk(setsExit && (cmd.Op == syntax.AndStmt || pipefail && cmd.Op != syntax.OrStmt), cmd.X)
				walk(setsExit && cmd.Op != syntax.OrStmt, cmd.Y)
			case *syntax.Subshell:
				walk(setsExit, cmd.Stmts...)
			case *syntax.Block:
				walk(setsExit, cmd.Stmts...)
			case *syntax.TimeClause:
				walk(setsExit, cmd.Stmt)
			case *syntax.CallExpr:
				if len(cmd.Args) > 0 {
					commands = append(commands, newSimpleCommand(line, statement, cmd, setsExit))
				}
			}
		}
	}
	walk(true, file.Stmts...)
	return commands
}

func newSimpleCommand(line string, statement *syntax.Stmt, call *syntax.CallExpr, setsExit bool) simpleCommand {
	unquoted := func(word *syntax.Word) string {
		return strings.Trim(line[word.Pos().Offset():min(int(word.End().Offset()), len(line))], `"'`)
	}
	c := simpleCommand{setsExit: setsExit}
	for _, word := range call.Args {
		c.words = append(c.words, unquoted(word))
	}
	c.words[0] = commonName(c.words[0])
	for _, redirect := range statement.Redirs {
		if redirect.Op == syntax.RdrIn || redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut {
			c.redirects = append(c.redirects, unquoted(redirect.Word))
		}
	}
	return c
}

func oneOf(word, list string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

const (
	launchers = "env sudo nice timeout npx bunx pnpx uv uvx poetry pipenv pdm hatch bundle exec run python python3 xvfb-run bash sh"
	checkers  = "pytest unittest tox nox mypy pyright flake8 pylint ruff jest vitest mocha tsc eslint biome stylelint " +
		"rspec rubocop phpunit phpstan pest golangci-lint staticcheck gotestsum ctest ninja shellcheck"
	// These are checks when their first argument is.
	toolchains = "go cargo dotnet swift zig mix deno dart flutter bazel cabal stack sbt playwright rails docker"
	toolVerbs  = "test build vet check clippy nextest lint analyze compile"
	// These run a project's own targets, which are checks if their names say so.
	runners    = "make just task mise npm pnpm yarn bun rake gradle gradlew mvn mvnw composer turbo nx"
	checkWords = "test tests build lint check checks vet verify compile typecheck e2e spec ci"
	valueFlags = "-run -skip -count -timeout -tags -bench -o -k -t -n -j -c -p -m -C -f -coverprofile -ldflags " +
		"--config --timeout --maxfail --features --filter --grep --reporter --project --package"
)

func asCheck(words []string) (Check, bool) {
	var args []string
	verb := ""
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case oneOf(word, "--version --help -h --collect-only --list -list --dry-run"):
			return Check{}, false
		case len(args) > 0 && oneOf(word, valueFlags):
			i++
		case strings.HasPrefix(word, "-"), strings.Contains(word, "="), word == redact.Mark:
		case len(args) == 0 && (oneOf(path.Base(word), launchers) || strings.Trim(word, "0123456789smh") == ""):
		case len(args) == 1 && oneOf(word, "run exec"): // npm run test is npm test
			if verb = word; oneOf(path.Base(args[0]), toolchains) {
				return Check{}, false
			}
		default:
			args = append(args, keep(word, 100))
		}
	}
	if len(args) == 0 {
		return Check{}, false
	}
	isCheckName := func(name string) bool {
		return slices.ContainsFunc(text.Words(name), func(word string) bool { return oneOf(word, checkWords) })
	}
	program, rest := path.Base(args[0]), args[1:min(len(args), 9)]
	switch {
	case oneOf(program, checkers), program == "make" && len(rest) == 0:
		return Check{Tool: program, Targets: rest}, true
	case strings.ContainsAny(args[0], "/.") && isCheckName(program) && oneOf(path.Ext(program)+".", ". .sh."):
		return Check{Tool: args[0], Targets: rest}, true
	case len(rest) == 0:
	case oneOf(program, toolchains) && oneOf(rest[0], toolVerbs):
		return Check{Tool: program + " " + rest[0], Targets: rest[1:]}, true
	case oneOf(program, runners) && oneOf(rest[0], checkers):
		return Check{Tool: rest[0], Targets: rest[1:]}, true
	case oneOf(program, runners) && !oneOf(rest[0], "install add remove i") && program+" "+rest[0] != "npm ci":
		if i := slices.IndexFunc(rest, isCheckName); i >= 0 {
			return Check{Tool: program + " " + strings.Join(rest[:i+1], " "), Targets: rest[i+1:], Verb: verb}, true
		}
	}
	return Check{}, false
}
