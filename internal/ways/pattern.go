package ways

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
)

// A Pattern is a trigger's regular expression. Compiling all of them would cost
// more than the rest of a hook, so each knows the literals that it cannot match without.
type Pattern struct {
	Source string
	// needs has a line for each alternative, with that one's literals separated by tabs.
	needs string
}

const maxAlternatives = 64

func newPattern(source string) (Pattern, error) {
	tree, err := syntax.Parse(source, syntax.Perl|syntax.FoldCase)
	if err != nil {
		return Pattern{}, err
	}
	return Pattern{source, strings.Join(literals(tree), "\n")}, nil
}

// literals returns alternatives, one of which has all its literals in any text
// that matches. The empty alternative rules nothing out.
func literals(re *syntax.Regexp) []string {
	switch re.Op {
	case syntax.OpLiteral:
		return []string{strings.ReplaceAll(fold(string(re.Rune)), "\n", "\t")}
	case syntax.OpCapture, syntax.OpPlus:
		return literals(re.Sub[0])
	case syntax.OpAlternate:
		var all []string
		for _, sub := range re.Sub {
			all = append(all, literals(sub)...)
		}
		return all
	case syntax.OpConcat:
		all := []string{""}
		for _, sub := range re.Sub {
			next := literals(sub)
			if len(all) > 1 && len(all)*len(next) > maxAlternatives {
				continue
			}
			var product []string
			for _, first := range all {
				for _, second := range next {
					product = append(product, strings.Trim(first+"\t"+second, "\t"))
				}
			}
			all = product
		}
		return all
	}
	return []string{""}
}

// fold maps all the cases of a letter to one, as a pattern that ignores case does.
func fold(s string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return unicode.ToLower(least)
	}, s)
}

// A subject is a text that many patterns are tried on.
type subject struct{ text, folded string }

func newSubject(text string) subject { return subject{text, fold(text)} }

func (p Pattern) mayMatch(s subject) bool {
alternatives:
	for alternative := range strings.SplitSeq(p.needs, "\n") {
		for literal := range strings.SplitSeq(alternative, "\t") {
			if !strings.Contains(s.folded, literal) {
				continue alternatives
			}
		}
		return true
	}
	return false
}

// names tells a word that the pattern spells out, at least in part, from one that a wildcard took.
func (p Pattern) names(word string) bool {
	word = fold(word)
	for literal := range strings.FieldsSeq(p.needs) {
		if strings.Contains(literal, word) || len(literal) > 2 && strings.Contains(word, literal) {
			return true
		}
	}
	return false
}

// find returns the first of the subjects that matches, and up to limit places in it.
func (p Pattern) find(limit int, subjects ...subject) (text string, places [][]int) {
	var re *regexp.Regexp
	for _, s := range subjects {
		if p.Source == "" || s.text == "" || !p.mayMatch(s) {
			continue
		}
		if re == nil {
			var err error
			if re, err = regexp.Compile("(?i)" + p.Source); err != nil {
				return "", nil
			}
		}
		if places = re.FindAllStringIndex(s.text, limit); places != nil {
			return s.text, places
		}
	}
	return "", nil
}

// first returns what the pattern first matches.
func (p Pattern) first(subjects ...subject) (hit string, found bool) {
	text, places := p.find(1, subjects...)
	if places == nil {
		return "", false
	}
	return text[places[0][0]:places[0][1]], true
}
