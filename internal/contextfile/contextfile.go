// Package contextfile reads and edits .context.yaml, in knowhook's schema. An
// edit changes only the values that differ, and keeps comments, order and keys
// that it does not know.
package contextfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/git-know/git-know/internal/plain"
)

// Name is the file's name, at the top of a work tree.
const Name = ".context.yaml"

const (
	maxBytes = 256 << 10
	maxItems = 500 // of one list
)

// The statuses of a task.
const (
	Active    = "active"
	Skipped   = "skipped"
	Completed = "completed"
)

// ParseStatus accepts a status in any case.
func ParseStatus(s string) (string, error) {
	status := strings.ToLower(strings.TrimSpace(s))
	if status != Active && status != Skipped && status != Completed {
		return "", fmt.Errorf("the status %q is not one of active, skipped and completed", s)
	}
	return status, nil
}

// Content is what the file says.
type Content struct {
	Project string   `json:"project_name"`
	Goals   []string `json:"goals"`
	Task    Task     `json:"current_task"`
	Stack   []string `json:"tech_stack"`
	Rules   []string `json:"rules"`
}

// A Task is the file's current_task. With no description there is none.
type Task struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Status      string `json:"status"`
}

// Equal reports whether two files say the same, in whatever order.
func (c Content) Equal(other Content) bool {
	return c.Project == other.Project && c.Task == other.Task &&
		same(c.Goals, other.Goals) && same(c.Stack, other.Stack) && same(c.Rules, other.Rules)
}

func same(a, b []string) bool { return len(Missing(a, b)) == 0 && len(Missing(b, a)) == 0 }

// Fitted returns as much of the content as a file may hold.
func (c Content) Fitted() Content {
	for _, list := range []*[]string{&c.Goals, &c.Stack, &c.Rules} {
		room := maxBytes / 8 // which leaves room for escapes and comments
		for i, item := range *list {
			if room -= len(item); room < 0 || i == maxItems {
				*list = (*list)[:i]
				break
			}
		}
	}
	return c
}

// Missing returns the items that list lacks.
func Missing(list, items []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(list, item) })
}

// A File is a parsed .context.yaml.
type File struct {
	Content
	Revision string // "" if it names none
	document yaml.Node
	crlf     bool
}

// Read parses the file at path. It returns nil if the file is missing or empty.
func Read(path string) (*File, error) {
	data, err := plain.ReadFile(os.DirFS(filepath.Dir(path)), filepath.Base(path), maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", Name, err)
	}
	file, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Name, err)
	}
	return file, nil
}

// Parse is Read for a file's bytes.
func Parse(data []byte) (*File, error) {
	if len(data) > maxBytes {
		return nil, fmt.Errorf("it is over the limit of %d KiB", maxBytes>>10)
	}
	f := &File{crlf: bytes.Contains(data, []byte("\r\n"))}
	data, err := plain.Decode(data)
	if err != nil {
		return nil, err
	}
	f.Revision, data = cutRevision(data)
	if err := yaml.Unmarshal(data, &f.document); err != nil {
		return nil, syntaxError(data, err)
	}
	if len(f.document.Content) == 0 || f.root().Tag == "!!null" {
		return nil, nil
	}
	if !f.ours() {
		return nil, errors.New("it has no project_name, and looks like another tool's file; " +
			"give it another name, or add a project_name line if it is meant for git know")
	}
	return f, f.read()
}

// syntaxError names the line at which the file stops parsing. The library's
// own number is often that of the enclosing block, and sometimes missing.
func syntaxError(data []byte, err error) error {
	problem := lineNumber().ReplaceAllString(err.Error(), "")
	lines := slices.Collect(bytes.Lines(data))
	if strings.Contains(problem, "max depth") {
		return errors.New("it is nested more than 10,000 levels deep; mend it with `git know edit`")
	}
	good := len(lines) - 1
	for budget := 4 * maxBytes; good > 0; good-- {
		start := bytes.Join(lines[:good], nil)
		if budget -= len(start); budget < 0 { // in a long file, the library's number must do
			return fmt.Errorf("%s; mend it with `git know edit`", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if yaml.Unmarshal(start, new(yaml.Node)) == nil {
			break
		}
	}
	if indent := lines[good][:len(lines[good])-len(bytes.TrimLeft(lines[good], " \t"))]; bytes.Contains(indent, []byte("\t")) {
		problem = "it is indented with a tab, and YAML needs spaces"
	} else if at := bytes.Index(data, []byte(":\u00a0")); at >= 0 {
		good, problem = bytes.Count(data[:at], []byte("\n")), "the colon has a no-break space after it, and YAML needs a plain one"
	}
	return fmt.Errorf("line %d: %s; mend it with `git know edit`", good+1, problem)
}

var lineNumber = plain.Pattern(`^yaml: (line \d+: )?`)

func (f *File) root() *yaml.Node { return f.document.Content[0] }

var keys = []string{"project_name", "goals", "current_task", "tech_stack", "rules"}

func (f *File) ours() bool {
	root := f.root()
	if root.Kind != yaml.MappingNode {
		return false
	}
	for i := 0; i < len(root.Content); i += 2 {
		if !slices.Contains(keys, keyName(root.Content[i])) {
			return lookUp(root, "project_name") != nil
		}
	}
	return true
}

func keyName(key *yaml.Node) string { return strings.ToLower(strings.TrimSpace(key.Value)) }

func lookUp(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if keyName(mapping.Content[i]) == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// A reader takes values out of nodes, and keeps the first problem.
type reader struct{ err error }

func (r *reader) fail(node *yaml.Node, problem string) {
	if r.err == nil {
		r.err = fmt.Errorf("line %d: %s; mend it with `git know edit`", node.Line, problem)
	}
}

func (f *File) read() error {
	var r reader
	root := f.root()
	r.unique(root)
	f.Project = r.text(lookUp(root, "project_name"))
	f.Goals, f.Stack, f.Rules = r.list(lookUp(root, "goals")), r.list(lookUp(root, "tech_stack")), r.list(lookUp(root, "rules"))
	f.Task = r.task(follow(lookUp(root, "current_task")))
	return r.err
}

func (r *reader) unique(mapping *yaml.Node) {
	seen := map[string]bool{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		if seen[keyName(key)] {
			r.fail(key, fmt.Sprintf("%q appears twice", key.Value))
		}
		seen[keyName(key)] = true
	}
}

// follow resolves one alias. Nothing here recurses, so aliases cannot multiply.
func follow(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (r *reader) text(node *yaml.Node) string {
	switch node = follow(node); {
	case node == nil || node.Tag == "!!null":
		return ""
	case node.Kind != yaml.ScalarNode:
		r.fail(node, `expected text (put it in quotes if it holds ": " or starts with a bracket)`)
	}
	return strings.TrimSpace(node.Value)
}

func (r *reader) list(node *yaml.Node) []string {
	items := []*yaml.Node{node} // a single value stands for a list of one
	if node = follow(node); node != nil && node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	if len(items) > maxItems {
		r.fail(node, fmt.Sprintf("the list has %d items, and the limit is %d", len(items), maxItems))
		return nil
	}
	var list []string
	for _, item := range items {
		if text := r.text(item); text != "" && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

func (r *reader) task(node *yaml.Node) Task {
	task := Task{Status: Active}
	if node == nil || node.Kind != yaml.MappingNode {
		task.Description = r.text(node)
	} else {
		r.unique(node)
		task.ID, task.Description = r.text(lookUp(node, "id")), r.text(lookUp(node, "description"))
		if status := lookUp(node, "status"); r.text(status) != "" {
			var err error
			if task.Status, err = ParseStatus(r.text(status)); err != nil {
				r.fail(status, err.Error())
			}
		}
	}
	if task.Description == "" {
		return Task{}
	}
	return task
}
