package ways

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

const (
	maxFileBytes = 256 << 10
	// A longer body may not fit in one hook call, once it is escaped and labelled.
	maxWholeBytes = 9400
)

//go:embed builtin
var builtinFiles embed.FS

// readText reads a file as people save it.
func readText(path string) (string, error) {
	return plain.ReadText(os.DirFS(filepath.Dir(path)), filepath.Base(path), maxFileBytes)
}

// Source returns the way's whole file.
func (w *Way) Source() (string, error) {
	if w.Root == Builtin {
		return plain.ReadText(builtinFiles, w.Path, maxFileBytes)
	}
	return readText(w.Path)
}

// Body returns what follows the front matter.
func (w *Way) Body() (string, error) {
	source, err := w.Source()
	doc, parseErr := parseDocument(source)
	if err = cmp.Or(err, parseErr); err != nil {
		return "", fmt.Errorf("%s: %w", w.Path, err)
	}
	return plain.Text(doc.body), nil
}

// splitStages returns the numbered ### headings under "## Stages", if there are
// several, and the rest of the body.
func splitStages(body string) (rest string, stages []markdown.Section) {
	if !strings.Contains(body, "Stages") {
		return body, nil
	}
	inStages := false
	for _, s := range markdown.Sections(body, 1, 2, 3) {
		if s.Level < 3 {
			name, _, _ := strings.Cut(s.Heading, " (")
			inStages = s.Level == 2 && name == "Stages"
		}
		unnumbered := strings.TrimLeft(s.Heading, "0123456789")
		switch {
		case inStages && unnumbered != s.Heading:
			s.Heading = strings.TrimLeft(unnumbered, ".): ")
			stages = append(stages, s)
		case s.Level == 0, inStages && s.Level == 2:
			rest += s.Text + "\n\n"
		default:
			rest += strings.Repeat("#", s.Level) + " " + s.Heading + "\n" + s.Text + "\n\n"
		}
	}
	if len(stages) < 2 {
		return body, nil
	}
	return strings.TrimSpace(rest), stages
}

// Stage returns what to tell the agent at a stage of a strategy, counted from 1.
func (w *Way) Stage(n int) (string, error) {
	body, err := w.Body()
	intro, stages := splitStages(body)
	if err != nil || n < 1 || n > len(stages) {
		return "", err
	}
	next := "Do this stage and no more in this turn; the next comes with the user's next message. They can say \"stop the strategy\"."
	if n == len(stages) {
		next = "This is the last stage."
	}
	if n > 1 {
		intro = "# " + w.Title + "\nIf the user has moved on to something else, ignore this."
	}
	stage := fmt.Sprintf("## Stage %d of %d: %s\n%s", n, len(stages), stages[n-1].Heading, stages[n-1].Text)
	return strings.TrimSpace(intro + "\n\n" + stage + "\n\n" + next), nil
}

// Reminder returns a check's text. The anchor recalls the way, for an agent that saw it long ago.
func (w *Way) Reminder(withAnchor bool) (string, error) {
	body, err := w.Body()
	var anchor, check string
	for _, s := range markdown.Sections(body, 1, 2) {
		switch {
		case s.Level != 2:
		case withAnchor && strings.EqualFold(s.Heading, "anchor"):
			anchor = s.Text
		case strings.EqualFold(s.Heading, "check"):
			check = s.Text
		}
	}
	return strings.TrimSpace(anchor + "\n\n" + cmp.Or(check, body)), err
}
