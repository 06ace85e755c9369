package recall

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// The index says which records have a word. These rules say how much of a match
// is enough to show someone who did not ask for it.

// A Task is what an agent is working on, less the words that any work has.
type Task struct {
	topic text.Terms
	rare  text.Terms // those of them that the texts in question do not use all the time
}

// chores come up in the course of any work.
const chores text.List = `address branch branches changes comment comments commit commits committed feedback following implement
	issue issues lint main merge plan pr push respond review`

// TaskOf reads the words of a task.
func TaskOf(words string) Task {
	topic := text.TermsOfWords(slices.DeleteFunc(topicWords(words), chores.Has))
	return Task{topic: topic, rare: topic}
}

// Among returns a task as it is to be looked for in some texts.
// A word that most of them have, such as the project's name, tells little.
func (t Task) Among(texts []string) Task {
	const fewestToTell = 6
	if len(texts) < fewestToTell {
		return t
	}
	uses := map[string]int{}
	for _, s := range texts {
		s = strings.ToLower(s)
		for term := range t.topic {
			if strings.Contains(s, term) { // which is far cheaper than stemming them
				uses[term]++
			}
		}
	}
	t.rare = maps.Clone(t.topic)
	maps.DeleteFunc(t.rare, func(term string, _ bool) bool { return 2*uses[term] > len(texts) })
	return t
}

// IsVague reports whether a task names no subject, so that nothing clearly bears on it.
func (t Task) IsVague() bool { return len(t.topic) == 0 }

// IsSubjectOf wants half of a task's words in a sentence or two, of which two are rare. Five are enough for any task.
func (t Task) IsSubjectOf(passage string) bool {
	const fewest, most = 2, 5
	return t.topic.FoundIn(passage) >= min((len(t.topic)+1)/2, most) && t.rare.FoundIn(passage) >= fewest
}

// IsCoveredBy reports whether a task names an article, or is the subject of its index row or of one of its sentences.
// Words that are scattered over a long body prove nothing.
func (t Task) IsCoveredBy(names []string, row, body string) bool {
	isNamed := func(name string) bool {
		subject := topicOf(name)
		return subject.Within(t.topic) && (len(subject) > 1 || len(t.topic) <= 4) // one word is the subject only of a short task
	}
	if slices.ContainsFunc(names, isNamed) || t.IsSubjectOf(row) {
		return true
	}
	return slices.ContainsFunc(text.Sentences(plain.Clip(body, 8000)), t.IsSubjectOf)
}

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
