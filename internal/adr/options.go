package adr

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

var (
	argument = plain.Pattern(`(?i)^(good|bad),? because\s+`)
	nameWord = plain.Pattern(`[\pL\pN]+[+#]*`)
)

// nameWords is text.Words for the name of an option, in which C, C++ and C# differ.
func nameWords(name string) []string { return nameWord().FindAllString(strings.ToLower(name), -1) }

// FoldedName is the same for all spellings of an option's name. Stored keys are made of it.
func FoldedName(name string) string { return strings.Join(nameWords(name), " ") }

// readOptions finds the options that were turned down, and returns the arguments for the one that was not.
func (r *Record) readOptions(d document) (inFavour string) {
	considered := d.find(optionsHeadings)
	if considered == nil {
		return ""
	}
	var names []string
	for _, b := range blocks(considered[0]) {
		if b.isItem {
			names = append(names, b.lead)
		}
	}
	if names == nil {
		for _, s := range considered[1:] {
			if s.Level == considered[1].Level {
				names = append(names, s.Heading)
			}
		}
	}
	names = names[:min(len(names), maxOptions)]
	chosen := matching(r.Chosen, names)
	if chosen == nil { // so any of them may be the one, and none can be called a dead end
		return ""
	}
	details := slices.Concat(considered[1:], d.find(argumentHeadings))
	for _, name := range names {
		arguments := map[string][]string{}
		for i, s := range details {
			if !slices.Equal(matching(s.Heading, names), []string{name}) {
				continue
			}
			for _, b := range blocks(firstWithChildren(details[i:])...) {
				if m := argument().FindStringSubmatch(b.lead); m != nil {
					arguments[strings.ToLower(m[1])] = append(arguments[strings.ToLower(m[1])], b.lead[len(m[0]):])
				}
			}
		}
		if slices.Contains(chosen, name) {
			inFavour = series(arguments["good"])
		} else {
			r.TurnedDown = append(r.TurnedDown, Option{name, series(arguments["bad"])})
		}
	}
	return inFavour
}

// matching returns the options that a text names: exactly, or else in more or fewer words, or else in most of them.
func matching(text string, options []string) (found []string) {
	own := nameWords(text)
	if len(own) == 0 {
		return nil
	}
	if i := slices.IndexFunc(options, func(name string) bool { return slices.Equal(nameWords(name), own) }); i >= 0 {
		return options[i : i+1]
	}
	var similar []string
	for _, name := range options {
		other := nameWords(name)
		shared := len(slices.DeleteFunc(slices.Clone(own), func(word string) bool { return !slices.Contains(other, word) }))
		if shared > 0 && shared >= min(len(own), len(other)) {
			found = append(found, name)
		} else if 2*shared > max(len(own), len(other)) {
			similar = append(similar, name)
		}
	}
	if found == nil {
		return similar
	}
	return found
}
