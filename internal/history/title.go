package history

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
)

const maxTitle = 100

// title is the last task that the session set, or else its first request, or else whatever the user said first.
func (o *outline) title(messages []session.Said) string {
	for _, stub := range slices.Backward(o.tasks) {
		if e := o.records[stub.ID]; !e.Forgotten && memory.ProgressOf(e.Record).Owner == o.who.Session {
			return asTitle(e.Text)
		}
	}
	if request, found := firstRequest(messages); found {
		return asTitle(subjectOf(request))
	}
	if i := slices.IndexFunc(messages, isKeptPrompt); i >= 0 {
		return asTitle(messages[i].Text)
	}
	return ""
}

// A request may be a document, such as a plan, perhaps after a line that introduces it.
var documentTitle = plain.Pattern(`\A(?:.{0,60}:\s*\n)?# +(\S+ .+)`)

// subjectOf returns the title of a request that is a document, and of any other what the user wrote.
func subjectOf(request string) string {
	start := strings.TrimSpace(plain.Text(plain.Clip(request, 3*maxTitle)))
	if strings.Contains(start, "# ") { // which spares most lists the pattern
		if match := documentTitle().FindStringSubmatch(start); match != nil {
			return match[1]
		}
	}
	return firstWritten(request)
}

func asTitle(words string) string { return plain.Clip(plain.Line(words), maxTitle) }

func isKeptPrompt(said session.Said) bool { return said.How == session.Prompt && !said.Forgotten }

func firstRequest(messages []session.Said) (request string, found bool) {
	for _, said := range messages {
		if isKeptPrompt(said) && IsRequest(said.Text) {
			return said.Text, true
		}
	}
	return "", false
}
