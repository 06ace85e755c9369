package ways

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/text"
)

// A Draft is what is known of a new way.
type Draft struct {
	ID, Root                 string
	Description, Vocabulary  string
	Pattern, Commands, Files string
	Gate                     bool
}

var validID = plain.Pattern(`^[\pL\pN][\pL\pN_.-]*(?:/[\pL\pN][\pL\pN_.-]*)*$`)

// Check says what is wrong with a draft.
func (d Draft) Check() error {
	if !validID().MatchString(d.ID) || strings.Contains(path.Base(d.ID)+".md", ".check.") {
		return fmt.Errorf("%q is not an id; use names joined by slashes, such as billing/refunds", d.ID)
	}
	for _, source := range []string{d.Pattern, d.Commands, d.Files} {
		if _, err := newPattern(source); err != nil {
			return err
		} else if strings.ContainsAny(source, "\r\n") {
			return errors.New("a trigger must fit on one line")
		}
	}
	if d.Gate && d.Commands+d.Files == "" {
		return errors.New("a gate needs --commands or --files, to say which calls it stops")
	}
	return nil
}

// Create writes a new way's file, and returns its path. It never replaces one.
func (c *Catalog) Create(d Draft) (string, error) {
	name := path.Base(d.ID)
	file := filepath.Join(c.Dir(d.Root), filepath.FromSlash(d.ID), name+".md")
	if w := c.Way(d.ID); w != nil && w.Root == d.Root {
		file = w.Path
	}
	if _, err := os.Lstat(file); err == nil {
		return "", fmt.Errorf("%s exists already; edit that", c.Short(file))
	}
	title := cmp.Or(plain.Line(d.Description), strings.Join(text.Words(name), " "))
	if d.Vocabulary+d.Pattern+d.Commands+d.Files == "" {
		d.Vocabulary = strings.Join(text.Keywords(name+" "+d.Description), " ")
	}
	// Prose is quoted where YAML needs that, since agent-ways may read the file too.
	prose := func(words string) string {
		quoted, _ := yaml.Marshal(plain.Line(words)) // a string always encodes
		return strings.Join(strings.Fields(string(quoted)), " ")
	}
	content := "---\ndescription: " + prose(title) + "\n"
	if d.Vocabulary != "" {
		content += "vocabulary: " + prose(d.Vocabulary) + "\n"
	}
	for _, trigger := range [][2]string{{"pattern", d.Pattern}, {"commands", d.Commands}, {"files", d.Files}} {
		if trigger[1] != "" {
			// The ends of the line are trimmed, so a space there has to be spelled out.
			source, spaced := strings.CutSuffix(trigger[1], " ")
			if spaced {
				source = strings.TrimSuffix(source, `\`) + `\s`
			}
			content += trigger[0] + ": " + source + "\n"
		}
	}
	if d.Gate {
		content += "gate: true\n"
	}
	content += "scope: agent, subagent\nrefire: normal\n---\n# " + title + "\n\n" + placeholder + "\n"
	return file, safefile.Write(file, []byte(content), safefile.Public)
}

const placeholder = "Replace this line with what the agent should do, and why."
