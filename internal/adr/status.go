package adr

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/plain"
)

// A Status is where a record stands.
type Status int

// The statuses, in the order that a record passes through them.
const (
	Unclear   Status = iota // it gives one that is not known, or several
	Undecided               // proposed, draft or on hold
	Accepted                // or it gives none
	Rejected
	Ended // deprecated or superseded
)

var statusWords = map[Status]phrases{Undecided: undecidedWords, Accepted: acceptedWords, Rejected: rejectedWords, Ended: endedWords}

// meaningful returns a text's folded words, from the first that is no filler and no number.
func meaningful(words string) string {
	for words != "" {
		word, rest, _ := strings.Cut(words, " ")
		if _, known := statusStarting(words); known != "" || !isFiller(word) {
			break
		}
		words = rest
	}
	return words
}

func isFiller(word string) bool {
	return fillerWords.Has(word) || strings.Trim(word, "0123456789") == ""
}

// statusStarting returns the status that some folded words start with, and its phrase.
func statusStarting(words string) (status Status, phrase string) {
	for candidate, list := range statusWords {
		if found := list.atStartOf(words); len(found) > len(phrase) {
			status, phrase = candidate, found
		}
	}
	return status, phrase
}

// leadingStatuses returns the statuses that a text starts with, and the words after them.
func leadingStatuses(text string) (statuses []Status, rest string) {
	rest = meaningful(folded(inline(link().ReplaceAllString(text, "")))) // the text of a link is another record's title
	for {
		status, phrase := statusStarting(rest)
		if phrase == "" {
			return slices.Compact(statuses), rest
		}
		statuses = append(statuses, status)
		rest = meaningful(strings.TrimSpace(rest[len(phrase):]))
	}
}

var (
	arrow    = plain.Pattern(`->|=>|→|➡`)
	aside    = plain.Pattern(`[(（;]|[.。] | [-–—] `)
	unticked = plain.Pattern(`(?i)\[ \][^\[]*|☐[^☐☑☒]*`)
	badge    = plain.Pattern(`(?i)!\[[^\]]*\]\([^)]*/badge/status-([^-)]+)-[^)]*\)`)
)

// statusIn reads a line that is known to give a status.
func statusIn(line string) Status {
	steps := arrow().Split(line, -1)
	if len(steps) > 1 {
		if last := bareStatus(steps[len(steps)-1]); last != Unclear {
			return last
		}
	}
	clause := line
	for _, part := range aside().Split(line, -1) {
		if clause = part; meaningful(folded(part)) != "" {
			break
		}
	}
	switch statuses, _ := leadingStatuses(clause); {
	case len(statuses) == 1:
		return statuses[0]
	case len(statuses) > 1: // a template's choices, none of them made
		return Unclear
	case wordsSay(clause, undecidedWords): // "under review"; in any other status, a word before it might turn it around
		return Undecided
	}
	if label := inline(line); label != line && wholeLink().MatchString(strings.TrimSpace(line)) {
		return bareStatus(label)
	}
	return Unclear
}

var wholeLink = plain.Pattern(`^\[[^\]]*\]\([^)]*\)$`)

func wordsSay(text string, p phrases) bool {
	for words := folded(text); words != ""; _, words, _ = strings.Cut(words, " ") {
		if p.atStartOf(words) != "" {
			return true
		}
	}
	return false
}

// bareStatus reads a text that gives a status only if it says nothing else, but when and by whom.
func bareStatus(text string) Status {
	clause := text
	if at := aside().FindStringIndex(text); at != nil && meaningful(folded(text[:at[0]])) != "" {
		clause = text[:at[0]]
	}
	if statuses, rest := leadingStatuses(clause); len(statuses) == 1 && (rest == "" || strings.HasPrefix(rest+" ", "by ")) {
		return statuses[0]
	}
	return Unclear
}

// A step is one line of a status that keeps its history.
type step struct {
	status Status
	date   time.Time
}

// statusOfField reads a status that may have several lines: a history, or remarks.
func statusOfField(value string) Status {
	var steps []step
	for line := range strings.Lines(unticked().ReplaceAllString(value, "")) {
		isFirst := steps == nil
		switch {
		case meaningful(folded(inline(line))) == "":
		case isFirst:
			steps = append(steps, step{statusIn(line), parseDate(line)})
		case bareStatus(line) != Unclear:
			steps = append(steps, step{bareStatus(line), parseDate(line)})
		}
	}
	if len(steps) == 0 {
		return Unclear
	}
	if !slices.ContainsFunc(steps, func(s step) bool { return s.date.IsZero() }) {
		slices.SortStableFunc(steps, func(a, b step) int { return cmp.Or(a.date.Compare(b.date), cmp.Compare(a.status, b.status)) })
		return steps[len(steps)-1].status
	}
	// Without dates, only a step forward is a history. Anything else is a template's list.
	isForward := slices.IsSortedFunc(steps, func(a, b step) int { return cmp.Compare(a.status, b.status) })
	if steps = slices.CompactFunc(steps, func(a, b step) bool { return a.status == b.status }); !isForward || len(steps) > 2 {
		return Unclear
	}
	return steps[len(steps)-1].status
}

const (
	replacedBy = `(?:super[sc]e+ded|replaced|obsoleted)[-_ ]by|(?:reemplazad|sustituid|substitu[ií]d|superad)[oa] p(?:or|el[oa])|` +
		`remplacée? par|sostituit[oa] da|(?:ersetzt|abgelöst) durch|vervangen door|замен[её]но?|已?被`
	replaces = `super[sc]e+des|replaces|obsoletes|reemplaza a|sustituye a|substitui|remplace|sostituisce|ersetzt|vervangt|заменяет|取代`
)

var (
	succession = plain.Pattern(`(?i)(?:(` + replacedBy + `)|` + replaces + `)(?:[*_:： ]+|$)(.*)`)
	inPart     = plain.Pattern(`(?i)\b(?:part(?:s|ly|ial|ially|iellement)?|parcial\w*|teilweise|sections?|only)\b|§|частично|部分|一部`)
	reference  = plain.Pattern(`(?i)^[\s*_"'\x60,&]*(?:(?:and|the|und|et|y|e|o|a|el|la) |l')*` +
		`(?:\[[^\]]*\]\(<?([^)\s>#]+)[^)]*\)|([\w./-]+\.(?:md|rst|adoc))|[\[#]*(?:(?:adr|decision)s?[-_ #]*)?(\d+)\b(-\d\d-\d\d)?\]?)`)
)

// references returns the files and the numbers of the other records that a text starts by naming.
func references(text string) (found []string) {
	for {
		m := reference().FindStringSubmatch(text)
		if m == nil || m[4] != "" { // that is a date
			return found
		}
		if name, err := url.PathUnescape(m[1] + m[2] + m[3]); err == nil {
			found = append(found, path.Clean(name))
		}
		text = text[len(m[0]):]
	}
}

// A claim is what one place in a file says of its status.
type claim struct {
	status Status
	text   string
}

// readSuccession takes from a line what it says of other records, and returns the rest of it.
// Claims has an entry if the line says that this one is superseded.
func (r *Record) readSuccession(line string) (rest string, claims []claim) {
	at := succession().FindStringSubmatchIndex(line)
	if at == nil {
		return line, nil
	}
	before, others, isReplaced := line[:at[0]], references(line[at[4]:]), at[2] >= 0
	otherStatuses, otherWords := leadingStatuses(before)
	switch {
	case inPart().MatchString(link().ReplaceAllString(line, "")): // both records still hold
		return inPart().ReplaceAllString(before, ""), nil
	case !isReplaced && others == nil:
		if bareStatus(line) == Ended { // German has one word for both
			return line, nil
		}
	case !isReplaced:
		r.predecessors = append(r.predecessors, others...)
	case others == nil && saysNone().MatchString(line[at[4]:]):
	case otherWords != "", len(otherStatuses) > 1: // it may be about one clause, or a template's choice
		claims = []claim{{Unclear, line}}
	default:
		r.successors = append(r.successors, others...)
		claims = []claim{{Ended, line}}
	}
	return before, claims
}

var saysNone = plain.Pattern(`(?i)^[\W_]*(?:none|n/?a|null|nil|nothing|no|not applicable|tbd)?[\W_]*(?:$|\()`)

// readField returns what a status field claims.
func (r *Record) readField(value string) (claims []claim) {
	value = badge().ReplaceAllString(value, "$1")
	var own []string
	for line := range strings.Lines(value) {
		rest, said := r.readSuccession(strings.TrimSpace(line))
		own = append(own, rest)
		claims = append(claims, said...)
	}
	rest := strings.Join(own, "\n")
	onlyNamesOthers := meaningful(folded(inline(rest))) == "" && (claims != nil || references(value) == nil && succession().MatchString(value))
	if !onlyNamesOthers {
		claims = append(claims, claim{statusOfField(rest), value})
	}
	return claims
}

var (
	titleMark     = plain.Pattern(`^\[([^\]]+)\]:?\s*|\s*[\[(]([^\])]+)[\])]$|^(\p{Lu}{5,}):\s+|\s+[-–—]\s+(\pL+)$`)
	fileNameMark  = plain.Pattern(`\.(\pL+)\.\w+$|[-_](\p{Lu}{5,})[-_.]`)
	aboutItself   = plain.Pattern(`(?i)\bthis (?:adr|decision|record|document|proposal) (?:is|was|has been) (.*)`)
	admonitionTag = plain.Pattern(`^(?:\[!\w+\]|!!! \w+|:::\w+)`)
)

// readTitleMark takes a status such as "[Rejected]" out of the title.
func (r *Record) readTitleMark() []claim {
	for _, m := range titleMark().FindAllStringSubmatch(r.Title, -1) {
		mark := m[1] + m[2] + m[3] + m[4]
		if status := bareStatus(mark); status != Unclear && status != Accepted || folded(mark) == "accepted" {
			r.Title = strings.Replace(r.Title, m[0], "", 1)
			return r.readField(mark)
		}
	}
	return nil
}

// readBanners returns what the unlabelled lines at the top claim, such as "Superseded by ADR 9".
func (r *Record) readBanners(lines []string) (claims []claim) {
	for _, line := range lines {
		line = admonitionTag().ReplaceAllString(strings.TrimLeft(line, "> \t"), "")
		if m := badge().FindStringSubmatch(line); m != nil {
			line = m[1]
		}
		if m := aboutItself().FindStringSubmatch(line); m != nil && statusIn(m[1]) > Accepted {
			claims = append(claims, r.readField(m[1])...)
			continue
		}
		at := succession().FindStringIndex(line)
		startsWithSuccession := at != nil && meaningful(folded(line[:at[0]])) == ""
		isLabelled := labelled().MatchString(line)
		if startsWithSuccession || bareStatus(line) != Unclear && !isLabelled {
			claims = append(claims, r.readField(line)...)
		}
	}
	return claims
}

// claimsOfPlace returns what a file's name and its folder's say, as "rejected/0003-x.md" does.
func claimsOfPlace(name string) (claims []claim) {
	marks := []string{folderOf(name)}
	if m := fileNameMark().FindStringSubmatch(path.Base(name)); m != nil {
		marks = append(marks, m[1]+m[2])
	}
	for _, mark := range marks {
		if status := bareStatus(strings.TrimSuffix(mark, "s")); status != Unclear {
			claims = append(claims, claim{status, mark})
		}
	}
	return claims
}

// settle gives a record the status that all the claims agree on. One that was accepted and has ended is the only
// disagreement that needs no guess.
func (r *Record) settle(claims []claim) {
	r.Status = Accepted
	if slices.ContainsFunc(claims, func(c claim) bool { return c.status == Ended }) {
		claims = slices.DeleteFunc(claims, func(c claim) bool { return c.status != Ended })
	}
	for i, c := range claims {
		said := cmp.Or(plain.Clip(strings.Trim(inline(c.text), "*_-> "), 60), "(empty)")
		if i == 0 {
			r.Status, r.StatusText = c.status, said
		} else if c.status != claims[0].status {
			r.Status, r.StatusText = Unclear, r.StatusText+" / "+said
		}
	}
}
