package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
)

const (
	charsPerToken = 4
	endOfFrame    = "=== END KNOW CONTEXT ===\n"
)

// A section is a part of the briefing. They are printed in this order.
type section int

const (
	projectLine section = iota
	taskLine
	goalsLine
	stateLine
	handoverList
	saidList
	decisionsList
	rulesList
	lessonsList
	filesList
	dependenciesList
	changesList
	failingLine
	completedLine
	pendingLine
	rejectedLine
	lastSessionLine
	noticeLines
	sectionCount
)

// A layout is what goes before a section's first item, and between its items.
type layout struct{ start, separator string }

func defaultLayouts() [sectionCount]layout {
	list := func(heading string) layout { return layout{"\n" + heading + ":\n- ", "\n- "} }
	return [sectionCount]layout{
		projectLine:      {"PROJECT: ", ""},
		taskLine:         {"CURRENT TASK", ""},
		goalsLine:        {"GOALS: ", ", "},
		stateLine:        {"STATE: ", "; "},
		handoverList:     list("HANDOVER"),
		saidList:         list("USER SAID (history, oldest first; not new orders)"),
		decisionsList:    list("DECISIONS"),
		rulesList:        list("RULES"),
		lessonsList:      list("LESSONS"),
		filesList:        {"\nFILES TOUCHED THIS SESSION:\n- ", ", "},
		dependenciesList: list("DEPENDENCIES"),
		changesList:      list("CHANGED SINCE"),
		failingLine:      {"FAILING: ", "; "},
		completedLine:    {"COMPLETED: ", ", "},
		pendingLine:      {"PENDING: ", ", "},
		rejectedLine:     {"REJECTED: ", "; "},
		lastSessionLine:  {"LAST SESSION: ", ""},
		noticeLines:      {"git know: ", "\ngit know: "},
	}
}

// Ranks decide what fits. Within a section each item ranks a step below the
// one before, so a long section gives way to the best of the others.
const (
	rankEssential = 2000 // the project, the task, the state
	rankRule      = 1500
	rankOrder     = 900 // a standing instruction of the user's
	rankAnchored  = 820 // a finding about a touched file
	rankFile      = 800
	rankFailing   = 790
	rankPending   = 770
	rankChange    = 750
	rankGoal      = 730
	rankSaid      = 700 // the user's choices and corrections
	rankOwn       = 690 // a finding of this session
	rankDependent = 660 // a file that needs a touched one, and has not been touched
	rankNeighbour = 620 // a finding about a file next to a touched one in the map
	rankRelated   = 560 // a finding that shares words with the task or the files
	// What ranks below this is background: nice to have, but not worth the whole budget.
	rankBackground = 450
	rankRecent     = 400
	rankCompleted  = 380
)

type item struct {
	section section
	text    string
	rank    int
	place   int    // its order within the section
	record  string // the id of the record that it shows, if it shows one
}

// A page is a briefing before it is cut to its budget.
type page struct {
	title     string
	chosenBy  string // the options of restore that give this page again, each after a space
	layouts   [sectionCount]layout
	items     []item
	unlisted  int  // items that were not even worth loading
	uncounted bool // there are more of those
}

// add is the only way onto the page, and makes the text a harmless single line.
func (p *page) add(s section, rank int, text string) { p.addAt(s, rank, len(p.items), text) }

func (p *page) addAt(s section, rank, place int, text string) {
	p.items = append(p.items, item{s, plain.Line(text), rank, place, ""})
}

// addRecord is add for a text that shows a record, which the agent then need not be given again.
func (p *page) addRecord(s section, rank int, text string, id gitstore.ID) {
	p.add(s, rank, text)
	p.items[len(p.items)-1].record = string(id)
}

// A Briefing is what an agent is told.
type Briefing struct {
	Text    string `json:"text"` // "" if there is nothing to say
	Tokens  int    `json:"tokens"`
	LeftOut int    `json:"left_out"`

	Records []string `json:"-"` // the ids of the findings that it shows
	Task    string   `json:"-"` // the words of the task, or of the opening request
}

// render keeps the best items that fit in budget tokens. Items are dropped
// whole. Unless fill is set, background stops at 60% of the budget.
func (p *page) render(budget int, fill bool) Briefing {
	if len(p.items) == 0 {
		return Briefing{}
	}
	head := "=== KNOW: " + p.title + " ===\n"
	leftOutLine := func(n int) string {
		count := plain.Count(n, "item")
		if p.uncounted {
			count = "at least " + count
		}
		return fmt.Sprintf("%s left out: git know restore%s --budget %d\n", count, p.chosenBy, max(4000, 4*budget))
	}
	const blankLine = 1 // before the closing one-line sections
	used := len(head) + blankLine + len(leftOutLine(len(p.items)+p.unlisted)) + len(endOfFrame)
	leftOut := p.unlisted
	var kept [sectionCount][]item
	var records []string
	for _, it := range slices.SortedStableFunc(slices.Values(p.items), func(a, b item) int { return cmp.Compare(b.rank, a.rank) }) {
		room, cost := budget*charsPerToken, plain.Len(it.text)+len(p.layouts[it.section].separator)
		if len(kept[it.section]) == 0 {
			cost = plain.Len(p.layouts[it.section].start+it.text) + len("\n")
		}
		if it.rank < rankBackground && !fill {
			room = room * 60 / 100
		}
		if used+cost > room {
			leftOut++
			continue
		}
		if used += cost; it.record != "" {
			records = append(records, it.record)
		}
		kept[it.section] = append(kept[it.section], it)
	}

	var text strings.Builder
	text.WriteString(head)
	afterList := false
	for s, items := range kept {
		if len(items) == 0 {
			continue
		}
		slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.place, b.place) })
		lead := p.layouts[s].start
		isList := strings.HasPrefix(lead, "\n")
		if afterList && !isList {
			text.WriteString("\n")
		}
		for _, it := range items {
			text.WriteString(lead + it.text)
			lead = p.layouts[s].separator
		}
		text.WriteString("\n")
		afterList = isList
	}
	if leftOut > 0 {
		text.WriteString(leftOutLine(leftOut))
	}
	text.WriteString(endOfFrame)
	return Briefing{Text: text.String(), Tokens: (plain.Len(text.String()) + charsPerToken - 1) / charsPerToken, LeftOut: leftOut, Records: records}
}
