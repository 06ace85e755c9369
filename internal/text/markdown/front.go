package markdown

import (
	"errors"
	"strings"

	"gopkg.in/yaml.v3"
)

// The reasons for which a text has no front matter.
var (
	ErrNoFront      = errors.New("it has no front matter")
	ErrUnendedFront = errors.New("the front matter never ends; close it with a line of ---")
)

// SplitFront cuts a file after its front matter and the empty lines that follow
// that. With an error, the whole text is the body.
func SplitFront(text string) (front, body string, err error) {
	opening, rest, _ := strings.Cut(strings.TrimLeft(text, " \t\n"), "\n")
	if strings.TrimSpace(opening) != "---" {
		return "", text, ErrNoFront
	}
	for line := range strings.Lines(rest) {
		rest = rest[len(line):]
		if isFrontMark(strings.TrimRight(line, " \t\n")) {
			body = strings.TrimLeft(rest, "\n")
			return strings.TrimSuffix(text, body), body, nil
		}
	}
	return "", text, ErrUnendedFront
}

func isFrontMark(line string) bool { return line == "---" || line == "..." }

// A Field is a key of the front matter, and its lines. One with no key is a
// line that is not `key: value`, or the comments before the first key.
type Field struct {
	Key    string
	Value  string   // the rest of its first line
	Below  []string // the indented lines and the items after that, trimmed
	Line   int      // in the file, from 1
	Source string   // all its lines as they were written, with the comments after it
}

// Fields reads the front matter that SplitFront returned. It is not read as one
// YAML document: "title: Auth: a guide" is not YAML, nor is many a regular
// expression, and one such line must not cost the others.
func Fields(front string) []Field {
	var fields []Field
	number, hasKey := 0, false
	for line := range strings.Lines(front) {
		number++
		trimmed := strings.TrimSpace(line)
		key, value, hasColon := strings.Cut(trimmed, ":")
		switch {
		case isFrontMark(trimmed), trimmed == "" && fields == nil:
			continue
		case trimmed == "", trimmed[0] == '#':
			if fields == nil {
				fields = []Field{{Line: number}}
			}
		case hasKey && strings.ContainsAny(line[:1], " \t-"):
			last := &fields[len(fields)-1]
			last.Below = append(last.Below, trimmed)
		case hasColon && key != "":
			fields = append(fields, Field{Key: strings.TrimSpace(key), Value: strings.TrimSpace(value), Line: number})
			hasKey = true
		default:
			fields = append(fields, Field{Value: trimmed, Line: number})
		}
		fields[len(fields)-1].Source += line
	}
	return fields
}

// StartsBelow reports whether the first line has no value, or only YAML's sign that a text follows.
func (f Field) StartsBelow() bool { return strings.Trim(f.Value, ">|+-") == "" }

func (f Field) lines() []string {
	if f.StartsBelow() {
		return f.Below
	}
	return append([]string{f.Value}, f.Below...)
}

// Text returns the value as prose, which may run over several lines.
func (f Field) Text() string {
	text := strings.Join(f.lines(), " ")
	if f.Value != "" && f.StartsBelow() { // after > or |, quotes and # are text
		return text
	}
	return scalar(text)
}

// List returns the items of a list. What is no list in YAML gives an item for each line.
func (f Field) List() (items []string) {
	if yaml.Unmarshal([]byte(strings.Join(f.lines(), "\n")), &items) == nil {
		return items
	}
	items = nil
	for _, line := range f.lines() {
		items = append(items, scalar(strings.TrimPrefix(line, "- ")))
	}
	return items
}

// Map returns the keys and values below a field, or between braces on its line.
func (f Field) Map() map[string]string {
	lines := f.Below
	if inner, inBraces := strings.CutPrefix(scalar(f.Value), "{"); inBraces {
		lines = strings.Split(strings.TrimSuffix(inner, "}"), ",")
	}
	values := map[string]string{}
	for _, line := range lines {
		if key, value, found := strings.Cut(line, ":"); found {
			values[strings.TrimSpace(key)] = scalar(strings.TrimSpace(value))
		}
	}
	return values
}

// scalar reads one value as YAML would: without its quotes, or a comment after it.
func scalar(written string) string {
	var value string
	if strings.IndexAny(written, `"'`) == 0 && yaml.Unmarshal([]byte(written), &value) == nil {
		return strings.TrimSpace(value)
	}
	value, _, _ = strings.Cut(" "+strings.ReplaceAll(written, "\t", " "), " #")
	value = strings.TrimSpace(value)
	if value == "~" || value == "null" {
		return ""
	}
	return value
}
