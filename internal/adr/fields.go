package adr

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

// A field is a label and its value: in the front matter, on a line, in a table, or as a section.
type field struct{ label, value string }

const (
	successionLabels phrases = `supersedes, superseded by, superceded by, supercedes, replaces, replaced by`
	fieldLabels              = statusLabels + "," + doubtfulStatusLabels + "," + dateLabels + "," + titleLabels + "," + successionLabels
)

var (
	// A line may have several fields, with a mark or bold type between them.
	labelled   = plain.Pattern(`(?:^|[·•|;,.—–] |<br ?/?>| \*\*)[^\pL\pN\[(]*(?:\d+\. )?(\pL[\pL_ -]{0,30}?)[*_"' ]*(?:[:：]+|= )[*_]*`)
	unlabelled = plain.Pattern(`^[^\pL\pN]*(\pL+)[*_]*(?:\s+(.*)|$)`)
	tableRule  = plain.Pattern(`^[\s|:+=-]+$`)
)

// fieldsOnLine returns the fields of one line. A value runs up to the next label.
func fieldsOnLine(line string) (fields []field) {
	labels := labelled().FindAllStringSubmatchIndex(line, -1)
	for i, at := range labels {
		end := len(line)
		if i+1 < len(labels) {
			end = labels[i+1][0]
		}
		if label := folded(line[at[2]:at[3]]); fieldLabels.has(label) {
			fields = append(fields, field{label, strings.Trim(line[at[1]:end], " \t|\"'")})
		}
	}
	if m := unlabelled().FindStringSubmatch(line); labels == nil && m != nil && statusLabels.has(folded(m[1])) {
		if m[2] == "" || bareStatus(m[2]) != Unclear {
			fields = append(fields, field{folded(m[1]), m[2]})
		}
	}
	return fields
}

// fieldsIn returns the fields on some lines, and in the tables among them.
func fieldsIn(lines []string) (fields []field) {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.TrimSpace(line) == "" })
	for len(lines) > 0 {
		if rows, length := tableAt(lines); length > 0 {
			fields = append(fields, fieldsOfTable(rows)...)
			lines = lines[length:]
			continue
		}
		found := fieldsOnLine(lines[0])
		lines = lines[1:]
		if len(found) == 1 && found[0].value == "" && len(lines) > 0 && !labelled().MatchString(lines[0]) {
			found[0].value = lines[0]
		}
		fields = append(fields, found...)
	}
	return fields
}

// tableAt returns the cells of the table that some lines start with, and how many lines it has.
func tableAt(lines []string) (rows [][]string, length int) {
	hasRule := len(lines) > 1 && strings.Contains(lines[1], "|") && tableRule().MatchString(lines[1])
	if !hasRule && !strings.HasPrefix(strings.TrimSpace(lines[0]), "|") {
		return nil, 0
	}
	for ; length < len(lines) && strings.Contains(lines[length], "|"); length++ {
		if line := strings.TrimSpace(lines[length]); !tableRule().MatchString(line) {
			rows = append(rows, strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|"))
		}
	}
	return rows, length
}

// fieldsOfTable reads a table whose labels are its first row, or else each before its value.
func fieldsOfTable(rows [][]string) (fields []field) {
	for r, row := range rows {
		for c, cell := range row {
			label := folded(cell)
			switch {
			case !fieldLabels.has(label):
				fields = append(fields, fieldsOnLine(strings.TrimSpace(cell))...)
			case r == 0 && hasLabelsAcross(rows):
				fields = append(fields, field{label, column(rows[1:], c)})
			case c+1 < len(row):
				fields = append(fields, field{label, strings.TrimSpace(row[c+1])})
			}
		}
	}
	return fields
}

func hasLabelsAcross(rows [][]string) bool {
	isValue := func(cell string) bool { return statusIn(cell) != Unclear || !parseDate(cell).IsZero() }
	startsWithLabel := func(row []string) bool { return fieldLabels.has(folded(row[0])) }
	return len(rows) > 1 && !slices.ContainsFunc(rows[0][1:], isValue) && !slices.ContainsFunc(rows[1:], startsWithLabel)
}

// column returns a column's cells, a line each. In a history, each has its row's date.
func column(rows [][]string, c int) string {
	var lines []string
	for _, row := range rows {
		if c >= len(row) {
			continue
		}
		line := strings.TrimSpace(row[c])
		if len(rows) > 1 {
			line = dateText().FindString(strings.Join(row, " ")) + " " + line
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// head returns the sections that come before a record's content.
func (d document) head() []markdown.Section {
	const most = 5
	end := slices.IndexFunc(d.sections, func(s markdown.Section) bool { return rank(s, contentHeadings) >= 0 && !d.isTitle(s) })
	if end < 0 || end > most {
		end = min(2, len(d.sections))
	}
	return d.sections[:end]
}

// fields returns the status, the date and the like, the front matter's first.
func (d document) fields() (fields []field) {
	for _, f := range d.front {
		if value := f.Text(); value != "" && value != "[]" && fieldLabels.has(folded(f.Key)) {
			fields = append(fields, field{folded(f.Key), value})
		}
	}
	for _, s := range d.head() {
		fields = append(fields, fieldsIn(proseLines(s))...)
	}
	seen := map[string]bool{} // a later section of the same name is about an option, or a part
	for i, s := range d.sections {
		label, rest := splitHeading(s.Heading, fieldLabels)
		if label == "" || seen[label] {
			continue
		}
		seen[label] = true
		lines := proseLines(s)
		if rest != "" {
			lines = append([]string{rest}, lines...)
		} else if s.Text == "" && i+1 < len(d.sections) && bareStatus(d.sections[i+1].Heading) != Unclear {
			lines = []string{d.sections[i+1].Heading}
		}
		inside := fieldsIn(lines)
		if fields = append(fields, inside...); valueOf(inside, statusLabels+","+doubtfulStatusLabels) == "" {
			fields = append(fields, field{label, strings.Join(lines, "\n")})
		}
	}
	return fields
}

// lateFields returns the fields of the main sections after the head, where a few projects sign off.
func (d document) lateFields() (fields []field) {
	for _, s := range d.sections[len(d.head()):] {
		if s.Level > 2 || rank(s, optionsHeadings+","+argumentHeadings) >= 0 {
			continue
		}
		for _, line := range proseLines(s) {
			if !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "|") {
				fields = append(fields, fieldsOnLine(line)...)
			}
		}
	}
	return fields
}

// valueOf returns the first value that has one of some labels, or "".
func valueOf(fields []field, labels phrases) string {
	for _, f := range fields {
		if labels.has(f.label) && f.value != "" {
			return f.value
		}
	}
	return ""
}

// readStatus looks in every place where projects put a status. Listed is what the folder's index says.
func (r *Record) readStatus(d document, fields []field, listed string) {
	claims := slices.Concat(r.readFields(fields), r.readTitleMark(), r.readBanners(d.banners()))
	if claims == nil {
		claims = r.readFields(d.lateFields())
	}
	if claims == nil && listed != "" {
		claims = r.readField(listed)
	}
	for _, c := range claimsOfPlace(r.Name) {
		if claims == nil || c.status > Accepted { // a record may be accepted before it is moved out of "proposed"
			claims = append(claims, c)
		}
	}
	r.settle(claims)
}

func (r *Record) readFields(fields []field) (claims []claim) {
	for _, f := range fields {
		switch {
		case statusLabels.has(f.label), doubtfulStatusLabels.has(f.label) && bareStatus(firstLine(f.value)) != Unclear:
			claims = append(claims, r.readField(f.value)...)
		case successionLabels.has(f.label):
			_, said := r.readSuccession(f.label + " " + strings.TrimLeft(plain.Line(f.value), "- "))
			claims = append(claims, said...)
		}
	}
	return claims
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// banners returns the paragraphs and items before the first section that are no fields, each on one line.
func (d document) banners() (lines []string) {
	for _, s := range d.head() {
		if s.Level > 0 && !d.isTitle(s) {
			continue
		}
		for _, b := range markdown.Blocks(s.Text) {
			if b.Kind == markdown.Paragraph && !strings.HasPrefix(b.Text, "|") && fieldsOnLine(firstLine(b.Text)) == nil {
				lines = append(lines, plain.Line(b.Text))
			}
		}
	}
	return lines
}

// StatusesInIndex returns the status that the table of an index gives each file that it links to, by the file's name.
func StatusesInIndex(name, text string) map[string]string {
	statuses := map[string]string{}
	for _, s := range parseDocument(name, text).sections {
		at := -1
		for _, line := range proseLines(s) {
			cells := strings.Split(line, "|")
			if i := slices.IndexFunc(cells, func(cell string) bool { return statusLabels.has(folded(cell)) }); i >= 0 {
				at = i
			} else if m := link().FindStringSubmatch(line); m != nil && 0 <= at && at < len(cells) {
				statuses[path.Join(path.Dir(name), m[3])] = strings.TrimSpace(cells[at])
			}
		}
	}
	return statuses
}

var dateText = plain.Pattern(`\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d? \pL+ \d{4}|\pL+ \d\d?, \d{4}`)

// parseDate reads only the forms that cannot be mistaken, and otherwise returns zero.
func parseDate(text string) time.Time {
	text = dateMark().ReplaceAllString(dateText().FindString(text), "-")
	for _, layout := range []string{"2006-1-2", "2 January 2006", "2 Jan 2006", "January 2, 2006", "Jan 2, 2006"} {
		// Noon is the same day in nearly every time zone.
		if date, err := time.Parse(layout, text); err == nil && date.Year() > 1970 {
			return date.Add(12 * time.Hour)
		}
	}
	return time.Time{}
}

var dateMark = plain.Pattern(`[/.年月]`)

var (
	titleNumber = plain.Pattern(`(?i)^(?:\[?adr[-_ #]*\d+\]?\s*[-–—.:：·]?|\d+\s*[-–—.:]|0\d+)(?:\s+|$)|^adr[-_ #]*\d+：|^adr ?[-–—:] `)
	nameNumber  = plain.Pattern(`(?i)^(?:(?:m?adr|dr)[-_ ]?)?(?:\d+[-_. ]*)*`)
)

// title is the first heading, or else the field of that name, or else made from the file's name.
func (d document) title(name string, fields []field) string {
	heading := ""
	if i := slices.IndexFunc(d.sections, d.isTitle); i >= 0 {
		heading = d.sections[i].Heading
	}
	bare := func(title string) string { return titleNumber().ReplaceAllString(title, "") }
	base := strings.TrimSuffix(path.Base(name), path.Ext(name))
	if IsIndex(name) { // each record has a folder
		base = folderOf(name)
	}
	words := []rune(plain.Line(strings.NewReplacer("-", " ", "_", " ").Replace(nameNumber().ReplaceAllString(base, ""))))
	if len(words) > 0 {
		copy(words, []rune(strings.ToUpper(string(words[0]))))
	}
	return cmp.Or(bare(heading), bare(inline(firstLine(valueOf(fields, titleLabels)))), string(words), heading, plain.Line(base), "ADR")
}
