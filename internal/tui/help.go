package tui

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

func (d *dashboard) help() *page {
	p := &page{title: "Help"}
	if len(d.warnings) > 0 {
		p.paragraphs(warning(d.warnings.String()))
	}
	p.section("Keys")
	for _, key := range [][2]string{
		{"1–8  ← →  tab", "Change the pane"},
		{"↑ ↓  j k", "Move; also PgUp, PgDn, Home and End"},
		{"enter", "Open a page; in it, tab picks a link and enter follows it"},
		{"esc", "Go back"},
		{"f", "Find in the list"},
		{"space", "Mark a snapshot to compare the others with"},
		{"/", "Enter a command; tab completes it"},
		{"q", "Quit"},
	} {
		p.item(name(fmt.Sprintf("%-15s", key[0])), text(key[1]))
	}
	p.section("Commands")
	for _, c := range d.commands {
		p.item(name(fmt.Sprintf("/%-14s", c.Name())), text(c.Short))
	}
	p.gap()
	p.add(dim("They take the same flags as in the shell, and a text needs no quotes:"))
	p.add(text("/decide Dates are UTC -r servers span time zones --file report/rows.go"))
	return p
}

// usage describes a command above the prompt.
func (c slashCommand) usage() *page {
	p := &page{title: "/" + c.Use}
	p.add(text(c.Short))
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "json" || strings.HasPrefix(flag.Name, "remove-") {
			return
		}
		spelling := "--" + flag.Name
		if flag.Shorthand != "" {
			spelling = "-" + flag.Shorthand + ", " + spelling
		}
		_, about := pflag.UnquoteUsage(flag)
		p.item(name(fmt.Sprintf("%-16s ", spelling)), dim(about))
	})
	return p
}

func welcome() *page {
	p := &page{title: "Welcome"}
	p.markdown("# git know is not set up in this repository\n\n" +
		"It keeps your task, decisions and rejections in git, and briefs a coding agent on what it lost at a compaction.\n\n" +
		"- Type `/init` to set it up. No tracked file changes.\n" +
		"- For the agents' hooks too, run `git know install` in a shell.")
	return p
}

// hints returns the keys that matter most now, as key and action in turn.
func (d *dashboard) hints() []string {
	var hints []string
	switch p := d.pane(); {
	case d.output == nil && !d.state.enabled:
	case d.followsLinks():
		hints = []string{"↑↓", "scroll", "tab", "link", "enter", "follow", "esc", "back"}
	case d.output != nil || p.reading:
		hints = []string{"↑↓", "scroll", "esc", "back"}
	case p.list == nil && len(p.page.links) > 0:
		hints = []string{"←→", "pane", "↑↓", "scroll", "enter", "links", "f", "find"}
	case p.list == nil:
		hints = []string{"←→", "pane", "↑↓", "scroll", "f", "find"}
	case p.words != "":
		hints = []string{"↑↓", "move", "enter", "open", "f", "find", "esc", "show all"}
	case len(p.rows) == 0:
		hints = []string{"←→", "pane"}
	case p.compares:
		hints = []string{"↑↓", "move", "enter", "open", "space", "compare with this"}
	default:
		hints = []string{"←→", "pane", "↑↓", "move", "enter", "open", "f", "find"}
	}
	if d.output != nil {
		return append(hints, "/", "command")
	}
	return append(hints, "/", "command", "?", "help", "q", "quit")
}
