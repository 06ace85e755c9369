package recall

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

const (
	maxPrompt      = 2000 // characters; the rest of a long prompt is pasted, and names many things in passing
	maxPromptWords = 24
	maxPromptPaths = 10
	maxCandidates  = 20
	rareWord       = 12 // a word in more records than this does not say which of them is meant
)

// NamedBy returns the findings anchored at files that a prompt names, and then
// the decisions and dead ends whose subject it names. It leaves out the known ones.
func (r *Recall) NamedBy(ctx context.Context, prompt string, known func(gitstore.ID) bool) ([]index.Entry, error) {
	prompt = plain.Clip(prompt, maxPrompt)
	entries, err := r.AboutFiles(ctx, pathsIn(r.m.Repo, prompt))
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e index.Entry) bool { return known(e.ID) })
	candidates, err := r.byRareWords(ctx, first(topicWords(prompt), maxPromptWords), known)
	for _, e := range candidates {
		if names(prompt, e.Record) && !has(entries, e.ID) {
			entries = append(entries, e)
		}
	}
	return entries, err
}

// byRareWords returns the decisions and dead ends that have some of the words, those with the rarest first.
func (r *Recall) byRareWords(ctx context.Context, words []string, known func(gitstore.ID) bool) ([]index.Entry, error) {
	mentions, err := r.m.Index.Mentions(ctx, words, []gitstore.Kind{gitstore.Decision, gitstore.Rejection}, rareWord+1)
	if err != nil {
		return nil, fmt.Errorf("looking up the prompt's words: %w", err)
	}
	rarity := map[gitstore.ID]float64{}
	for _, ids := range mentions {
		for _, id := range ids {
			if len(ids) <= rareWord && !known(id) {
				rarity[id] += 1 / float64(len(ids))
			}
		}
	}
	if len(rarity) == 0 {
		return nil, nil
	}
	rarestFirst := func(a, b gitstore.ID) int { return cmp.Or(cmp.Compare(rarity[b], rarity[a]), cmp.Compare(a, b)) }
	ids := slices.SortedFunc(maps.Keys(rarity), rarestFirst)
	found, err := r.Find(ctx, index.Query{IDs: first(ids, maxCandidates)})
	slices.SortFunc(found, func(a, b index.Entry) int { return rarestFirst(a.ID, b.ID) })
	return found, err
}

func has(entries []index.Entry, id gitstore.ID) bool {
	return slices.ContainsFunc(entries, func(e index.Entry) bool { return e.ID == id })
}

// pathsIn returns the words of a prompt that look like paths, made repository-relative.
func pathsIn(repo *gitstore.Repo, prompt string) (paths []string) {
	endsPath := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`\"'(),;:?!@", r) }
	for word := range strings.FieldsFuncSeq(prompt, endsPath) {
		word = strings.TrimRight(word, ".")
		if strings.HasPrefix(word, "/") {
			if rel, inside := repo.Rel(word); inside {
				paths = append(paths, rel)
			}
		} else if strings.ContainsAny(word, "./") && !strings.Contains(word, "..") && len(paths) < maxPromptPaths {
			paths = append(paths, path.Clean(word))
		}
	}
	return paths
}

// vague words turn up in requests and in decisions alike, whatever they are about.
const vague text.List = `add added adds again always another any app back bug build call change changed check code data different
	does done error errors everything file files first fix function get go going good help here instead keep know like look make
	method must need needs never new next ok okay old one only other out over put read remove run same see set show something
	still stay stays sure take test tests thanks thing things think time try two update uses value want way work works write`

func topicWords(s string) []string { return slices.DeleteFunc(text.Keywords(s, vague), text.IsSlight) }

func topicOf(s string) text.Terms { return text.TermsOfWords(topicWords(s)) }

// names reports whether a prompt names what a record is about.
func names(prompt string, r gitstore.Record) bool {
	asked := topicOf(prompt)
	return sharesTopic(asked, r) || sharesName(asked, r) || namesFile(prompt, r)
}

// sharesTopic asks for a fair part of a record's words: the shorter it is, the fewer.
func sharesTopic(asked text.Terms, r gitstore.Record) bool {
	topic := topicOf(r.Text)
	switch asked.Shared(topic) {
	case 0:
		return false
	case 1:
		inReasonToo := asked.Shared(topicOf(r.Text+" "+r.Reason)) > 1
		return len(topic) <= 2 || (len(topic) <= 5 && inReasonToo)
	case 2:
		return len(topic) <= 8
	}
	return true
}

// sharesName looks for a name such as Redis, JWT or retry_count.
func sharesName(asked text.Terms, r gitstore.Record) bool {
	// A first word has its capital anyway, but a short dead end's is usually its subject.
	startsWithSubject := r.Kind == gitstore.Rejection && len(topicOf(r.Text)) <= 4
	for i, word := range strings.Fields(r.Text) {
		isIdentifier := strings.ContainsFunc(word[1:], unicode.IsUpper) || strings.Contains(word, "_")
		isProperNoun := unicode.IsUpper(rune(word[0])) && (i > 0 || startsWithSubject)
		if (isIdentifier || isProperNoun) && topicOf(word).Within(asked) {
			return true
		}
	}
	return false
}

// namesFile looks for the name of one of a record's files, without its directory.
func namesFile(prompt string, r gitstore.Record) bool {
	return slices.ContainsFunc(r.Files, func(file string) bool {
		return strings.Contains(path.Base(file), ".") && strings.Contains(prompt, path.Base(file))
	})
}
