package recall

import (
	"strings"

	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

// A pasted error is every part of a prompt that may be an error line. The user's own words are among them.
type pasted struct{ turn.Signature }

// PastedError returns the failure that a prompt quotes, or nil. It reads no record.
func PastedError(prompt string) Failure {
	var parts turn.Signature
	for _, line := range session.PastedErrors(prompt) {
		for _, part := range partsOf(line) {
			parts = append(parts, turn.SignatureOf([]string{part})...)
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return pasted{parts}
}

// partsOf returns a line, what is quoted in it, and what follows each of its first colons, as in "I get this: …".
func partsOf(line string) []string {
	const maxColons = 3
	parts := []string{line}
	for _, quote := range []string{"`", `"`} {
		if start, end := strings.Index(line, quote), strings.LastIndex(line, quote); start < end {
			parts = append(parts, line[start+1:end])
		}
	}
	for range maxColons {
		var found bool
		if _, line, found = strings.Cut(line, ": "); found {
			parts = append(parts, line)
		}
	}
	return parts
}

// Matches reports whether the prompt has most of what was particular in an earlier failure.
func (p pasted) Matches(earlier turn.Signature) bool { return earlier.MostlyIn(p.Signature) }
