// Package jsonedit edits a JSON settings file in place. It appends to
// lists in the file's own style, and can take out again exactly the bytes that
// it put in, whatever the user has changed around them.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/git-know/git-know/internal/plain"
)

// A Receipt says what Append found, so that Remove can put it back. It holds
// none of the file's content, which may include secrets.
type Receipt struct {
	// Created lists the objects and lists that did not exist, as JSON pointers.
	// "" is the top-level object.
	Created []string `json:"created,omitempty"`
	// Empty has the white space in each one that existed and was empty.
	Empty map[string]string `json:"empty,omitempty"`
	// Blank is the content of a file that existed and held no JSON.
	Blank *string `json:"blank,omitempty"`
}

// A File is a parsed settings file.
type File struct {
	Receipt Receipt
	root    hujson.Value
	mark    string // the byte-order mark, if it has one
	newline string
	indent  string // "" if the file is all on one line
}

// Parse reads a file's content, which is nil if there is no file. Receipt is
// that of earlier edits, if there were any.
func Parse(data []byte, receipt Receipt) (*File, error) {
	f := &File{Receipt: receipt, newline: "\n", indent: "  "}
	body, marked := bytes.CutPrefix(data, []byte(plain.ByteOrderMark))
	if len(bytes.TrimSpace(body)) == 0 {
		if f.Receipt = (Receipt{Created: []string{""}}); data != nil {
			f.Receipt.Blank = new(string(data))
		}
		body = []byte("{}\n")
	} else if marked {
		f.mark = plain.ByteOrderMark
	}
	if err := json.Unmarshal(body, new(json.RawMessage)); err != nil {
		return nil, whyNotJSON(body, err)
	}
	var err error
	if f.root, err = hujson.Parse(body); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	top, ok := f.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it does not hold a JSON object")
	}
	if bytes.Contains(body, []byte("\r\n")) {
		f.newline = "\r\n"
	}
	if len(top.Members) > 0 {
		space := string(top.Members[0].Name.BeforeExtra)
		f.indent = space[strings.LastIndexByte(space, '\n')+1:]
		if !strings.Contains(space, "\n") {
			f.indent = ""
		}
	}
	return f, nil
}

// whyNotJSON names the cause. UTF-16 is refused and not converted, since the file is written back byte for byte.
func whyNotJSON(body []byte, err error) error {
	_, decodeErr := plain.Decode(body)
	switch {
	case errors.Is(decodeErr, plain.ErrNotText):
		return decodeErr
	case decodeErr == nil && !utf8.Valid(body):
		return errors.New("it is saved as UTF-16; save it as UTF-8")
	}
	line := 1
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line += bytes.Count(body[:max(0, syntax.Offset-1)], []byte("\n"))
	}
	return fmt.Errorf("it is not JSON: line %d: %w", line, err)
}

// Bytes returns the file's content, or nil if there should be no file.
func (f *File) Bytes() []byte {
	if length(&f.root) == 0 && slices.Contains(f.Receipt.Created, "") {
		if f.Receipt.Blank == nil {
			return nil
		}
		return []byte(*f.Receipt.Blank)
	}
	return append([]byte(f.mark), f.root.Pack()...)
}

// Items returns the elements of the list at a JSON pointer, or none if there is no list.
func (f *File) Items(pointer string) (items []json.RawMessage) {
	if value := f.root.Find(pointer); value != nil {
		if list, ok := value.Value.(*hujson.Array); ok {
			for _, element := range list.Elements {
				items = append(items, element.Pack())
			}
		}
	}
	return items
}

// Keys returns the names in the object at a JSON pointer.
func (f *File) Keys(pointer string) (keys []string) {
	if value := f.root.Find(pointer); value != nil {
		if object, ok := value.Value.(*hujson.Object); ok {
			for _, member := range object.Members {
				keys = append(keys, name(member))
			}
		}
	}
	return keys
}

func name(member hujson.ObjectMember) string {
	literal, _ := member.Name.Value.(hujson.Literal) // always, in valid JSON
	return literal.String()
}

func length(value *hujson.Value) int {
	switch v := value.Value.(type) {
	case *hujson.Object:
		return len(v.Members)
	case *hujson.Array:
		return len(v.Elements)
	}
	return -1
}

// closing returns the white space before the bracket that closes an object or a list.
func closing(value *hujson.Value) *hujson.Extra {
	if object, ok := value.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	list, _ := value.Value.(*hujson.Array) // callers have checked that it is one of the two
	return &list.AfterExtra
}

// lineStart is the white space before something at a depth.
func (f *File) lineStart(depth int) hujson.Extra {
	if f.indent == "" {
		return nil
	}
	return hujson.Extra(f.newline + strings.Repeat(f.indent, depth))
}

// Append adds an element to the list at a JSON pointer, and creates what is missing on the way.
func (f *File) Append(pointer string, element json.RawMessage) error {
	names := strings.Split(pointer, "/")[1:]
	value, at := &f.root, ""
	for depth, key := range names {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			return fmt.Errorf("%q is not an object", names[depth-1])
		}
		if count := len(slices.DeleteFunc(f.Keys(at), func(other string) bool { return other != key })); count > 1 {
			return fmt.Errorf("%q appears twice", key)
		} else if count == 0 {
			member := hujson.ObjectMember{
				Name:  hujson.Value{BeforeExtra: f.lineStart(depth + 1), Value: hujson.String(key)},
				Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: &hujson.Object{}},
			}
			if depth == len(names)-1 {
				member.Value.Value = &hujson.Array{}
			}
			f.open(value, at, depth)
			object.Members, f.Receipt.Created = append(object.Members, member), append(f.Receipt.Created, at+"/"+key)
		}
		at += "/" + key
		value = f.root.Find(at)
	}
	list, ok := value.Value.(*hujson.Array)
	if !ok {
		return fmt.Errorf("%q is not a list", names[len(names)-1])
	}
	if f.indent != "" {
		var spread bytes.Buffer
		if err := json.Indent(&spread, element, strings.Repeat(f.indent, len(names)+1), f.indent); err != nil {
			return err
		}
		element = bytes.ReplaceAll(spread.Bytes(), []byte("\n"), []byte(f.newline))
	}
	parsed, err := hujson.Parse(element)
	if err != nil {
		return err
	}
	parsed.BeforeExtra, parsed.AfterExtra = f.lineStart(len(names)+1), nil
	f.open(value, at, len(names))
	list.Elements = append(list.Elements, parsed)
	return nil
}

// open moves the closing bracket of an empty object or list to a line of its own.
func (f *File) open(value *hujson.Value, pointer string, depth int) {
	if length(value) > 0 {
		return
	}
	if !slices.Contains(f.Receipt.Created, pointer) {
		if f.Receipt.Empty == nil {
			f.Receipt.Empty = map[string]string{}
		}
		f.Receipt.Empty[pointer] = string(*closing(value))
	}
	*closing(value) = f.lineStart(depth)
}

// Remove takes an element out of the list at a JSON pointer. What that leaves
// empty goes too, unless it was there, and empty, before Append.
func (f *File) Remove(pointer string, i int) {
	for {
		value := f.root.Find(pointer)
		switch v := value.Value.(type) {
		case *hujson.Array:
			if v.Elements = slices.Delete(v.Elements, i, i+1); len(v.Elements) > 0 {
				v.Elements[len(v.Elements)-1].AfterExtra = nil // or it would get a trailing comma
			}
		case *hujson.Object:
			if v.Members = slices.Delete(v.Members, i, i+1); len(v.Members) > 0 {
				v.Members[len(v.Members)-1].Value.AfterExtra = nil
			}
		}
		if length(value) > 0 {
			return
		}
		space, wasEmpty := f.Receipt.Empty[pointer]
		if *closing(value) = hujson.Extra(space); wasEmpty || pointer == "" {
			return
		}
		cut := strings.LastIndexByte(pointer, '/')
		if i = slices.Index(f.Keys(pointer[:cut]), pointer[cut+1:]); i < 0 { // an element of a list, which is the caller's to remove
			return
		}
		pointer = pointer[:cut]
	}
}
