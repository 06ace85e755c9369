package adr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

// Surroundings are what is known of a file besides its name and its text.
type Surroundings struct {
	Listed   string // the status that the folder's index gives it
	AskedFor bool   // the user named it, or its very folder
}

// Parse reads the text of the file of this name.
func Parse(name, text string, around Surroundings) (*Record, error) {
	d := parseDocument(name, text)
	fields := d.fields()
	r := &Record{Name: name, Title: d.title(name, fields), Date: parseDate(valueOf(fields, dateLabels))}
	r.readStatus(d, fields, around.Listed)

	inRecordFolder := recordFolder().MatchString(folderOf(name))
	isMeantAsOne := IsNumbered(name) && (inRecordFolder || around.AskedFor && r.StatusText != "")
	r.readDecision(d.decision(isMeantAsOne, r.StatusText != ""))
	inFavour := r.readOptions(d)
	if r.Reason == "" || strings.Contains(r.Reason, "comes out best") { // the template's way of pointing at the arguments
		r.Reason = cmp.Or(inFavour, d.reason(), r.Reason)
	}
	var prose []string
	for _, s := range d.sections {
		prose = append(prose, proseLines(s)...)
	}
	r.Prose = strings.Join(prose, "\n")

	hasOwnForm := r.StatusText != "" || d.find(outcomeHeadings) != nil || inRecordFolder
	// One that is not decided, or was turned down, may have nothing to say yet.
	needsNoDecision := r.Status != Accepted && (IsNumbered(name) || inRecordFolder)
	switch {
	case !IsNumbered(name) && d.count(decisionHeadings) > 1 && d.count(contextHeadings+","+statusLabels) > 2:
		return nil, errSeveral
	case needsNoDecision, r.Decision != "" && (IsNumbered(name) || hasOwnForm):
		return r, nil
	case IsNumbered(name):
		return nil, ErrNoDecision
	}
	return nil, ErrNotARecord
}

var (
	chosenLine = plain.Pattern(`(?i)^(?:chosen options?|opci[oó]n elegida|opção escolhida|option choisie|gewählte option)\s*:?\s*`)
	quotedName = plain.Pattern(`^(?:"(.*?)"|'(.*?)'|“(.*?)”)(?:[,.]|\s+because\b|$)[\s,:]*(?:because\b[\s:]*)?(.*)`)
	because    = plain.Pattern(`(?i)[,.]?\s+(?:because|porque|parce que|weil)\b[\s:]*`)
)

// decision returns the words that say what was decided. Only a file that is meant as a record may do without their heading.
func (d document) decision(isMeantAsOne, hasStatus bool) string {
	sections := d.find(decisionHeadings)
	if sections == nil && isMeantAsOne {
		sections = d.find(proposalHeadings)
	}
	if sections == nil {
		if isMeantAsOne && (hasStatus || d.hasOnlyKnownHeadings()) {
			return d.introduction()
		}
		return ""
	}
	all := blocks(sections...)
	if i := slices.IndexFunc(all, func(b block) bool { return chosenLine().MatchString(b.text) }); i >= 0 {
		return opening(all[i:])
	}
	if stated := d.decisionsInHeadings(); stated != "" && statedInHeading(sections[0]) != "" {
		return stated
	}
	own := opening(withoutFields(blocks(sections[0])))
	if own == "" || leadsIn(own) {
		return strings.TrimSpace(own + " " + parts(sections[1:]))
	}
	return own
}

// count returns how many sections have just one of these names.
func (d document) count(names phrases) (n int) {
	for _, s := range d.sections {
		if names.has(folded(s.Heading)) {
			n++
		}
	}
	return n
}

// statedInHeading returns the second half of a heading such as "Decision: Use Postgres".
func statedInHeading(s markdown.Section) string {
	_, rest := splitHeading(s.Heading, decisionHeadings)
	if strings.Contains(s.Heading, "("+rest) { // "Decision (amended)"
		return ""
	}
	return rest
}

func (d document) decisionsInHeadings() string {
	var stated []string
	for _, s := range d.sections {
		if rest := statedInHeading(s); rest != "" && !d.isTitle(s) {
			stated = append(stated, rest)
		}
	}
	return series(stated)
}

// hasOnlyKnownHeadings tells a record that is only a title and a paragraph from one in a language that we cannot read.
func (d document) hasOnlyKnownHeadings() bool {
	return !slices.ContainsFunc(d.sections[1:], func(s markdown.Section) bool { return !d.isTitle(s) && rank(s, contentHeadings) < 0 })
}

// introduction returns the text under the title, or the summary.
func (d document) introduction() string {
	if d.titleAt == 0 {
		return ""
	}
	said := withoutFields(blocks(d.sections[d.titleAt]))
	said = slices.DeleteFunc(said, func(b block) bool {
		return b.isCode || shortField().MatchString(b.text) || bareStatus(b.text) != Unclear
	})
	return cmp.Or(opening(said), opening(blocks(d.find("summary, abstract")...)))
}

var shortField = plain.Pattern(`^[\pL -]{1,20}[:：]`)

// withoutFields drops the paragraphs that only give a status or a date.
func withoutFields(all []block) []block {
	return slices.DeleteFunc(all, func(b block) bool { return shortField().MatchString(b.text) && fieldsOnLine(b.text) != nil })
}

var (
	partNumber = plain.Pattern(`^\pL?\d+(?:\.\d+)*[.):]?\s+(?:[-–—]\s+)?`)
	announces  = plain.Pattern(`(?i)[:：][*_]*$|\b(?:the following(?: \w+){0,3}|as follows|below)\.?$|(?:以下|如下|次の)[^。]*。?$`)
	weighs     = plain.Pattern(`(?i)^[^.]*\b(?:considered|discussed|evaluated|compared|weighed)\b`)
	decides    = plain.Pattern(`(?i)\b(?:will|decided?|chose|chosen|choose|agreed?|adopt|select|selected|therefore)\b`)
)

// parts sums up a decision that is in subsections. Numbered headings are statements, and others need their text.
func parts(sections []markdown.Section) string {
	var said []string
	for i, s := range sections {
		if s.Level != sections[0].Level || rank(s, laterHeadings+","+reasonHeadings) >= 0 {
			continue
		}
		heading := partNumber().ReplaceAllString(s.Heading, "")
		if text := opening(blocks(firstWithChildren(sections[i:])...)); text != "" && (heading == s.Heading || len(strings.Fields(heading)) < 4) {
			heading += ": " + text
		}
		said = append(said, heading)
	}
	return series(said)
}

// leadsIn reports whether a paragraph only announces what comes next.
func leadsIn(text string) bool { return announces().MatchString(text) }

// opening returns the first paragraph with the list that follows it, and goes on while that only leads in.
func opening(all []block) string {
	if i := slices.IndexFunc(all, func(b block) bool { return !b.isCode }); i > 0 {
		all = all[i:]
	}
	if len(all) > 1 && weighs().MatchString(all[0].text) && !decides().MatchString(all[0].text) {
		if i := slices.IndexFunc(all, func(b block) bool { return !b.isItem && decides().MatchString(b.text) }); i > 0 {
			all = all[i:]
		}
	}
	var said []string
	for len(all) > 0 && (said == nil || leadsIn(said[len(said)-1])) {
		if !all[0].isItem {
			said = append(said, all[0].text)
			all = all[1:]
		}
		var items []string
		for ; len(all) > 0 && all[0].isItem; all = all[1:] {
			items = append(items, all[0].text)
		}
		if items != nil {
			said = append(said, series(items))
		}
	}
	return strings.Join(said, " ")
}

func (d document) reason() string {
	said := slices.DeleteFunc(blocks(d.find(reasonHeadings+","+contextHeadings)...), func(b block) bool {
		return strings.HasPrefix(b.text, "Technical Story:") // a link to a ticket
	})
	return opening(said)
}

// readDecision splits a statement at its "because".
func (r *Record) readDecision(text string) {
	r.Decision = chosenLine().ReplaceAllString(text, "")
	isChoice := r.Decision != text
	if m := quotedName().FindStringSubmatch(r.Decision); isChoice && m != nil {
		r.Decision, r.Reason = m[1]+m[2]+m[3], m[4]
	} else if at := because().FindStringIndex(r.Decision); at != nil {
		r.Decision, r.Reason = r.Decision[:at[0]], r.Decision[at[1]:]
	}
	if isChoice {
		r.Chosen = r.Decision
	}
}
