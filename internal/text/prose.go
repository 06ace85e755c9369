package text

import (
	"slices"
	"strings"
)

// Gap stands where something is left out of a text.
const Gap = "…"

const fence = "```"

// WithoutCode puts a gap in place of each fenced block of a message. This is
// not Markdown: in a prompt, a fence need not have a line of its own.
func WithoutCode(message string) string {
	var kept strings.Builder
	closer := "" // of the block that is open
	rest := message
	for line := range strings.Lines(message) {
		rest = rest[len(line):]
		mark := fenceIn(line)
		before, after, _ := strings.Cut(line, mark)
		switch {
		case closer == "" && mark != "" && (strings.TrimSpace(before) == "" || strings.Contains(rest, mark)):
			closer = mark
			kept.WriteString(before + "\n" + Gap + "\n")
		case closer == "":
			kept.WriteString(line)
		case closer == mark:
			closer = ""
			kept.WriteString(strings.TrimLeft(after, "`~ \n"))
		}
	}
	return kept.String()
}

// fenceIn returns the fence that a line opens or closes. The ~~~^^^ of a Python traceback is none.
func fenceIn(line string) string {
	line = strings.TrimSpace(line)
	switch {
	case strings.Count(line, fence)%2 == 1:
		return fence
	case line == "~~~", strings.HasPrefix(line, "~~~") && strings.Trim(line, "~^") != "":
		return "~~~"
	}
	return ""
}

// Prose returns a message with a gap in place of the logs, code and bots' comments that
// were pasted into it, and whether they were a large part of it. It is for quoting,
// so it keeps whatever a person may have written.
func Prose(message string) (written string, mostlyPasted bool) {
	if !strings.ContainsAny(message, "\n{") && botTextIn(message) < 0 {
		return message, false
	}
	var kept []string
	for line := range strings.SplitSeq(withoutBots(WithoutCode(message)), "\n") {
		before, _, hasJSON := strings.Cut(line, `{"`)
		switch {
		case strings.TrimSpace(line) == "":
		case isOutput(line) && !isOrder(line):
			kept = append(kept, Gap)
		case hasJSON && len(line)-len(before) > 120:
			kept = append(kept, before, Gap)
		default:
			kept = append(kept, line)
		}
	}
	kept = slices.CompactFunc(kept, func(a, b string) bool { return a == Gap && b == Gap })
	written = strings.Join(kept, "\n")
	return written, slices.Contains(kept, Gap) && 3*len(written) < 2*len(message)
}

// Typed is Prose for matching, where a stray line of a log would mislead: it
// keeps only what a person surely wrote, of a message that has no code.
func Typed(message string) string {
	var kept []string
	isShort := strings.Count(message, "\n") <= 1
	for paragraph := range strings.SplitSeq(message, "\n\n") {
		lines := strings.Split(strings.Trim(paragraph, "\n"), "\n")
		written := slices.DeleteFunc(slices.Clone(lines), mayBeOutput)
		isLog := len(lines) > 1 && 4*len(written) <= 3*len(lines)
		for _, line := range written {
			// Some lines of a log read like prose, so there only the edges may be the person's.
			atEdge := line == lines[0] || line == lines[len(lines)-1]
			speaks := isAddressed(line) || isPersonal(line)
			if (isLog && atEdge && speaks) || (!isLog && (isShort || speaks || isFluent(line))) {
				kept = append(kept, line)
			}
		}
	}
	return strings.Join(kept, "\n")
}

// Sentences splits prose at the end of each sentence and of each line.
func Sentences(prose string) (all []string) {
	for line := range strings.Lines(prose) {
		words := strings.Fields(line)
		start := 0
		for i, word := range words {
			if i == len(words)-1 || endsSentence(word, words[i+1]) {
				all = append(all, strings.Join(words[start:i+1], " "))
				start = i + 1
			}
		}
	}
	return all
}

// endsSentence takes "Can we do this? or is it risky?" for one question.
func endsSentence(word, next string) bool {
	const abbreviations List = "e.g. i.e. (e.g. (i.e."
	return strings.ContainsAny(word[len(word)-1:], ".!?") && !abbreviations.Has(word) && next != "or"
}
