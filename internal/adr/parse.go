package adr

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

type status int

const (
	accepted status = iota // or not given
	rejected
	undecided
	ended
	unknown
)

// A record is what one file says.
type record struct {
	title, decision, reason string
	chosen                  string   // MADR's "Chosen option"
	turnedDown              []option // the other options
	date                    time.Time
	status                  status
	statusText              string
	successors, supersedes  []string // file names or numbers
	mentions                []string // what may be paths
	hasOwnForm              bool     // it has a status or a "Decision Outcome", as other documents do not
}

type option struct{ name, against string }

var (
	titleNumber = plain.Pattern(`(?i)^(?:\[?adr[-_ #]*\d+\]?\s*[-–—.:]?|\d+\s*[-–—.:]|0\d+)\s+`)
	fieldLine   = plain.Pattern(`(?i)^(?:[-*+>|][ \t]*)?[*_"']*(status|date|title|supersedes|superseded[-_ ]by)[*_"']*[ \t]*[:|][*_]*[ \t]*(.*)`)
	chosenLine  = plain.Pattern(`(?i)^chosen options?\s*:?\s*`)
	quotedName  = plain.Pattern(`^(?:"(.*?)"|'(.*?)'|“(.*?)”)(?:[,.]|\s+because\b|$)[\s,:]*(?:because\b[\s:]*)?(.*)`)
	because     = plain.Pattern(`(?i)[,.]?\s+because\b[\s:]*`)
	argument    = plain.Pattern(`(?i)^(good|bad),? because\s+`)
	pathLike    = plain.Pattern("`([^`]+)`|\\]\\(<?([^)\\s>#]+)|[\\pL\\pN_.@:/-]*[./][\\pL\\pN_.@/-]*")
)

// parse reads a decision record, and returns false if the text has no title or no decision.
func parse(text string) (r record, ok bool) {
	d := parseMarkdown(text)
	fields := d.fields()
	if i := slices.IndexFunc(d.sections, func(s markdown.Section) bool { return s.Level == 1 }); i >= 0 {
		r.title = d.sections[i].Heading
	}
	r.title = titleNumber().ReplaceAllString(cmp.Or(r.title, inline(fields["title"])), "")
	r.date = parseDate(fields["date"])
	r.readStatus(fields)
	r.hasOwnForm = r.statusText != "" || d.find("decision outcome") != nil

	outcome := blocks(d.find("decision outcome", "decision", "decisions", "outcome")...)
	first := max(0, slices.IndexFunc(outcome, func(b block) bool { return chosenLine().MatchString(b.text) }))
	r.readDecision(opening(outcome[first:]))
	inFavour := r.readOptions(d)
	if r.reason == "" || strings.Contains(r.reason, "comes out best") { // the template's way of pointing at the arguments
		context := slices.DeleteFunc(blocks(d.find("rationale", "context and problem statement", "context")...), func(b block) bool {
			return strings.HasPrefix(b.text, "Technical Story:") // a link to a ticket
		})
		r.reason = cmp.Or(inFavour, opening(context), r.reason)
	}
	for _, s := range d.sections {
		for _, m := range pathLike().FindAllStringSubmatch(strings.Join(proseLines(s), "\n"), -1) {
			r.mentions = append(r.mentions, cmp.Or(m[1], m[2], strings.TrimRight(m[0], ".")))
		}
	}
	// One that is not decided, or was turned down, may have nothing to say yet.
	return r, r.title != "" && (r.decision != "" || r.status != accepted && r.status != unknown && len(d.sections) > 2)
}

// fields returns the status, the date and the like: from the front matter, the lines under the title, or sections of their own.
func (d document) fields() map[string]string {
	var lines []string
	for _, f := range d.front {
		lines = append(lines, f.Key+": "+cmp.Or(f.Value, strings.Join(f.Below, ", ")))
	}
	lines = append(lines, proseLines(d.sections[0])...)
	if len(d.sections) > 1 && d.sections[1].Level == 1 {
		lines = append(lines, proseLines(d.sections[1])...)
	}
	fields := map[string]string{}
	for _, name := range []string{"status", "date"} {
		if found := d.find(name); found != nil {
			fields[name] = strings.TrimSpace(strings.Join(proseLines(found[0]), "\n"))
		}
	}
	for _, line := range slices.Backward(lines) { // so that the first one wins
		m := fieldLine().FindStringSubmatch(line)
		if m == nil {
			continue
		}
		if value := strings.Trim(m[2], " \t|\"'"); value != "" && value != "null" && value != "~" {
			fields[folded(m[1])] = value
		}
	}
	return fields
}

var dateText = plain.Pattern(`\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d? \pL+ \d{4}|\pL+ \d\d?, \d{4}`)

// parseDate reads only the forms that cannot be mistaken, and otherwise returns zero.
func parseDate(text string) time.Time {
	text = strings.NewReplacer("/", "-", ".", "-").Replace(dateText().FindString(text))
	for _, layout := range []string{"2006-1-2", "2 January 2006", "2 Jan 2006", "January 2, 2006", "Jan 2, 2006"} {
		// Noon is the same day in nearly every time zone.
		if date, err := time.Parse(layout, text); err == nil && date.Year() > 1970 {
			return date.Add(12 * time.Hour)
		}
	}
	return time.Time{}
}

// readDecision splits a statement at its "because".
func (r *record) readDecision(text string) {
	r.decision = chosenLine().ReplaceAllString(text, "")
	isChoice := r.decision != text
	if m := quotedName().FindStringSubmatch(r.decision); isChoice && m != nil {
		r.decision, r.reason = m[1]+m[2]+m[3], m[4]
	} else if at := because().FindStringIndex(r.decision); at != nil {
		r.decision, r.reason = r.decision[:at[0]], r.decision[at[1]:]
	}
	if isChoice {
		r.chosen = r.decision
	}
}

// readOptions finds the options that were turned down, and returns the arguments for the one that was not.
func (r *record) readOptions(d document) (inFavour string) {
	considered := d.find("considered options", "options considered", "options")
	if considered == nil {
		return ""
	}
	var names []string
	for _, b := range blocks(considered[0]) {
		if b.isItem {
			names = append(names, b.lead)
		}
	}
	if names == nil {
		for _, s := range considered[1:] {
			if s.Level == considered[1].Level {
				names = append(names, s.Heading)
			}
		}
	}
	names = names[:min(len(names), maxOptions)]
	chosen := matching(r.chosen, names)
	if chosen == nil { // so any of them may be the one, and none can be called a dead end
		return ""
	}
	details := slices.Concat(considered[1:], d.find("pros and cons of the options", "pros and cons"))
	for _, name := range names {
		arguments := map[string][]string{}
		for i, s := range details {
			if !slices.Equal(matching(s.Heading, names), []string{name}) {
				continue
			}
			for _, b := range blocks(firstWithChildren(details[i:])...) {
				if m := argument().FindStringSubmatch(b.lead); m != nil {
					arguments[strings.ToLower(m[1])] = append(arguments[strings.ToLower(m[1])], b.lead[len(m[0]):])
				}
			}
		}
		if slices.Contains(chosen, name) {
			inFavour = series(arguments["good"])
		} else {
			r.turnedDown = append(r.turnedDown, option{name, series(arguments["bad"])})
		}
	}
	return inFavour
}

// matching returns the options that a text names: exactly, or else in more or fewer words, or else in most of them.
func matching(text string, options []string) (found []string) {
	own := nameWords(text)
	if len(own) == 0 {
		return nil
	}
	if i := slices.IndexFunc(options, func(name string) bool { return slices.Equal(nameWords(name), own) }); i >= 0 {
		return options[i : i+1]
	}
	var similar []string
	for _, name := range options {
		other := nameWords(name)
		shared := len(slices.DeleteFunc(slices.Clone(own), func(word string) bool { return !slices.Contains(other, word) }))
		if shared > 0 && shared >= min(len(own), len(other)) {
			found = append(found, name)
		} else if 2*shared > max(len(own), len(other)) {
			similar = append(similar, name)
		}
	}
	if found == nil {
		return similar
	}
	return found
}
