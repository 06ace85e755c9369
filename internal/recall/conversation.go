package recall

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
)

// withheldLine stands where a line repeated what has been forgotten.
const withheldLine = "(forgotten)"

// Conversation returns a session's turns. Where the agent or a summary repeats a forgotten record, that line is withheld.
func (r *Recall) Conversation(ctx context.Context, session string) ([]history.Turn, error) {
	turns, err := history.Conversation(ctx, r.m, session)
	if err != nil {
		return nil, fmt.Errorf("reading the turns of session %s: %w", session, err)
	}
	forgotten, err := r.forgottenTexts(ctx)
	if err != nil || len(forgotten[session]) == 0 {
		return turns, err
	}
	repeats := forgotten.repeatedBy(session)
	for _, t := range turns {
		for i := range t.Steps {
			for _, text := range textsOf(&t.Steps[i]) {
				*text = withoutLines(*text, repeats)
			}
		}
	}
	return turns, nil
}

// withholdRepeats does the same to turns and activities that are shown as records.
func (r *Recall) withholdRepeats(ctx context.Context, entries []index.Entry) error {
	mayRepeat := func(e index.Entry) bool { return e.Kind == gitstore.Turn || e.Kind == gitstore.Activity }
	if !slices.ContainsFunc(entries, mayRepeat) {
		return nil
	}
	forgotten, err := r.forgottenTexts(ctx)
	for i, e := range entries {
		if session := index.SessionOf(e.Record); mayRepeat(e) && len(forgotten[session]) > 0 {
			repeats := forgotten.repeatedBy(session)
			entries[i].Detail = erased.ChangeStrings(e.Detail, func(text string) string { return withoutLines(text, repeats) })
		}
	}
	return err
}

// repeatedBy returns the test of whether an agent's words quote what was forgotten of its session.
func (f forgottenTexts) repeatedBy(session string) func(text string) bool {
	return func(text string) bool {
		return f.repeatedIn(gitstore.Record{Kind: gitstore.Turn, Session: session}, index.Passage{Text: text})
	}
}

// textsOf returns all that the agent may have quoted in a step.
func textsOf(s *history.Step) []*string {
	texts := []*string{&s.Said, &s.Report, &s.Summary}
	if s.Ran != nil {
		texts = append(texts, &s.Ran.Line)
		for i := range s.Ran.Errors {
			texts = append(texts, &s.Ran.Errors[i])
		}
	}
	return texts
}

func withoutLines(text string, repeats func(string) bool) string {
	if !repeats(text) {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if repeats(line) {
			lines[i] = withheldLine
		}
	}
	if rest := strings.Join(lines, "\n"); !repeats(rest) {
		return rest
	}
	return withheldLine // the quote runs over several lines
}
