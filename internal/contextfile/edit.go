package contextfile

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

const template = `# The project's context. The next git know command takes in what you change here.
project_name: ""
goals: []
current_task:
  id: ""
  description: ""
  status: active # active | skipped | completed
tech_stack: []
rules: []
`

// Render returns the bytes of a file that says want. It edits f, which is nil
// if there is no file yet. The revision may be "".
func Render(f *File, want Content, revision string) ([]byte, error) {
	if f == nil {
		var err error
		if f, err = Parse([]byte(template)); err != nil {
			return nil, err
		}
	}
	root := f.root()
	if f.Project != want.Project {
		setText(ensure(root, "project_name"), want.Project)
	}
	if f.Task != want.Task {
		task := ensure(root, "current_task")
		become(task, yaml.MappingNode)
		setText(ensure(task, "id"), want.Task.ID)
		setText(ensure(task, "description"), want.Task.Description)
		setText(ensure(task, "status"), cmp.Or(want.Task.Status, Active))
	}
	setList(root, "goals", f.Goals, want.Goals)
	setList(root, "tech_stack", f.Stack, want.Stack)
	setList(root, "rules", f.Rules, want.Rules)
	f.Content = want

	var out bytes.Buffer
	if revision != "" {
		out.WriteString(revisionPrefix + revision + "\n")
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&f.document), encoder.Close()); err != nil {
		return nil, err
	}
	if f.crlf {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n")), nil
	}
	return out.Bytes(), nil
}

func ensure(mapping *yaml.Node, key string) *yaml.Node {
	if node := lookUp(mapping, key); node != nil {
		return node
	}
	node := &yaml.Node{}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, node)
	return node
}

// become empties a node of another kind, and keeps its comments.
func become(node *yaml.Node, kind yaml.Kind) {
	if node.Kind != kind {
		node.Kind, node.Tag, node.Style, node.Value, node.Content, node.Alias = kind, "", 0, "", nil, nil
	}
}

func setText(node *yaml.Node, text string) {
	become(node, yaml.ScalarNode)
	if node.Value == text && node.Tag != "" {
		return
	}
	node.Tag, node.Value, node.Style = "!!str", text, 0
	// Quotes are the one style that holds any text, and that a comment can follow.
	if text == "" || strings.ContainsAny(text, "\n\t") {
		node.Style = yaml.DoubleQuotedStyle
	}
}

func setList(root *yaml.Node, key string, have, want []string) {
	if same(have, want) {
		return
	}
	list := ensure(root, key)
	become(list, yaml.SequenceNode)
	if len(list.Content) == 0 {
		list.Style = 0
	}
	var kept []string
	list.Content = slices.DeleteFunc(list.Content, func(item *yaml.Node) bool {
		text := new(reader).text(item)
		kept = append(kept, text)
		return !slices.Contains(want, text)
	})
	for _, text := range Missing(kept, want) {
		item := &yaml.Node{}
		setText(item, text)
		list.Content = append(list.Content, item)
	}
	// A comment after "key: []" cannot stay on a block list, and one after "key:" cannot stay before "[]".
	keyNode := root.Content[slices.Index(root.Content, list)-1]
	comment := cmp.Or(keyNode.LineComment, list.LineComment)
	if len(list.Content) == 0 || list.Style == yaml.FlowStyle {
		keyNode.LineComment, list.LineComment = "", comment
	} else {
		keyNode.LineComment, list.LineComment = comment, ""
	}
}

// Generated reports whether the file has only what Render would write from
// nothing: it was not adopted, and the user has added no comment and no key.
func (f *File) Generated() bool {
	fresh, err := Parse([]byte(template))
	return err == nil && len(f.root().Content) <= len(fresh.root().Content) && slices.Equal(comments(&f.document), comments(&fresh.document))
}

func comments(node *yaml.Node) []string {
	all := strings.Fields(node.HeadComment + " " + node.LineComment + " " + node.FootComment)
	for _, child := range node.Content {
		all = append(all, comments(child)...)
	}
	return all
}
