package session

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Segments returns the commands in a shell line, wherever they are nested. What
// is only data is left out: here-documents, comments, and the arguments of cd,
// echo and the filters at the end of a pipe. A command behind sudo or a variable
// is there both with and without it.
func Segments(line string) (segments []string) {
	if line == "" {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil { // it may be another shell's syntax
		for segment := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("&|;\n", r) }) {
			segments = append(segments, strings.TrimSpace(segment))
		}
		return segments
	}
	piped := map[*syntax.Stmt]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		if pipe, ok := node.(*syntax.BinaryCmd); ok && (pipe.Op == syntax.Pipe || pipe.Op == syntax.PipeAll) {
			piped[pipe.Y] = true
		}
		if statement, ok := node.(*syntax.Stmt); ok {
			segments = append(segments, spell(line, statement, piped[statement])...)
		}
		return true
	})
	return segments
}

// spell returns the ways in which one statement can be read as a command.
func spell(line string, statement *syntax.Stmt, piped bool) []string {
	source := func(node syntax.Node) string {
		end := min(int(node.End().Offset()), len(line))
		text := line[min(int(node.Pos().Offset()), end):end]
		if before, _, found := strings.Cut(text, "<<"); found && strings.Contains(text, "\n") {
			return before
		}
		return text
	}
	if declaration, ok := statement.Cmd.(*syntax.DeclClause); ok {
		return []string{source(declaration)}
	}
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	var words []string
	for _, assignment := range call.Assigns {
		words = append(words, source(assignment))
	}
	for _, word := range call.Args {
		words = append(words, source(word))
	}
	name := len(call.Assigns)
	if oneOf(words[name], "cd echo printf") || piped && oneOf(words[name], "grep egrep rg head tail sed awk sort uniq wc cut tr jq less") {
		words = words[:name+1]
	}
	name = behindLaunchers(words, name)
	var inner []string // of bash -c '...'
	if len(words) > name+2 && oneOf(words[name], "sh bash zsh") && oneOf(words[name+1], "-c -lc -ec") {
		inner = Segments(strings.Trim(words[name+2], `"'`))
	}
	for _, redirect := range statement.Redirs {
		if redirect.Hdoc == nil && redirect.Op != syntax.WordHdoc {
			words = append(words, source(redirect))
		}
	}
	return append(slices.Compact([]string{strings.Join(words, " "), strings.Join(words[name:], " ")}), inner...)
}

// valuedOptions has the programs that run the command after them, each with the options whose value is a word of its own.
var valuedOptions = map[string]string{
	"sudo":    "-u -g -C -D -h -p -R -r -T -t -U --user --group --close-from --chdir --host --prompt --chroot --role --command-timeout --type --other-user",
	"env":     "-u -C -P -a --unset --chdir --argv0",
	"nice":    "-n --adjustment",
	"timeout": "-s -k --signal --kill-after",
	"xargs":   "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars",
	"exec":    "-a",
	"nohup":   "",
	"command": "",
}

// behindLaunchers returns the place of the command that the words from a place on run.
func behindLaunchers(words []string, at int) int {
	launcher := ""
	for ; at < len(words)-1; at++ {
		word := words[at]
		if _, launches := valuedOptions[path.Base(word)]; launches {
			launcher = path.Base(word)
		} else if launcher == "" || !isOption(word) {
			break
		} else if takesValue(valuedOptions[launcher], word) && at < len(words)-2 {
			at++
		}
	}
	return at
}

// takesValue reports whether the next word belongs to an option. In -Eu it does, and in -ubob it does not.
func takesValue(valued, option string) bool {
	if strings.HasPrefix(option, "--") || !strings.HasPrefix(option, "-") {
		return oneOf(option, valued)
	}
	return strings.IndexFunc(option[1:], func(letter rune) bool { return oneOf("-"+string(letter), valued) }) == len(option)-2 && option != "-"
}

// isOption recognises what stands between a launcher and its command.
func isOption(word string) bool {
	return strings.IndexAny(word, "-0123456789") == 0 || strings.Contains(word, "=")
}
