package knowledge

import (
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/git-know/git-know/internal/plain"
)

// Front matter is kept as it was written, and is read one field at a time.
// What models and people write is often not quite YAML ("title: Auth: a
// guide"), and one such line must not cost the others.
type frontMatter []field

// A field is a top-level key, and all of its lines.
type field struct{ name, lines string }

// splitFront cuts a file after its front matter and the empty lines that follow that.
func splitFront(text string) (front, body string) {
	end := 0
	for line := range strings.Lines(text) {
		start, mark := end == 0, strings.TrimRight(line, " \t\n")
		switch end += len(line); {
		case start && mark != "---":
			return "", text
		case !start && (mark == "---" || mark == "..."):
			body = strings.TrimLeft(text[end:], "\n")
			return text[:len(text)-len(body)], body
		}
	}
	return "", text
}

var fieldStart = plain.Pattern(`^[\pL_][\pL\pN_ -]*:`)

func parseFront(text string) (front frontMatter) {
	for line := range strings.Lines(text) {
		if mark := strings.TrimSpace(line); mark == "---" || mark == "..." {
			continue
		}
		name := strings.ToLower(strings.TrimRight(fieldStart().FindString(line), ": "))
		if name != "" || len(front) == 0 {
			front = append(front, field{name: name})
		}
		front[len(front)-1].lines += line
	}
	return front
}

func (f frontMatter) String() string {
	var text strings.Builder
	for _, field := range f {
		text.WriteString(strings.TrimRight(field.lines, "\n") + "\n")
	}
	return "---\n" + text.String() + "---\n\n"
}

func (f frontMatter) at(name string) int {
	return slices.IndexFunc(f, func(field field) bool { return field.name == name })
}

// list returns a field's values, whether it has one or a list of them.
func (f frontMatter) list(name string) []string {
	i := f.at(name)
	if i < 0 {
		return nil
	}
	_, raw, _ := strings.Cut(f[i].lines, ":")
	var node yaml.Node
	var values []string
	if yaml.Unmarshal([]byte("value: "+strings.ReplaceAll(raw, "\t", "  ")), &node) == nil {
		values = scalars(node.Content[0].Content[1])
	} else {
		for line := range strings.Lines(raw) {
			values = append(values, strings.Trim(line, "- \t\n\"'"))
		}
	}
	for i, value := range values {
		values[i] = plain.Line(value)
	}
	return distinct(values)
}

func scalars(node *yaml.Node) (values []string) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
		return []string{node.Value}
	}
	for _, child := range node.Content {
		values = append(values, scalars(child)...)
	}
	return values
}

// names is list for a field in which one text may hold several values: "a, b".
func (f frontMatter) names(name string) []string {
	values := f.list(name)
	if len(values) == 1 {
		values = strings.Split(values[0], ",")
	}
	for i, value := range values {
		values[i] = strings.Trim(value, `[]"' `)
	}
	return distinct(values)
}

func (f frontMatter) text(name string) string { return strings.Join(f.list(name), " ") }

// set gives a field a value that is already YAML, in its place if it has one. An empty value removes it.
func (f *frontMatter) set(name, value string) {
	switch i := f.at(name); {
	case i >= 0 && value == "":
		*f = slices.Delete(*f, i, i+1)
	case i >= 0:
		(*f)[i].lines = name + ":" + value
	case value != "":
		*f = append(*f, field{name, name + ":" + value})
	}
}

// Go's quoting of printable text is YAML's too.
func (f *frontMatter) setText(name, value string) { f.set(name, " "+strconv.Quote(value)) }

func (f *frontMatter) setDate(name, day string) { f.set(name, " "+day) }

func (f *frontMatter) setList(name string, values []string) {
	var items strings.Builder
	for _, value := range distinct(values) {
		items.WriteString("\n  - " + strconv.Quote(value))
	}
	f.set(name, items.String())
}
