package erased

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/safefile"
)

// A Filter replaces erased text with [Mark]. The zero Filter changes nothing.
type Filter struct {
	strings []Print
	runs    map[uint64][]Scope
	lengths []int // of the runs

	session string
	when    time.Time
}

// NewFilter returns the filter for a text of no session, written now.
func NewFilter(prints []Print) Filter {
	f := Filter{runs: map[uint64][]Scope{}, when: time.Now()}
	for _, p := range prints {
		switch {
		case p.Bytes >= Shortest && len(p.Sums) == 1:
			// Each record that had a string gives its print again.
			if !slices.ContainsFunc(f.strings, func(known Print) bool { return known.Sums[0] == p.Sums[0] }) {
				f.strings = append(f.strings, p)
			}
		case p.Words > 0:
			for _, sum := range p.Sums {
				f.runs[sum] = append(f.runs[sum], p.Scope)
			}
			if !slices.Contains(f.lengths, p.Words) {
				f.lengths = append(f.lengths, p.Words)
			}
		}
	}
	return f
}

// In returns the filter for what a session wrote at a time.
func (f Filter) In(session string, when time.Time) Filter {
	f.session, f.when = session, when
	return f
}

// Exact returns the filter that knows only strings, and no quotes.
func (f Filter) Exact() Filter { return Filter{strings: f.strings} }

// IsEmpty reports whether the filter can change nothing.
func (f Filter) IsEmpty() bool { return len(f.strings)+len(f.lengths) == 0 }

// Index returns where the first erased text in s starts and ends, or false.
func (f Filter) Index(s string) (start, end int, found bool) {
	spans := f.find(s)
	if len(spans) == 0 {
		return 0, 0, false
	}
	return spans[0].start, spans[0].end, true
}

// Text returns s without erased text. If no word is left, it is the mark alone.
func (f Filter) Text(s string) string {
	spans := f.find(s)
	if len(spans) == 0 {
		return s
	}
	var out, rest strings.Builder
	done := 0
	for i, at := range spans {
		if i == 0 || at.start > done {
			out.WriteString(s[done:at.start] + Mark)
			rest.WriteString(s[done:at.start])
		}
		done = max(done, at.end)
	}
	if len(wordsOf(rest.String()+s[done:])) == 0 {
		return Mark
	}
	return out.String() + s[done:]
}

// find returns the places of erased text in order. They may overlap.
func (f Filter) find(s string) (spans []span) {
	for _, p := range f.strings {
		spans = append(spans, p.placesIn(s)...)
	}
	if len(f.lengths) > 0 {
		spans = append(spans, f.quotesIn(wordsOf(s))...)
	}
	spans = slices.DeleteFunc(spans, func(at span) bool { return at.cutsMarkIn(s) })
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

// cutsMarkIn reports whether a span starts within a mark, or is the first part of one.
// Such a span is left alone, or erasing a text such as "erased" would go on for ever.
func (at span) cutsMarkIn(s string) bool {
	for back := 1; back < len(Mark) && back <= at.start; back++ {
		if strings.HasPrefix(s[at.start-back:], Mark) {
			return true
		}
	}
	return strings.HasPrefix(s[at.start:], Mark) && at.end-at.start <= len(Mark)
}

// placesIn finds a print's string. The sieve is a rolling hash of the last p.Bytes bytes.
func (p Print) placesIn(s string) (spans []span) {
	var sieve uint32
	leaving := uint32(1) // the weight of the byte that leaves the window
	for i := range len(s) {
		sieve = sieve*sieveBase + uint32(lower(s[i]))
		if i < p.Bytes {
			leaving *= sieveBase
		} else {
			sieve -= leaving * uint32(lower(s[i-p.Bytes]))
		}
		start := i + 1 - p.Bytes
		if start >= 0 && narrow(sieve) == p.Sieve && sumOfString(s[start:i+1]) == p.Sums[0] {
			spans = append(spans, span{start, i + 1})
		}
	}
	return spans
}

func (f Filter) quotesIn(words []word) (spans []span) {
	covers := func(s Scope) bool { return s.covers(f.session, f.when) }
	for _, length := range f.lengths {
		for i := 0; i+length <= len(words); i++ {
			if slices.ContainsFunc(f.runs[sumOfRun(words[i:i+length])], covers) {
				spans = append(spans, span{words[i].start, words[i+length-1].end})
			}
		}
	}
	return spans
}

// JSON passes the strings of a document through [Filter.Text]. One that has no erased text comes back as it is.
func (f Filter) JSON(doc []byte) []byte {
	if f.IsEmpty() {
		return doc
	}
	return ChangeStrings(doc, f.Text)
}

// ChangeStrings passes a document's strings through change, but for those that our own formats depend on.
func ChangeStrings(doc []byte, change func(string) string) []byte {
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return doc
	}
	changed := false
	value = walk(value, func(s string) string {
		clean := change(s)
		if clean == s || isTime(s) {
			return s
		}
		changed = true
		return clean
	})
	if !changed {
		return doc
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // what was decoded always encodes
	return bytes.TrimSpace(out.Bytes())
}

func walk(value any, change func(string) string) any {
	switch v := value.(type) {
	case string:
		return change(v)
	case []any:
		for i := range v {
			v[i] = walk(v[i], change)
		}
	case map[string]any:
		for key := range v {
			if !isStructural(key) {
				v[key] = walk(v[key], change)
			}
		}
	}
	return value
}

// isStructural reports whether a field holds a word of ours, or says where to find something.
func isStructural(key string) bool {
	switch key {
	case "how", "status", "outcome", "trigger", "client", "session", "branch", "tree", "transcript":
		return true
	}
	return false
}

func isTime(s string) bool {
	_, err := time.Parse(time.RFC3339, s)
	return err == nil
}

// isJSON reports whether a file is JSON lines, or one list. Filtering that as plain text could break a key or a number.
func isJSON(data []byte) bool {
	data = bytes.TrimSpace(data)
	isList := bytes.HasPrefix(data, []byte("[")) && json.Valid(data)
	return isList || bytes.HasPrefix(data, []byte("{"))
}

// Lines filters a file of JSON lines or of plain text.
func (f Filter) Lines(data []byte) []byte {
	if !isJSON(data) {
		return []byte(f.Text(string(data)))
	}
	var out []byte
	for line := range bytes.Lines(data) {
		content, end := bytes.CutSuffix(line, []byte("\n"))
		if json.Valid(content) {
			out = append(out, f.JSON(content)...)
		} else { // a kill cut it short
			out = append(out, f.Text(string(content))...)
		}
		if end {
			out = append(out, '\n')
		}
	}
	return out
}

// Rewrite filters a file, if there is one. It keeps the file's time, which may say when an agent was last at work.
func (f Filter) Rewrite(path string) error {
	stamp := safefile.Stat(path)
	data, err := safefile.Read(path)
	clean := f.Lines(data)
	if err != nil || bytes.Equal(clean, data) {
		return err
	}
	if err := safefile.Write(path, clean, safefile.Private); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, time.Unix(0, stamp.Modified))
}
