package hookfile

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/git-know/git-know/internal/child"
	"github.com/git-know/git-know/internal/plain"
)

// A line ends so that it succeeds even if the program is gone, or dies as a Go program
// does, with the status 2 that would block a tool call or a compaction.
const (
	posixEnd = " || true"
	// Windows PowerShell has no ||. To cmd these are three more arguments, which a hook ignores.
	windowsEnd = " ; exit 0"

	anyEnd = ` hook(?: [\w-]+)* (?:\|\| true|; exit 0)$`
)

var (
	plainPath = plain.Pattern(`^[\w./+:@-]+$`)
	lineEnd   = plain.Pattern(anyEnd)
	ourLine   = plain.Pattern(`(?:git[- ]know|/know)(?i:\.exe)?['"]?` + anyEnd)
	// knowhook's program is called know.
	knowhookLine = plain.Pattern(`knowhook|(?:^|[\s/"'])know["']?\s+(?:_?hooks?|track|snapshot|restore|sync)`)
)

// Line is the shell command that runs a program's hook. On Windows a client may give
// it to Git Bash, PowerShell or cmd, so there it means the same to all three.
func Line(program string, arguments ...string) string {
	return lineFor(runtime.GOOS, filepath.ToSlash(program), arguments)
}

func lineFor(system, program string, arguments []string) string {
	quote, end := posixWord, posixEnd
	if system == "windows" {
		quote, end = windowsWord, windowsEnd
	}
	if !plainPath().MatchString(program) {
		program = quote(program)
	}
	return strings.Join(append([]string{program, "hook"}, arguments...), " ") + end
}

func posixWord(path string) string { return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'" }

// windowsWord leaves the drive outside the quotes, since PowerShell takes a line that starts with one for a string.
func windowsWord(path string) string {
	drive, rest, _ := strings.Cut(path, "/")
	// Both shells act on these two even between double quotes. No quoting of them suits cmd as well.
	rest = strings.NewReplacer("$", `"'$'"`, "`", "\"'`'\"").Replace(rest)
	return strings.ReplaceAll(drive+`/"`+rest+`"`, `""`, "")
}

// programOf undoes Line. A line that the user has rewritten is the shell's to interpret, and is taken to work.
func programOf(line string) (program string, runs bool) {
	written := lineEnd().ReplaceAllString(line, "")
	words, _ := child.Words(strings.ReplaceAll(written, `'\''`, `'"'"'`))
	if len(words) != 1 {
		return written, true
	}
	program = words[0]
	if !plainPath().MatchString(written) && written != posixWord(program) && written != windowsWord(program) {
		return written, true
	}
	return program, canRun(program)
}

func canRun(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
