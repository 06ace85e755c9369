package knowledge

import (
	"slices"
	"strconv"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

// Front matter is kept as it was written, and is changed one field at a time.
type frontMatter []markdown.Field

func (f frontMatter) String() string {
	var text strings.Builder
	for _, field := range f {
		text.WriteString(strings.TrimRight(field.Source, "\n") + "\n")
	}
	return "---\n" + text.String() + "---\n\n"
}

func (f frontMatter) at(name string) int {
	return slices.IndexFunc(f, func(field markdown.Field) bool { return strings.EqualFold(field.Key, name) })
}

func (f frontMatter) field(name string) markdown.Field {
	if i := f.at(name); i >= 0 {
		return f[i]
	}
	return markdown.Field{}
}

func (f frontMatter) text(name string) string { return plain.Line(f.field(name).Text()) }

// names returns a field's values, from a list or from one text such as "a, b".
func (f frontMatter) names(name string) []string {
	values := f.field(name).List()
	if len(values) == 1 {
		values = strings.Split(values[0], ",")
	}
	for i, value := range values {
		values[i] = strings.Trim(plain.Line(value), `[]"' `)
	}
	return distinct(values)
}

// set gives a field a value that is already YAML, in its place if it has one. An empty value removes it.
func (f *frontMatter) set(name, value string) {
	var with []markdown.Field
	if value != "" {
		with = markdown.Fields(name + ":" + value)
	}
	if i := f.at(name); i >= 0 {
		*f = slices.Replace(*f, i, i+1, with...)
	} else {
		*f = append(*f, with...)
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
