package snapshot

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/git-know/git-know/internal/plain"
)

const gap = "…"

var (
	logStart   = plain.Pattern(`[❯⎿]|^(?:[$>✓✗|] ?\S|=== |--- [A-Z]|\[?\d{4}[-/]\d\d[-/]\d\d|\[?\d\d:\d\d:\d\d|at \S+[.(]|File "|Traceback|` + `(?i:fatal|error|warning|panic|exception|npm err)\b ?[:!\[]|\w+(?:Error|Exception):|FAIL\b|\S+\.\w+:\d+[:)]|[{}\]]|\[[^A-Za-z]|\[(?i:debug|info|warn|error)\w*\])`)
	imperative = plain.Pattern(`(?i)^(?:\w+: )?(?:never|always|don'?t|do not) [a-z]`) // an order, however it is set out
	jsonStart  = plain.Pattern(`\{\s*"\w+"\s*:`)
)

// prose returns a message without the logs and code that were pasted into it,
// with a gap in their place, and whether they were a large part of it.
func prose(message string) (text string, pasted bool) {
	message = plain.Text(message)
	if !strings.ContainsAny(message, "\n{") {
		return message, false
	}
	var kept []string
	fenced, dropped := false, 0
	drop := func(n int) {
		if dropped += n; len(kept) == 0 || kept[len(kept)-1] != gap {
			kept = append(kept, gap)
		}
	}
	for line := range strings.SplitSeq(message, "\n") {
		trimmed := strings.TrimSpace(line)
		isFence := strings.HasPrefix(trimmed, "```") && strings.Count(trimmed, "```") == 1
		fenced = fenced != isFence
		switch {
		case trimmed == "":
		case fenced || isFence || isPasted(line, trimmed) && !imperative().MatchString(trimmed):
			drop(len(line))
		default:
			if at := jsonStart().FindStringIndex(line); at != nil && len(line)-at[0] > 120 {
				kept = append(kept, line[:at[0]])
				drop(len(line) - at[0])
			} else {
				kept = append(kept, line)
			}
		}
	}
	return strings.Join(kept, "\n"), dropped*3 > len(message)
}

func isPasted(line, trimmed string) bool {
	isItem := strings.IndexAny(trimmed, "-*•") == 0 && !strings.HasPrefix(trimmed, "--") || unicode.IsDigit(rune(trimmed[0]))
	if (strings.HasPrefix(line, "    ") || line[0] == '\t') && !isItem || logStart().MatchString(trimmed) {
		return true
	}
	wordy := 0
	for _, r := range trimmed {
		if unicode.IsLetter(r) || r == ' ' {
			wordy++
		}
	}
	return len(trimmed) > 20 && wordy*10 < plain.Len(trimmed)*6
}

// excerpt returns about limit characters of a message, verbatim: its start, and
// any standing orders further down. A gap marks what is left out.
func excerpt(message string, limit int) string {
	text, _ := prose(message)
	if whole := plain.Line(message); plain.Len(whole) <= limit/2 {
		return whole
	}
	line := plain.Line(text)
	if plain.Len(line) <= limit {
		return line
	}
	start := plain.Clip(line, limit*3/4)
	all := sentences(text)
	later := slices.DeleteFunc(slices.Clone(all), func(s sentence) bool {
		return s.weight() < worthQuoting || strings.Contains(start, plain.Line(s.text))
	})
	// The weightiest are chosen, and then quoted in their own order.
	chosen := slices.SortedStableFunc(slices.Values(later), func(a, b sentence) int { return cmp.Compare(b.weight(), a.weight()) })
	orders := slices.IndexFunc(append(chosen, sentence{}), func(s sentence) bool { return s.weight() < standing })
	chosen = chosen[:min(len(chosen), max(1, orders), 6)]
	if len(chosen) == 0 || len(text) > 5*limit && chosen[0].weight() < standing {
		return plain.Clip(line, limit)
	}
	out, end := strings.TrimSuffix(start, gap), len(start)-len(gap) // end is how much of line is in out
	for i, s := range all {
		// An order without the exception that follows it would be a different order.
		isException := i > 0 && slices.Contains(chosen, all[i-1]) && s.has("except|exception|exceptions|unless|^but|^however|apart from")
		words := plain.Line(s.text)
		at := strings.Index(line, words)
		if at < 0 || !slices.Contains(chosen, s) && !isException {
			continue
		}
		if at > end+1 {
			out, end = out+" "+gap+" ", at
		}
		part := plain.Clip(line[end:max(end, at+len(words))], limit*2/3)
		out, end = out+strings.TrimSuffix(part, gap), end+len(strings.TrimSuffix(part, gap))
	}
	if end < len(line) {
		out += " " + gap
	}
	return out
}
