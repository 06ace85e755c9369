package adr

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

var (
	rstDirective = plain.Pattern(`^\s*\.\.(?: +([\w-]+)::\s*(.*)| .*|$)`)
	rstField     = plain.Pattern(`^:([^:\x60]+):(?:\s+|$)`)
	rstLink      = plain.Pattern("`([^`<]*?)\\s*<([^`>]+)>`_+")
	rstDocument  = plain.Pattern(":(?:doc|ref):`(?:([^`<]*?)\\s*<)?([^`<>]+)>?`")
	rstReference = plain.Pattern("`([^`]+)`_+\\b")
	rstRole      = plain.Pattern(":[\\w:-]+:`")
	rstItem      = plain.Pattern(`^(\s*)#\. `)
	rstTableRule = plain.Pattern(`^=+(?: +=+)+$`)
	rstGridRule  = plain.Pattern(`^\s*\+[-=+]+\+$`)
	rstCell      = plain.Pattern(`^\s*(\* +)?-(?: +|$)(.*)`)
	columnGap    = plain.Pattern(` {2,}`)
)

// fromRestructuredText writes as Markdown what a record needs: headings, fields, tables, lists, links and code.
func fromRestructuredText(text string) string {
	c := rstConverter{lines: strings.Split(text, "\n")}
	for i := range c.lines {
		c.lines[i] = strings.TrimRight(c.lines[i], " \t")
	}
	for len(c.lines) > 0 {
		c.convertNext()
	}
	return strings.Join(c.out, "\n")
}

type rstConverter struct {
	lines, out []string
	styles     []string // of the headings so far; the order in which they appear gives their levels
}

func (c *rstConverter) take(n int) []string {
	taken := c.lines[:min(n, len(c.lines))]
	c.lines = c.lines[len(taken):]
	return taken
}

func (c *rstConverter) write(lines ...string) { c.out = append(c.out, lines...) }

func (c *rstConverter) isAdornmentAt(i int) bool {
	if i >= len(c.lines) || len(c.lines[i]) < 3 {
		return false
	}
	line := c.lines[i]
	return strings.ContainsAny(line[:1], "=-~^*#+\"'`_.:") && strings.Trim(line, line[:1]) == ""
}

func (c *rstConverter) convertNext() {
	switch line := c.lines[0]; {
	case c.isAdornmentAt(0) && c.isAdornmentAt(2) && c.lines[1] != "":
		c.heading(c.take(3)[1], "over"+line[:1])
	case line != "" && indentOf(line) == 0 && c.isAdornmentAt(1):
		c.heading(line, c.take(2)[1][:1])
	case rstDirective().MatchString(line):
		c.directive()
	case rstTableRule().MatchString(line):
		for c.take(1); len(c.lines) > 0 && c.lines[0] != ""; c.take(1) {
			c.write("| " + columnGap().ReplaceAllString(rstInline(c.lines[0]), " | ") + " |")
		}
	case rstGridRule().MatchString(line), c.isAdornmentAt(0):
		c.take(1)
	case strings.HasSuffix(line, "::"):
		c.take(1)
		c.write(rstInline(strings.TrimSuffix(line, ":")))
		c.write(fenced(c.takeBlock(indentOf(line)))...)
	case rstField().MatchString(line):
		c.write(rstField().ReplaceAllString(rstInline(c.take(1)[0]), "- $1: "))
	default:
		c.write(rstItem().ReplaceAllString(rstInline(c.take(1)[0]), "${1}1. "))
	}
}

func (c *rstConverter) heading(text, style string) {
	if !slices.Contains(c.styles, style) {
		c.styles = append(c.styles, style)
	}
	c.write(heading(1+slices.Index(c.styles, style), rstInline(text))...)
}

// takeBlock takes the lines that are indented further than this.
func (c *rstConverter) takeBlock(indent int) []string {
	n := 0
	for n < len(c.lines) && (c.lines[n] == "" || indentOf(c.lines[n]) > indent) {
		n++
	}
	return c.take(n)
}

// directive keeps code, tables and admonitions. Any other, and a comment, says nothing.
func (c *rstConverter) directive() {
	line := c.take(1)[0]
	m := rstDirective().FindStringSubmatch(line)
	body := slices.DeleteFunc(slices.Clone(c.takeBlock(indentOf(line))), func(line string) bool {
		return rstField().MatchString(strings.TrimSpace(line)) // its options
	})
	c.write("")
	switch strings.ToLower(m[1]) {
	case "code", "code-block", "sourcecode":
		c.write(fenced(body)...)
	case "note", "warning", "important", "attention", "caution", "admonition":
		for _, line := range append([]string{m[2]}, body...) {
			c.write("> " + rstInline(strings.TrimSpace(line)))
		}
	case "list-table":
		for _, line := range body {
			if cell := rstCell().FindStringSubmatch(line); cell != nil {
				if cell[1] != "" {
					c.write("|")
				}
				c.out[len(c.out)-1] += " " + rstInline(cell[2]) + " |"
			}
		}
	}
	c.write("")
}

func rstInline(line string) string {
	line = rstDocument().ReplaceAllStringFunc(line, func(role string) string {
		m := rstDocument().FindStringSubmatch(role)
		return markdownLink(m[1], m[2])
	})
	line = rstLink().ReplaceAllStringFunc(line, func(link string) string {
		m := rstLink().FindStringSubmatch(link)
		return markdownLink(m[1], m[2])
	})
	line = rstReference().ReplaceAllString(line, "$1")
	return strings.ReplaceAll(rstRole().ReplaceAllString(line, "`"), "``", "`")
}
