package plain

import "unicode"

// maxJoiners is enough for any emoji, and too few to carry a message.
const maxJoiners = 2

// isInvisible reports whether a character shows as nothing, though a model reads it.
func isInvisible(r rune) bool {
	const softHyphen = 0xad                                                    // the first of them
	if r < softHyphen || unicode.Is(unicode.Prepended_Concatenation_Mark, r) { // these are formats, but can be seen
		return false
	}
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isJoiner reports whether an invisible character is one that emoji and scripts such as Persian need.
func isJoiner(r rune) bool {
	return r == '\u200c' || r == '\u200d' || unicode.Is(unicode.Variation_Selector, r)
}

// takesJoiners reports whether a joiner can mean something after a character. None that a frame or a tag is made of does.
func takesJoiners(r rune) bool {
	return r > unicode.MaxASCII && !unicode.Is(unicode.Latin, r) && !unicode.IsSpace(r)
}
