package ways

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/text"
)

const (
	// Of a longer prompt, the start and the end are read: the middle is what was pasted.
	maxPromptBytes = 16 << 10
	maxSentences   = 12
	maxWords       = 40 // of a sentence; a longer one counts as several
)

func ends(prompt string) string {
	if len(prompt) <= maxPromptBytes {
		return prompt
	}
	head := prompt[:maxPromptBytes/2]
	tail := prompt[len(prompt)-maxPromptBytes/2:]
	if strings.Count(prompt[len(head):len(prompt)-len(tail)], "```")%2 == 1 {
		head += "\n```"
	}
	return strings.ToValidUTF8(head+"\n"+tail, "")
}

// mask leaves out what no way is matched against: fenced code, even inside a line, and URLs.
func mask(prompt string) string {
	var kept strings.Builder
	unfenced := strings.ReplaceAll(text.WithoutCode(prompt), "\n"+text.Gap+"\n", "")
	for i, part := range strings.Split(unfenced, "```") {
		if isCode := i%2 == 1; isCode {
			continue
		}
		for line := range strings.Lines(part) {
			for word := range strings.SplitAfterSeq(line, " ") {
				if strings.Contains(word, "://") {
					word = word[len(strings.TrimRight(word, " \n")):]
				}
				kept.WriteString(word)
			}
		}
	}
	return strings.TrimSpace(kept.String())
}

// sentences returns the first and the last that a person wrote in a masked prompt.
func sentences(masked string) (all []string) {
	for _, sentence := range text.Sentences(text.Typed(masked)) {
		for words := range slices.Chunk(strings.Fields(sentence), maxWords) {
			all = append(all, strings.Join(words, " "))
		}
	}
	if len(all) > maxSentences {
		all = slices.Delete(all, maxSentences/2, len(all)-maxSentences/2)
	}
	return all
}

// pairs returns each term joined to the next.
func pairs(terms []string) (joined []string) {
	for i := 1; i < len(terms); i++ {
		joined = append(joined, terms[i-1]+" "+terms[i])
	}
	return joined
}
