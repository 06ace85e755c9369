package adr

import (
	"net/url"
	"path"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

var (
	statusWord = plain.Pattern(`\b(?:(not yet \w+|not decided|propos\w+|draft|on hold|pending|open|deferred|postponed|wip|in progress|review|discussion)` +
		`|(not accepted|not approved|rejected|declined|withdrawn|abandoned)|(deprecated|super[sc]e+ded|replaced|obsolete|retired)` +
		`|accepted|approved|adopted|decided|implemented|active|done|final|amended)\b`)
	// A record that is superseded only in part still holds.
	succession = plain.Pattern(`(?i)(part\w* )?(?:((?:super[sc]e+ded|replaced)[-_ ]by)|super[sc]e+des|replaces)\b[*_: ]*(.*)`)
	reference  = plain.Pattern(`(?i)\[[^\]]*\]\(<?([^)\s>#]+)[^)]*\)|([\w./-]+\.md)|(?:^|adr[-_ #]*|(?:,|\band) )["'\[#]*(\d+)\b(-\d)?`)
)

// readStatus takes the first status of the last line that has one, since some records keep their history there.
func (r *record) readStatus(fields map[string]string) {
	r.statusText = inline(fields["status"])
	if r.statusText != "" {
		r.status = unknown
	}
	lines := strings.Split(fields["status"], "\n")
	for _, name := range []string{"supersedes", "superseded by"} {
		if references(fields[name]) != nil {
			lines = append(lines, name+" "+fields[name])
		}
	}
	superseded := false
	for i, line := range lines {
		if m := succession().FindStringSubmatch(line); m != nil {
			if line = strings.TrimSuffix(line, m[0]); m[1] == "" && m[2] != "" {
				superseded, r.successors = true, append(r.successors, references(m[3])...)
			} else if m[1] == "" {
				r.supersedes = append(r.supersedes, references(m[3])...)
			}
			if i == 0 && folded(line) == "" { // it says nothing else
				r.status = accepted
			}
		}
		// The text of a link is another record's title, and a later line is a status only if it starts with one.
		text := strings.TrimLeft(folded(inline(link().ReplaceAllString(line, ""))), "0123456789 ")
		switch m := statusWord().FindStringSubmatch(text); {
		case m == nil || i > 0 && !strings.HasPrefix(text, m[0]):
		case m[1] != "":
			r.status = undecided
		case m[2] != "":
			r.status = rejected
		case m[3] != "":
			r.status = ended
		default:
			r.status = accepted
		}
	}
	if superseded {
		r.status = ended
	}
}

// references returns the files and the numbers by which a text names other records.
func references(text string) (found []string) {
	for _, m := range reference().FindAllStringSubmatch(text, -1) {
		if name, err := url.PathUnescape(m[1] + m[2] + m[3]); err == nil && m[4] == "" { // or it is a date
			found = append(found, path.Clean(name))
		}
	}
	return found
}
