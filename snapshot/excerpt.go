package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

const gap = text.Gap

// excerpt returns about limit characters of a message, verbatim: its start, and
// any standing orders further down. A gap marks what is left out.
func excerpt(message string, limit int) string {
	if whole := plain.Line(message); plain.Len(whole) <= limit/2 {
		return whole
	}
	written, _ := text.Prose(plain.Text(message))
	line := plain.Line(written)
	if plain.Len(line) <= limit {
		return line
	}
	start := plain.Clip(line, limit*3/4)
	all := sentences(written)
	weights := map[sentence]int{}
	for _, s := range all {
		weights[s] = s.weight()
	}
	later := slices.DeleteFunc(slices.Clone(all), func(s sentence) bool {
		return weights[s] < worthQuoting || strings.Contains(start, plain.Line(s.text))
	})
	// The weightiest are chosen, and then quoted in their own order.
	chosen := slices.SortedStableFunc(slices.Values(later), func(a, b sentence) int { return cmp.Compare(weights[b], weights[a]) })
	orders := slices.IndexFunc(append(chosen, sentence{}), func(s sentence) bool { return weights[s] < standing })
	chosen = chosen[:min(len(chosen), max(1, orders), 6)]
	if len(chosen) == 0 || (len(written) > 5*limit && weights[chosen[0]] < standing) {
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
