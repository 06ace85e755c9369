package ways

import (
	"errors"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// A field is a key at the start of a line of front matter. It is not read as
// YAML, because a regular expression rarely is valid YAML.
type field struct {
	key, raw string
	line     int
	below    []string // the indented lines after it, trimmed
}

// A document is a way's file, taken apart.
type document struct {
	fields []field
	stray  []int // the lines of front matter that belong to no field
	body   string
}

var (
	errNoFrontMatter = errors.New("it has no front matter; a way starts with a line of ---")
	errUnclosed      = errors.New("the front matter never ends; close it with a line of ---")
)

func parseDocument(text string) (document, error) {
	var doc document
	number, offset, opened := 0, 0, false
	for line := range strings.Lines(text) {
		number, offset = number+1, offset+len(line)
		trimmed := strings.TrimSpace(line)
		switch key, value, isField := strings.Cut(line, ":"); {
		case trimmed == "":
		case !opened && trimmed != "---":
			return doc, errNoFrontMatter
		case !opened:
			opened = true
		case strings.TrimRight(line, " \t\n") == "---":
			doc.body = strings.Trim(text[offset:], "\n")
			return doc, nil
		case trimmed[0] == '#':
		case len(doc.fields) > 0 && strings.ContainsAny(line[:1], " \t-"):
			last := &doc.fields[len(doc.fields)-1]
			last.below = append(last.below, trimmed)
		case isField && !strings.ContainsAny(strings.TrimSpace(key), " \t"):
			doc.fields = append(doc.fields, field{key: strings.TrimSpace(key), raw: strings.TrimSpace(value), line: number})
		default:
			doc.stray = append(doc.stray, number)
		}
	}
	if !opened {
		return doc, errNoFrontMatter
	}
	return doc, errUnclosed
}

// scalar reads one value as YAML would: without its quotes, or a comment after it.
func scalar(raw string) string {
	var unquoted string
	if strings.IndexAny(raw, `"'`) == 0 && yaml.Unmarshal([]byte(raw), &unquoted) == nil {
		return strings.TrimSpace(unquoted)
	}
	raw, _, _ = strings.Cut(" "+strings.ReplaceAll(raw, "\t", " "), " #")
	if raw = strings.TrimSpace(raw); raw == "~" || raw == "null" {
		return ""
	}
	return raw
}

// text returns the value as prose, which may run over several lines.
func (f field) text() string {
	if strings.Trim(f.raw, ">|+-") == "" {
		return strings.Join(f.below, " ")
	}
	return scalar(strings.Join(append([]string{f.raw}, f.below...), " "))
}

// words returns the value as a list, however that was written.
func (f field) words() (words []string) {
	for _, line := range append([]string{f.raw}, f.below...) {
		for _, word := range strings.FieldsFunc(scalar(line), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,[]"'`, r) }) {
			if strings.Trim(word, ">|+-") != "" {
				words = append(words, word)
			}
		}
	}
	return words
}

// block returns the fields of a nested map, which may be written on one line.
func (f field) block() map[string]string {
	lines, block := f.below, map[string]string{}
	if inner, ok := strings.CutPrefix(scalar(f.raw), "{"); ok {
		lines = strings.Split(strings.TrimSuffix(inner, "}"), ",")
	}
	for _, line := range lines {
		if key, value, ok := strings.Cut(line, ":"); ok {
			block[strings.TrimSpace(key)] = scalar(strings.TrimSpace(value))
		}
	}
	return block
}

// truth reads the words that people write for a switch.
func truth(word string) (on, known bool) {
	switch strings.ToLower(word) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}
