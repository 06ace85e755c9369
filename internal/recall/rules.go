package recall

import (
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// The index says which records have a word. These rules say how much of a match
// is enough to show someone who did not ask for it.

// ArticleBearsOn wants a word of a task in an article's summary and names, or a third of them in its body.
func ArticleBearsOn(task text.Terms, summary, body string) bool {
	enough := min(len(task), max(2, len(task)/3))
	return task.FoundIn(summary) > 0 || task.FoundIn(plain.Clip(body, 8000)) >= enough
}

// LineBearsOn wants two words of a task in a line of a daily log, or all if it has fewer.
func LineBearsOn(task text.Terms, line string) bool { return task.FoundIn(line) >= min(2, len(task)) }

// SameSubject reports whether two texts share enough words to be able to contradict each other.
func SameSubject(one text.Terms, other string) bool {
	return one.Shared(text.TermsOf(other)) >= min(2, (len(one)+2)/3)
}

// TitleNamed counts the words of a title in a prompt that is clearly about it:
// one that has them all, or most of a long title's. For any other it is 0.
func TitleNamed(prompt text.Terms, title string) int {
	terms := text.TermsOf(title)
	shared := terms.Shared(prompt)
	isSubject := shared > 1 || len(prompt) <= 4 // one word is a subject only in a short prompt
	hasMost := shared >= 3 && 3*shared >= 2*len(terms)
	if (terms.Within(prompt) && isSubject) || hasMost {
		return shared
	}
	return 0
}

// WordsOfWork returns the words by which to look for findings on a task and the files that it has touched.
func WordsOfWork(task string, files []string) []string {
	const routine text.List = "test main index add fix make implement"
	pick := func(s string) []string {
		return first(slices.DeleteFunc(text.Keywords(s, routine), func(word string) bool { return len(word) < 3 }), 12)
	}
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	return append(pick(task), pick(strings.Join(names, " "))...)
}
