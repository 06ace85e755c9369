package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// The map skips a larger file too.
const maxSourceBytes = 1 << 20

// redeclared returns, for each file, the names whose declarations differ from those at the
// last briefing's commit, or else at HEAD. What cannot be read is no evidence of a change.
func (w *writer) redeclared(ctx context.Context, files []string) map[string][]string {
	commit := cmp.Or(w.briefedAt, w.status.Head)
	if commit == w.status.Head {
		files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !slices.Contains(w.status.Dirty, file) })
	}
	if w.past || commit == "" || len(files) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, background.Stretched(mapPatience))
	defer cancel()
	committed, _ := w.memory.Repo.FilesAt(ctx, commit, files, maxSourceBytes)
	names := map[string][]string{}
	for file, before := range committed {
		if after, err := os.ReadFile(w.memory.Repo.Abs(file)); err == nil && !bytes.Equal(before, after) {
			names[file] = redeclaredIn(before, after)
		}
	}
	return names
}

// redeclaredIn returns the names that two versions of a file both declare, but differently.
func redeclaredIn(before, after []byte) (names []string) {
	now := declarationsIn(after)
	for name, heads := range declarationsIn(before) {
		isLost := func(head string) bool { return !slices.Contains(now[name], head) }
		if len(now[name]) > 0 && slices.ContainsFunc(heads, isLost) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// declarationsIn returns the heads of a file's unindented declarations, by name. Overloads have several.
func declarationsIn(file []byte) map[string][]string {
	decoded, _ := plain.Decode(file) // a binary file declares nothing
	heads := map[string][]string{}
	rest := string(decoded)
	for line := range strings.Lines(rest) {
		if name := declaredBy(line); name != "" {
			heads[name] = append(heads[name], headOf(rest))
		}
		rest = rest[len(line):]
	}
	return heads
}

// declaredBy returns the name after the keywords that open a line, in any of the map's languages that has such keywords.
func declaredBy(line string) string {
	const (
		modifiers text.List = "abstract async data declare default export final internal open partial pub public sealed static unsafe"
		keywords  text.List = "class const def enum fn fun func function interface let record struct trait type val var"
	)
	if line[0] < 'a' || line[0] > 'z' {
		return ""
	}
	declares := false
	for word := range strings.FieldsSeq(line) {
		switch {
		case keywords.Has(word):
			declares = true
		case declares:
			afterName := strings.TrimLeftFunc(word, isInName)
			return strings.TrimSuffix(word, afterName)
		case !modifiers.Has(word) && !strings.HasPrefix(word, "pub("):
			return ""
		}
	}
	return ""
}

func isInName(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// headOf returns the declaration that opens some code, up to its body, less the layout and comments that no caller depends on.
func headOf(code string) string {
	const longest = 2000
	var head strings.Builder
	depth := 0
lines:
	for line := range strings.Lines(code[:min(len(code), longest)]) {
		line, _, _ = strings.Cut(line, " //")
		line, _, _ = strings.Cut(line, " #")
		for i, r := range line {
			if depth == 0 && (r == '{' || strings.HasPrefix(line[i:], "=>")) {
				break lines
			}
			switch r {
			case '(':
				depth++
			case ')':
				depth--
			}
			if !unicode.IsSpace(r) && r != ';' {
				head.WriteRune(r)
			}
		}
		if depth <= 0 {
			break
		}
	}
	return strings.ReplaceAll(head.String(), ",)", ")")
}
