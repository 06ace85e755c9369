package ways

import (
	"errors"
	"strings"
	"unicode"

	"github.com/git-know/git-know/internal/text/markdown"
)

// A document is a way's file, taken apart.
type document struct {
	fields []markdown.Field
	body   string
}

var errNoFrontMatter = errors.New("it has no front matter; a way starts with a line of ---")

func parseDocument(text string) (document, error) {
	front, body, err := markdown.SplitFront(text)
	if errors.Is(err, markdown.ErrNoFront) {
		return document{}, errNoFrontMatter
	}
	return document{markdown.Fields(front), strings.TrimRight(body, "\n")}, err
}

// wordsOf returns a field's words, however the list of them was written.
func wordsOf(f markdown.Field) []string {
	return strings.FieldsFunc(strings.Join(f.List(), " "), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`,[]"'`, r)
	})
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
