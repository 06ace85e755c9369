package hookfile

import (
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

var (
	plainPath = plain.Pattern(`^[\w./+:@-]+$`)
	lineEnd   = plain.Pattern(` hook(?: [\w-]+)* \|\| true$`)
	ourLine   = plain.Pattern(`(?:git[- ]know|/know)(?:\.exe)?['"]? hook(?: [\w-]+)* \|\| true$`)
	// knowhook's program is called know.
	knowhookLine = plain.Pattern(`knowhook|(?:^|[\s/"'])know["']?\s+(?:_?hooks?|track|snapshot|restore|sync)`)
)

// Line is the shell command that runs a program's hook. It succeeds even if the program is gone,
// or dies as a Go program does, with the status 2 that would block a tool call or a compaction.
func Line(program string, arguments ...string) string {
	program = filepath.ToSlash(program)
	if !plainPath().MatchString(program) {
		program = "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	}
	return strings.Join(append([]string{program, "hook"}, arguments...), " ") + " || true"
}

// programOf undoes Line. A line that the user has rewritten is the shell's to interpret, and is taken to work.
func programOf(line string) (program string, runs bool) {
	program = lineEnd().ReplaceAllString(line, "")
	if len(program) > 2 && program[0] == '\'' && program[len(program)-1] == '\'' {
		program = strings.ReplaceAll(program[1:len(program)-1], `'\''`, "'")
	} else if !plainPath().MatchString(program) {
		return program, true
	}
	return program, canRun(program)
}

func canRun(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
