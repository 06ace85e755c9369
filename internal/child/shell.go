package child

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// BatchSpecials are the characters that cmd acts on in a batch file's arguments. It also drops all that follows a line break.
const BatchSpecials = "&|<>^%!()"

// IsBatch reports whether Windows runs a program through cmd, as it does those that npm installs.
func IsBatch(program string) bool {
	extension := filepath.Ext(program)
	return strings.EqualFold(extension, ".cmd") || strings.EqualFold(extension, ".bat")
}

// Shell returns the command for a setting that git gives to the shell, such as its editor.
// Where there is no sh, a program with plain or quoted arguments still runs.
func Shell(ctx context.Context, line string, args ...string) (*exec.Cmd, error) {
	if sh, err := ShellPath("sh"); err == nil {
		script := line
		if len(args) > 0 {
			script += ` "$@"`
		}
		return Command(ctx, sh, append([]string{"-c", script, line}, args...)...), nil
	}
	words, ok := Words(line)
	if !ok {
		return nil, fmt.Errorf("%q needs sh, and there is none", line)
	}
	return Command(ctx, words[0], append(words[1:], args...)...), nil
}

// Words splits a command that needs no shell, and takes off its quotes. Backslashes stay, since Windows has them in paths.
func Words(line string) (words []string, ok bool) {
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return nil, false
		}
		text, ok := literal(word.Parts)
		if !ok {
			return nil, false
		}
		words = append(words, text)
	}
	return words, len(words) > 0
}

func literal(parts []syntax.WordPart) (text string, ok bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += part.Value
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			quoted, ok := literal(part.Parts)
			if !ok {
				return "", false
			}
			text += quoted
		default:
			return "", false
		}
	}
	return text, true
}
