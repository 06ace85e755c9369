package memory

import (
	"strconv"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

const fetchedRemark = "fetched, not made here"

// Mine reports whether a record carries the user's own identity. It may still have been fetched.
func (m *Memory) Mine(r gitstore.Record) bool {
	me, err := m.Author()
	return err != nil || strings.EqualFold(me.Email, r.Author.Email)
}

// isUsers reports whether the user stands behind a record: they made it here in person, or confirmed it.
func (m *Memory) isUsers(e index.Entry) bool {
	madeHere := m.Mine(e.Record) && !e.Fetched && e.Origin == gitstore.Person
	return madeHere || e.Confirmed && e.Kind == gitstore.Rule // only a rule's confirmation is sure to be this user's
}

// Attribution says who made a record, and is "" for the user in person on this machine.
// A teammate's address is mark enough that it came from elsewhere.
func (m *Memory) Attribution(e index.Entry) string {
	var parts []string
	switch {
	case !m.Mine(e.Record) && isPlainAddress(e.Author.Email):
		return authorOf(e.Record)
	case !m.Mine(e.Record):
		parts = append(parts, authorOf(e.Record))
	case e.Origin != gitstore.Person:
		parts = append(parts, "agent")
	}
	if e.Fetched && !m.isUsers(e) {
		parts = append(parts, fetchedRemark)
	}
	return strings.Join(parts, "; ")
}

// Who names a record's author, or their agent, and says if nothing but a fetched record's own word stands for that.
func Who(e index.Entry) string {
	if e.Fetched {
		return authorOf(e.Record) + " (fetched)"
	}
	return authorOf(e.Record)
}

func authorOf(r gitstore.Record) string {
	who := plain.Clip(plain.Line(r.Author.Email), 80)
	switch {
	case who == "":
		who = "an unknown author"
	case strings.ContainsAny(who, " ();"): // it could pass for more remarks, or for text
		who = strconv.Quote(who)
	}
	if r.Origin != gitstore.Person {
		return who + "'s agent"
	}
	return who
}

// isPlainAddress reports whether an author reads as an e-mail address, with no character that could hide or pass for another.
func isPlainAddress(author string) bool {
	isOdd := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("();<>", r) }
	name, host, _ := strings.Cut(author, "@")
	return name != "" && host != "" && !strings.ContainsFunc(author, isOdd)
}
