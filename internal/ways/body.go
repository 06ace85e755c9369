package ways

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

const (
	maxFileBytes = 256 << 10
	// A longer body may not fit in one hook call, once it is escaped and labelled.
	maxWholeBytes = 9400
)

//go:embed builtin
var builtinFiles embed.FS

// readBytes reads a regular file of a bounded size.
func readBytes(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		err = fmt.Errorf("it is over the limit of %d KiB", maxFileBytes>>10)
	}
	return data, errors.Join(err, file.Close())
}

// readText is readBytes for a file as people save it.
func readText(path string) (string, error) {
	data, err := readBytes(path)
	if err == nil {
		data, err = plain.Decode(data)
	}
	return string(data), err
}

// Source returns the way's whole file.
func (w *Way) Source() (string, error) {
	if w.Root == Builtin {
		data, err := builtinFiles.ReadFile(w.Path)
		return strings.ReplaceAll(string(data), "\r\n", "\n"), err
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

// A section is a heading, and the text up to the next one of that level or above.
type section struct{ heading, text string }

// sections splits Markdown at its headings of a level. The first has no
// heading, and also holds whatever is under a higher one.
func sections(body string, level int) []section {
	all, current, fenced := [][]string{{""}}, 0, false
	for line := range strings.Lines(body) {
		fenced = fenced != isFence(line)
		marks, heading, _ := strings.Cut(line, " ")
		isHeading := !fenced && marks != "" && strings.Trim(marks, "#") == ""
		if isHeading && len(marks) == level {
			all, current = append(all, []string{strings.TrimSpace(heading)}), len(all)
			continue
		}
		if isHeading && len(marks) < level {
			current = 0
		}
		all[current] = append(all[current], line)
	}
	split := make([]section, len(all))
	for i, lines := range all {
		split[i] = section{lines[0], strings.TrimSpace(strings.Join(lines[1:], ""))}
	}
	return split
}

// isFence is not fooled by the ~~~^^^ under a line of a Python traceback.
func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1 || strings.HasPrefix(line, "~~~") && strings.Trim(line, "~^") != "" || line == "~~~"
}

func titleOf(body string) string {
	if all := sections(body, 1); len(all) > 1 {
		return plain.Clip(plain.Line(all[1].heading), 120)
	}
	return ""
}

// splitStages returns the numbered ### headings under "## Stages", if there are
// several, and the rest of the body.
func splitStages(body string) (rest string, stages []section) {
	if !strings.Contains(body, "## Stages") {
		return body, nil
	}
	for _, s := range sections(body, 2) {
		if name, _, _ := strings.Cut(s.heading, " ("); name != "Stages" {
			rest += strings.TrimPrefix("## "+s.heading+"\n", "## \n") + s.text + "\n\n"
			continue
		}
		for _, stage := range sections(s.text, 3) {
			if name := strings.TrimLeft(stage.heading, "0123456789"); name != stage.heading {
				stages = append(stages, section{strings.TrimLeft(name, ".): "), stage.text})
			} else {
				rest += strings.TrimPrefix("### "+stage.heading+"\n", "### \n") + stage.text + "\n\n"
			}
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
	return strings.TrimSpace(fmt.Sprintf("%s\n\n## Stage %d of %d: %s\n%s\n\n%s", intro, n, len(stages), stages[n-1].heading, stages[n-1].text, next)), nil
}

// Reminder returns a check's text. The anchor recalls the way, for an agent that saw it long ago.
func (w *Way) Reminder(withAnchor bool) (string, error) {
	body, err := w.Body()
	var anchor, check string
	for _, s := range sections(body, 2) {
		switch strings.ToLower(s.heading) {
		case "anchor":
			anchor = s.text
		case "check":
			check = s.text
		}
	}
	if !withAnchor {
		anchor = ""
	}
	return strings.TrimSpace(anchor + "\n\n" + cmp.Or(check, body)), err
}
