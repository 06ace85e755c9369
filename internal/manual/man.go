package manual

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/plain"
)

var codeSpan = plain.Pattern("`([^`]+)`")

// manPage returns a command's page, in the man macros.
func manPage(cmd *cobra.Command) string {
	var page strings.Builder
	// The coding line is for man, which otherwise guesses.
	fmt.Fprintf(&page, ".\\\" -*- coding: UTF-8 -*-\n.TH %q 1 \"\" %q \"git know manual\"\n.nh\n.ad l\n",
		strings.ToUpper(pageName(cmd)), "git know "+cmd.Root().Version)
	fmt.Fprintf(&page, ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n\\fB%s\\fR\n.SH DESCRIPTION\n", roff(pageName(cmd)), roff(cmd.Short), roff(synopsis(cmd)))
	for _, b := range description(cmd) {
		if b.verbatim {
			fmt.Fprintf(&page, ".PP\n.RS 4\n.nf\n%s\n.fi\n.RE\n", roff(b.text))
		} else {
			fmt.Fprintf(&page, ".PP\n%s\n", prose(b.text))
		}
	}
	group := ""
	for i, sub := range Commands(cmd)[1:] {
		if i == 0 {
			page.WriteString(".SH COMMANDS\n")
		}
		if title := groupTitle(sub); title != "" && title != group {
			group = title
			fmt.Fprintf(&page, ".SS %q\n", title)
		}
		fmt.Fprintf(&page, ".TP\n\\fB%s\\fR(1)\n%s\n", roff(pageName(sub)), prose(sub.Short))
	}
	for i, o := range options(cmd) {
		if i == 0 {
			page.WriteString(".SH OPTIONS\n")
		}
		fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n%s\n", roff(o.form), prose(o.usage))
	}
	fmt.Fprintf(&page, ".SH EXAMPLES\n.nf\n%s\n.fi\n", roff(unindent(cmd.Example)))
	if cmd.HasParent() {
		fmt.Fprintf(&page, ".SH \"SEE ALSO\"\n\\fB%s\\fR(1), for the options of every command\n", roff(pageName(cmd.Root())))
	}
	return page.String()
}

// roff escapes text, so that what is copied from a page can be typed.
func roff(text string) string {
	text = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "^", `\(ha`, "~", `\(ti`).Replace(text)
	return strings.ReplaceAll("\n"+text, "\n.", "\n\\&.")[1:]
}

func prose(text string) string { return codeSpan().ReplaceAllString(roff(text), `\fB$1\fR`) }
