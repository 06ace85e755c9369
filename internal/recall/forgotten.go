package recall

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/text"
)

// A summary repeats the user's messages, an agent repeats its decisions, and
// the first release's logs repeat both, all with no id by which to withhold them.

// forgottenTexts are the forgotten records, by the session that they came from.
type forgottenTexts map[string][]gitstore.Record

func (r *Recall) forgottenTexts(ctx context.Context) (forgottenTexts, error) {
	forgotten, err := r.m.Index.Forgotten(ctx, append(memory.FindingKinds(), gitstore.Message, gitstore.Turn))
	if err != nil {
		return nil, fmt.Errorf("reading what is forgotten: %w", err)
	}
	texts := forgottenTexts{}
	for _, record := range forgotten {
		texts[index.SessionOf(record)] = append(texts[index.SessionOf(record)], record)
	}
	return texts, nil
}

// repeatedIn reports whether a passage quotes what was forgotten of its session.
func (f forgottenTexts) repeatedIn(r gitstore.Record, p index.Passage) bool {
	if r.Kind != gitstore.Turn && r.Kind != gitstore.LogEntry {
		return false
	}
	return slices.ContainsFunc(f[index.SessionOf(r)], func(forgotten gitstore.Record) bool {
		if forgotten.Kind == gitstore.Turn && r.Kind == gitstore.Turn { // to run the same command again is no quote
			return false
		}
		return slices.ContainsFunc(index.PassagesOf(forgotten), func(part index.Passage) bool { return sharesRun(p.Text, part.Text) })
	})
}

// sharesRun reports whether a passage has a telling run of a source's words, or all of a short one's.
func sharesRun(passage, source string) bool {
	words := text.Words(source)
	length := min(len(words), erased.TellingRun)
	if len(strings.Join(words, " ")) < erased.Shortest {
		return false
	}
	passage = " " + strings.Join(text.Words(passage), " ") + " "
	for start := 0; start+length <= len(words); start++ {
		if strings.Contains(passage, " "+strings.Join(words[start:start+length], " ")+" ") {
			return true
		}
	}
	return false
}
