package adr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

var (
	adocHeading   = plain.Pattern(`^(={1,6}) +(.+?)(?: +=+)?$`)
	adocAttribute = plain.Pattern(`^:([\w-]+)!?:(?: +(.*)|$)`)
	adocSilent    = plain.Pattern(`^(?://|\[.*\]$|(?:include|image|toc|ifn?def|endif)::|\.\pL|\+$|(?:={4,}|\*{4,}|_{4,}|--)$)`)
	adocVerbatim  = plain.Pattern(`^(?:-{4,}|\.{4,}|/{4,}|\+{4,})$`)
	adocItem      = plain.Pattern(`^(\*{1,5}|\.{1,5}) +`)
	adocTerm      = plain.Pattern(`^([^:]+)::(?: +|$)`)
	adocLink      = plain.Pattern(`(?:(?:link|xref):|\b(https?:))([^\s\[]+)\[([^\]]*)\]`)
	adocCrossLink = plain.Pattern(`<<([^,>#]+)#?[^,>]*(?:, *([^>]*))?>>`)
	adocBold      = plain.Pattern(`(^|[\s|(])\*([^\s*][^*]*)\*`)
	adocCellStart = plain.Pattern(`(?:^|\s)[\d.+*<>^]*[ahms]?\|`)
	adocColumns   = plain.Pattern(`cols="?(?:(\d)\*|([^"\]]+))`)
)

// fromAsciiDoc writes as Markdown what a record needs: headings, attributes, tables, lists, links and code.
func fromAsciiDoc(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " \t")
	}
	var out []string
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if !adocVerbatim().MatchString(line) && !strings.HasPrefix(line, "|===") {
			out = append(out, adocLine(line)...)
			continue
		}
		body := lines[i+1:]
		if end := slices.Index(body, line); end >= 0 {
			body = body[:end]
		}
		switch line[0] {
		case '|':
			out = append(out, adocTable(lines[max(0, i-1)], body)...)
		case '-', '.':
			out = append(out, fenced(body)...)
		}
		i += len(body) + 1
	}
	return strings.Join(out, "\n")
}

func adocLine(line string) []string {
	if m := adocHeading().FindStringSubmatch(line); m != nil {
		return heading(len(m[1]), adocInline(m[2]))
	}
	if m := adocAttribute().FindStringSubmatch(line); m != nil {
		if label := strings.TrimPrefix(strings.TrimPrefix(m[1], "rev"), "adr-"); fieldLabels.has(folded(label)) && m[2] != "" {
			return []string{"- " + label + ": " + adocInline(m[2]), ""}
		}
		return nil
	}
	if adocSilent().MatchString(line) {
		return nil
	}
	if m := adocItem().FindStringSubmatch(line); m != nil {
		return []string{strings.Repeat("  ", len(m[1])-1) + "- " + adocInline(line[len(m[0]):])}
	}
	return []string{adocTerm().ReplaceAllString(adocInline(line), "- $1: ")}
}

// adocTable writes a table's cells in rows. The line above it may say how many columns there are, and else its first line does.
func adocTable(above string, lines []string) []string {
	var cells []string
	columns := 0
	if m := adocColumns().FindStringSubmatch(above); m != nil && m[1] != "" {
		columns = int(m[1][0] - '0')
	} else if m != nil && strings.Contains(m[2], ",") {
		columns = 1 + strings.Count(m[2], ",")
	}
	for _, line := range lines {
		parts := strings.Split(adocCellStart().ReplaceAllString(adocInline(line), "|"), "|")
		if len(cells) > 0 {
			cells[len(cells)-1] += " " + parts[0]
		}
		cells = append(cells, parts[1:]...)
		if columns == 0 && (len(parts) > 2 || line == "") {
			columns = len(cells)
		}
	}
	rows := []string{""}
	for row := range slices.Chunk(cells, cmp.Or(columns, 2)) {
		rows = append(rows, "| "+strings.Join(row, " | ")+" |")
	}
	return append(rows, "")
}

func adocInline(line string) string {
	line = adocLink().ReplaceAllStringFunc(line, func(link string) string {
		m := adocLink().FindStringSubmatch(link)
		return markdownLink(m[3], m[1]+m[2])
	})
	line = adocCrossLink().ReplaceAllStringFunc(line, func(link string) string {
		m := adocCrossLink().FindStringSubmatch(link)
		return markdownLink(m[2], m[1])
	})
	return adocBold().ReplaceAllString(strings.TrimSuffix(line, " +"), "$1**$2**")
}
