package recall

import (
	"context"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/turn"
)

// LessonsQuoting returns the lessons in force that quote one of a failure's error lines.
func (r *Recall) LessonsQuoting(ctx context.Context, errorLines []string) ([]index.Entry, error) {
	const maxWords, maxLessons = 16, 20
	var phrases [][]string
	var words []string
	for _, line := range errorLines {
		if turn.IsParticular(line) {
			phrases = append(phrases, phrasesOf(line)...)
			words = append(words, turn.ParticularWords(turn.Wording(line))...)
		}
	}
	if len(words) == 0 {
		return nil, nil
	}
	q := index.Query{Kinds: []gitstore.Kind{gitstore.Lesson}, AnyWords: first(words, maxWords), Limit: maxLessons}
	lessons, err := r.findIfAny(ctx, q)
	return slices.DeleteFunc(lessons, func(e index.Entry) bool {
		lesson := " " + strings.Join(turn.Wording(e.Text+" "+e.Reason), " ") + " "
		return !slices.ContainsFunc(phrases, func(phrase []string) bool { return quotes(lesson, phrase) })
	}), err
}

// A shorter run of words is met by chance, unless it is the error's whole message.
const shortestQuote = 3

// phrasesOf returns the words of a line, and those of each of its clauses, since a program puts context before a message.
func phrasesOf(line string) [][]string {
	phrases := [][]string{turn.Wording(line)}
	clauses := strings.Split(line, ": ")
	for i, clause := range clauses {
		words := turn.Wording(clause)
		isMessage := i == len(clauses)-1 && len(words) > 1
		if len(words) >= shortestQuote || isMessage {
			phrases = append(phrases, words)
		}
	}
	return phrases
}

// quotes reports whether a lesson has a run of a phrase's words with most of the particular ones in it.
func quotes(lesson string, phrase []string) bool {
	particular := len(turn.ParticularWords(phrase))
	for start := range phrase {
		end := start
		for end < len(phrase) && strings.Contains(lesson, " "+strings.Join(phrase[start:end+1], " ")+" ") {
			end++
		}
		run := phrase[start:end]
		if len(run) >= min(shortestQuote, len(phrase)) && 2*len(turn.ParticularWords(run)) > particular {
			return true
		}
	}
	return false
}
