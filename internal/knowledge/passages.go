package knowledge

import (
	"context"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

const (
	maxPassages = 6
	maxPassage  = 500 // characters
)

// A Passage is a part of an article, an entry or a finding that bears on a question.
type Passage struct {
	Source string        `json:"source"` // a path, or a short id; `git know show` takes either
	ID     gitstore.ID   `json:"id"`
	Kind   gitstore.Kind `json:"kind"`
	By     string        `json:"by"` // "" for the user in person
	Text   string        `json:"text"`

	score int
}

// passages returns the paragraphs that have most of a question's words.
func (b *Base) passages(ctx context.Context, question string) ([]Passage, error) {
	found, err := b.search(ctx, question, 30, append(memory.FindingKinds(), gitstore.Article, gitstore.LogEntry)...)
	if err != nil {
		return nil, err
	}
	found, err = b.Withhold(ctx, found)
	wanted, passages := plain.TermsOf(question), []Passage{}
	for _, e := range found {
		p, about, parts := Passage{Source: e.Short, ID: e.ID, Kind: e.Kind, By: b.m.Attribution(e.Record)}, "", []string{describe(e.Record)}
		if a, ok := articleOf(e); ok {
			p.Source, about, parts = a.Path, strings.Join(a.names(), " "), paragraphs(a.prose())
		} else if e.Kind == gitstore.LogEntry && validLog(e.Key) {
			// A finding that an entry quotes is a passage of its own.
			p.Source, parts = e.Key, slices.DeleteFunc(paragraphs(e.Text), quotesFinding().MatchString)
		} else if !slices.Contains(memory.FindingKinds(), e.Kind) {
			continue
		}
		for _, part := range parts {
			// A word in the article's name counts for each of its paragraphs, but for less than one in the paragraph.
			if score := 2*matching(wanted, about+" "+part) + matching(wanted, part); score > p.score {
				p.score, p.Text = score, Excerpt(part, question, maxPassage)
			}
		}
		if p.score > 0 && !slices.ContainsFunc(passages, func(other Passage) bool { return other.Text == p.Text }) {
			passages = append(passages, p)
		}
	}
	slices.SortStableFunc(passages, func(a, b Passage) int { return b.score - a.score })
	return first(slices.DeleteFunc(slices.Clone(passages), func(p Passage) bool { return 2*p.score < passages[0].score }), maxPassages), err
}

var quotesFinding = plain.Pattern(`^\[[DXL]\w{5}\] `)

// matching counts the wanted terms that a text has, also inside a run of a script that has no spaces.
func matching(wanted plain.Terms, text string) (n int) {
	terms := plain.TermsOf(text)
	for term := range wanted {
		if terms[term] || term[0] >= 0xe0 && strings.Contains(text, term) {
			n++
		}
	}
	return n
}

// Excerpt returns a text as one line. If it is long, that is the part around the first of the words.
func Excerpt(text, words string, length int) string {
	const lead = 8
	if text = plain.Line(text); plain.Len(text) > length {
		wanted, parts := plain.TermsOf(words), strings.Fields(text)
		if at := slices.IndexFunc(parts, func(part string) bool { return matching(wanted, part) > 0 }); at > lead {
			text = "…" + strings.Join(parts[at-lead:], " ")
		}
	}
	return plain.Clip(text, length)
}

// Search is [memory.Memory.Search] without what entries quote of other
// records: those are found as themselves, or have been forgotten.
func (b *Base) Search(ctx context.Context, words string, kinds []gitstore.Kind, limit int) ([]index.Entry, error) {
	found, err := b.m.Search(ctx, words, kinds, 2*limit)
	if err != nil {
		return nil, err
	}
	shown, err := b.Withhold(ctx, found)
	wanted, kept := plain.TermsOf(words), []index.Entry{}
	isFound := map[gitstore.ID]bool{}
	for _, e := range found {
		isFound[e.ID] = true
	}
	for i, e := range shown {
		if e.Kind == gitstore.LogEntry {
			own := e.Text
			for _, id := range entryDetailOf(e).Quotes {
				if before, rest, quoted := strings.Cut(own, "\n- "+quote(id, "")); quoted && isFound[id] {
					_, after, _ := strings.Cut(rest, "\n")
					own = before + "\n" + after
				}
			}
			if all := found[i].Text; own != all && matching(wanted, own) < max(1, matching(wanted, all)) {
				continue
			}
		}
		if kept = append(kept, e); len(kept) == limit {
			break
		}
	}
	return kept, err
}
