// Package notes cuts the Markdown that agents are given, or keep for themselves, into notes that can each stand alone.
package notes

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

const (
	maxNotes = 2000 // in one file
	// A list that a sentence leads into stays whole up to this length, which is what an agent is shown of a record.
	shortList = 300
	longest   = 2000
)

// A Note is an item of a list or a paragraph, under the heading that says what it is about.
type Note struct{ Text, Reason string }

// A File is what one file holds.
type File struct {
	Notes    []Note
	Includes []string // the Markdown files that it pulls in with @path, as it names them
	Globs    []string // the files that it applies to, if it says
}

var (
	include = plain.Pattern(`(?i)(?:^|\s)@([\w./-]+\.md)\b`)
	// These say what the file is, and nothing of the project.
	fileTitle   = plain.Pattern(`(?i)\.mdc?\b|^(?:claude|agents?|gemini|memory|project memory|rules|(?:agent |repository )?(?:instructions|guidelines))$`)
	boilerplate = plain.Pattern(`(?i)^this file provides guidance to [^\n]*(?:\n[^\n]*)?repository\.$`)
	indexLine   = plain.Pattern(`^\[[^\]]*\]\([^/)]+\.md\)`)
	whyLine     = plain.Pattern(`(?im)^\*\*why:?\*\*:?[ \t]*(.+(?:\n[^*\n].*)*)\n?`)
)

// Instructions reads a file such as AGENTS.md, or a rule of Cursor's.
func Instructions(text string) (File, error) {
	var file File
	front, body, _ := markdown.SplitFront(plain.Text(text)) // it needs none
	for _, field := range markdown.Fields(front) {
		if slices.Contains([]string{"globs", "paths", "applyto"}, strings.ToLower(field.Key)) {
			file.Globs = strings.FieldsFunc(strings.Join(field.List(), ","), func(r rune) bool { return strings.ContainsRune(`, "'[]`, r) })
		}
	}
	for _, b := range markdown.Blocks(body) {
		if b.Kind == markdown.Paragraph {
			for _, m := range include().FindAllStringSubmatch(b.Text, -1) {
				file.Includes = append(file.Includes, m[1])
			}
		}
	}
	file.Notes = split(body, func(text string) bool {
		return boilerplate().MatchString(text) || strings.TrimSpace(include().ReplaceAllString(text, "")) == ""
	})
	return file, checkCount(file.Notes)
}

// Memory reads a file of an agent's own memory. One with front matter is about one thing, and so is one note.
func Memory(name, text string) (File, error) {
	front, body, err := markdown.SplitFront(plain.Text(text))
	if err != nil || plain.Len(body) > longest {
		isIndex := strings.EqualFold(path.Base(name), "MEMORY.md")
		all := split(body, func(text string) bool { return isIndex && indexLine().MatchString(text) })
		return File{Notes: all}, checkCount(all)
	}
	var note Note
	if m := whyLine().FindStringSubmatch(body); m != nil {
		note.Reason = plain.Line(m[1])
		body = strings.Replace(body, m[0], "", 1)
	}
	note.Text = tidy(body)
	for _, field := range markdown.Fields(front) {
		if strings.EqualFold(field.Key, "description") && note.Text == "" {
			note.Text = plain.Clip(field.Text(), longest)
		}
	}
	if note.Text == "" {
		return File{}, nil
	}
	return File{Notes: []Note{note}}, nil
}

func checkCount(all []Note) error {
	if len(all) > maxNotes {
		return fmt.Errorf("it has over %d paragraphs and items; split it", maxNotes)
	}
	return nil
}

// tidy drops what editors differ in: empty lines, and spaces at the ends of lines.
func tidy(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// split returns a text's notes, but for those that say nothing.
func split(body string, saysNothing func(text string) bool) (all []Note) {
	for _, section := range markdown.Sections(body, 1, 2, 3, 4, 5, 6) {
		subject := strings.Trim(plain.Clip(plain.Line(section.Heading), 200), "*:") + ": "
		if section.Heading == "" || fileTitle().MatchString(section.Heading) && section.Level == 1 {
			subject = ""
		}
		units := slices.DeleteFunc(unitsOf(section.Text), func(u unit) bool { return saysNothing(u.text) })
		for _, text := range joinLeadIns(units) {
			for _, piece := range pieces(text) {
				all = append(all, Note{Text: subject + piece})
			}
		}
	}
	return all
}

// A unit is a paragraph, or an item with all that is nested in it, and the code that follows either.
type unit struct {
	text       string
	isItem     bool
	isNumbered bool
}

func unitsOf(text string) (units []unit) {
	for _, b := range markdown.Blocks(text) {
		said := plain.Line(b.Text)
		if b.IsCode() || strings.HasPrefix(said, "|") {
			said = tidy(b.Text)
		}
		startsUnit := b.Depth == 0 && !b.IsCode() || b.Depth == 1 && b.Marker != ""
		switch {
		case b.Kind == markdown.Comment || b.Kind == markdown.Rule || said == "":
		case startsUnit || units == nil:
			units = append(units, unit{said, b.Depth > 0, b.Depth > 0 && !b.IsBullet()})
		case b.Marker != "":
			units[len(units)-1].text += "\n- " + said
		default:
			units[len(units)-1].text += "\n" + said
		}
	}
	return units
}

func leadsIn(text string) bool { return strings.HasSuffix(strings.TrimRight(text, "*_"), ":") }

// joinLeadIns keeps a sentence such as "Never do these:" with what it leads into, without which that would say
// the opposite. Numbered steps stay together too.
func joinLeadIns(units []unit) (texts []string) {
	for len(units) > 0 {
		lead := ""
		for len(units) > 1 && !units[0].isItem && leadsIn(units[0].text) {
			lead += units[0].text + " "
			units = units[1:]
		}
		group := []string{units[0].text}
		for first := units[0]; first.isItem && len(group) < len(units) && units[len(group)].isItem; {
			group = append(group, units[len(group)].text)
		}
		whole := strings.TrimSpace(strings.TrimSpace(lead) + "\n- " + strings.Join(group, "\n- "))
		if belongsTogether := lead != "" || units[0].isNumbered; len(group) > 1 && belongsTogether && plain.Len(whole) <= shortList {
			texts = append(texts, whole)
		} else {
			for _, text := range group {
				texts = append(texts, plain.Clip(lead, longest/4)+text)
			}
		}
		units = units[len(group):]
	}
	return texts
}

// pieces cuts a text that is too long for a record, between lines or words if it can.
func pieces(text string) (all []string) {
	for rest := []rune(text); len(rest) > 0; {
		piece := string(rest[:min(len(rest), longest)])
		for _, gap := range []string{"\n", " "} {
			if at := strings.LastIndex(piece, gap); len(rest) > longest && at > len(piece)/2 {
				piece = piece[:at]
				break
			}
		}
		rest = rest[plain.Len(piece):]
		if piece = strings.TrimSpace(piece); piece != "" {
			all = append(all, piece)
		}
	}
	return all
}
