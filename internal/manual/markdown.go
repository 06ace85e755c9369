package manual

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// Markdown returns docs/commands.md.
func Markdown(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString("# Commands\n\n<!-- `make docs` writes this page from the help texts in cmd/git-know. -->\n\n" +
		"[Settings and limits](settings.md) has the settings, `.context.yaml` and the fields of `--json`.\n")
	writeHelp(&page, root)
	page.WriteString("\n| Command | Does |\n|---|---|\n")
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", cmd.Name(), pageName(cmd), cell(markdown(cmd.Short)))
		}
	}
	group := ""
	for _, cmd := range Commands(root)[1:] {
		if title := groupTitle(cmd); title != "" && title != group {
			group = title
			fmt.Fprintf(&page, "\n## %s\n", title)
		}
		fmt.Fprintf(&page, "\n### %s\n\n`%s`\n", cmd.CommandPath(), synopsis(cmd))
		writeHelp(&page, cmd)
	}
	return page.String()
}

func writeHelp(page *strings.Builder, cmd *cobra.Command) {
	for _, b := range description(cmd) {
		if b.verbatim {
			fmt.Fprintf(page, "\n```\n%s\n```\n", b.text)
		} else {
			fmt.Fprintf(page, "\n%s\n", markdown(b.text))
		}
	}
	for i, o := range options(cmd) {
		if i == 0 {
			page.WriteString("\n| Flag | Meaning |\n|---|---|\n")
		}
		fmt.Fprintf(page, "| `%s` | %s |\n", cell(o.form), cell(markdown(o.usage)))
	}
	fmt.Fprintf(page, "\n```sh\n%s\n```\n", unindent(cmd.Example))
}

// markdown escapes what is outside code spans.
func markdown(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer(`\`, `\\`, "<", `\<`, "*", `\*`, "~", `\~`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

func cell(text string) string { return strings.NewReplacer("|", `\|`, "\n", " ").Replace(text) }
