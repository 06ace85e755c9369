package ways

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-know/git-know/internal/plain"
)

const (
	// Of a longer prompt, the start and the end are read: the middle is what was pasted.
	maxPromptBytes = 16 << 10
	maxSentences   = 12
	maxWords       = 40 // of a sentence; a longer one counts as several
)

func ends(text string) string {
	if len(text) <= maxPromptBytes {
		return text
	}
	head, tail := text[:maxPromptBytes/2], text[len(text)-maxPromptBytes/2:]
	if strings.Count(text[len(head):len(text)-len(tail)], "```")%2 == 1 {
		head += "\n```"
	}
	return strings.ToValidUTF8(head+"\n"+tail, "")
}

// mask leaves out fenced code and URLs.
func mask(text string) string {
	var kept strings.Builder
	fenced := false
	for line := range strings.Lines(text) {
		if isFence(line) {
			fenced = !fenced
			continue
		}
		// A fence need not have a line of its own in a prompt.
		for i, part := range strings.Split(line, "```") {
			if fenced = fenced != (i > 0); fenced {
				continue
			}
			for word := range strings.SplitAfterSeq(part, " ") {
				if strings.Contains(word, "://") {
					word = word[len(strings.TrimRight(word, " \n")):]
				}
				kept.WriteString(word)
			}
		}
	}
	return strings.TrimSpace(kept.String())
}

// sentences returns what a person wrote in a masked prompt, without what they pasted from a program.
func sentences(text string) (all []string) {
	long := strings.Count(text, "\n") > 1
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		lines := strings.Split(strings.Trim(paragraph, "\n"), "\n")
		written := slices.DeleteFunc(slices.Clone(lines), isOutput)
		pasted := len(lines) > 1 && 4*len(written) <= 3*len(lines)
		for _, line := range written {
			// Some lines of a log read like prose, so among output only the edges may be the person's.
			atEdge := line == lines[0] || line == lines[len(lines)-1]
			if pasted && atEdge && (isAddressed(line) || isPersonal(line)) || !pasted && (!long || isAddressed(line) || isPersonal(line) || isFluent(line)) {
				all = append(all, splitSentences(line)...)
			}
		}
	}
	if len(all) > maxSentences {
		all = slices.Delete(all, maxSentences/2, len(all)-maxSentences/2)
	}
	return all
}

func splitSentences(line string) (all []string) {
	words, start := strings.Fields(line), 0
	for i, word := range words {
		if i == len(words)-1 || i-start+1 == maxWords || strings.ContainsAny(word[len(word)-1:], ".!?") && strings.Count(word, ".") <= 1 {
			all, start = append(all, strings.Join(words[start:i+1], " ")), i+1
		}
	}
	return all
}

func among(list, word string) bool { return word != "" && strings.Contains(" "+list+" ", " "+word+" ") }

const (
	logLevels  = "ERROR ERR WARN WARNING INFO DEBUG TRACE FATAL CRITICAL NOTICE FAIL FAILED PASS PASSED"
	logLabels  = "error warning fatal panic hint remote info debug warn stderr stdout"
	logMarkers = "$ + ++ @@ --- +++ === => --> | E Traceback goroutine Caused"
)

// isOutput judges whether a program wrote a line.
func isOutput(line string) bool {
	fields := strings.Fields(line)
	if len(fields) == 0 {
		return true
	}
	first := fields[0]
	label, labelled := strings.CutSuffix(first, ":")
	label, _, _ = strings.Cut(label, "[")
	switch {
	case isBullet(first):
		fields = fields[1:]
	case among(logMarkers, first), line[0] == '\t', strings.HasPrefix(line, "    "), strings.Count(line, "  ") > 2, strings.ContainsAny(first[:1], "{}"):
		return true
	case strings.HasPrefix(first, "==="), strings.Contains(first, "=") && strings.Count(line, "=") > 1, first[0] == '[' && line[len(line)-1] == ']':
		return true
	case labelled && (among(logLabels, strings.ToLower(label)) || strings.HasSuffix(label, "Error") || strings.HasSuffix(label, "Exception") || strings.Contains(label, ":")):
		return true
	}
	words := 0
	for i, field := range fields {
		if i < 4 && (isTime(field) && !isAddressed(strings.Join(fields[:i], " ")) || among(logLevels, strings.Trim(field, "[]:!")) && (i < 2 || field[0] == '[')) {
			return true
		}
		if word := strings.Trim(field, "`\"'.,!?:;()*"); word != "" && !strings.ContainsFunc(word, func(r rune) bool {
			return r < utf8.RuneSelf && !unicode.IsLetter(r) && r != '-' && r != '\''
		}) {
			words++
		}
	}
	return 2*words < len(fields) && !isAddressed(line)
}

func isBullet(word string) bool { return among("- * • . )", strings.TrimLeft(word, "0123456789")) }

func hasAny(line, list string) bool {
	return slices.ContainsFunc(strings.Fields(strings.ToLower(line)), func(word string) bool {
		word, _, _ = strings.Cut(strings.Trim(word, ",.!:("), "'")
		return among(list, word)
	})
}

// isPersonal and isFluent look for the small words that programs leave out.
func isPersonal(line string) bool {
	return strings.HasSuffix(strings.TrimSpace(line), "?") || hasAny(line, "we our us my me why")
}

func isFluent(line string) bool {
	return isBullet(strings.Fields(line)[0]) || hasAny(line, "i the a an this these it so but should need needs also then")
}

// isTime recognises 12:30:45 and 2026-03-14, whatever is around them.
func isTime(field string) bool {
	shape := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return '0'
		}
		return r
	}, field)
	return strings.Contains(shape, "0:00:00") || strings.Contains(shape, "0000-00-00") || strings.Contains(shape, "0000/00/00")
}

// isAddressed reports whether a line starts as people start when they ask for something.
func isAddressed(line string) bool {
	const openers = "i we my our please can could would why what how which any help let lets fix add update write review check look " +
		"explain debug investigate refactor make here this these it getting seeing run edit change remove rename bump migrate create"
	words := plain.Words(plain.Clip(line, 40))
	return len(words) > 0 && strings.HasPrefix(strings.ToLower(strings.TrimSpace(line)), words[0]) && among(openers, words[0]) && !strings.HasSuffix(strings.Fields(line)[0], ":")
}

// A stemmer remembers its answers, since a catalog repeats its words.
type stemmer map[string]string

// terms returns the stems of the words that say what a text is about, in order.
func (s stemmer) terms(text string) (terms []string) {
	for _, word := range plain.Words(text) {
		stem, known := s[word]
		if !known {
			if !plain.IsCommon(word) && len(word) > 1 && len(word) < 40 && strings.Trim(word, "0123456789") != "" {
				stem = plain.Stem(american(word))
			}
			s[word] = stem
		}
		if stem != "" {
			terms = append(terms, stem)
		}
	}
	return terms
}

// american gives "optimise" the stem of "optimize".
func american(word string) string {
	for _, ending := range []string{"ise", "ised", "ises", "ising", "isation"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) > 4 {
			return root + "iz" + ending[2:]
		}
	}
	return word
}

// pairs returns each term joined to the next.
func pairs(terms []string) (joined []string) {
	for i := 1; i < len(terms); i++ {
		joined = append(joined, terms[i-1]+" "+terms[i])
	}
	return joined
}
