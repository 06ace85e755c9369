package plain

import "github.com/git-know/git-know/internal/text"

// REMOVE: this file. Its callers use package text.

// Words is [text.Words].
func Words(s string) []string { return text.Words(s) }

// Keywords is [text.Keywords].
func Keywords(s string) []string { return text.Keywords(s) }

// Stem is [text.Stem].
func Stem(word string) string { return text.Stem(word) }

// Terms is [text.Terms].
type Terms = text.Terms

// TermsOf is [text.TermsOf].
func TermsOf(s string) Terms { return text.TermsOf(s) }
