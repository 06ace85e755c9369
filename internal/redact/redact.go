// Package redact removes secrets from text before it is stored.
//
// It knows secrets by their shape (a provider's prefix, a key's armour) or by
// their place (a URL's password, the value of DB_PASSWORD). It does not judge
// by randomness alone, so commit hashes, ids and prose pass unchanged.
package redact

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// Text returns s with every secret replaced by Mark.
func Text(s string) string {
	lower := strings.ToLower(s)
	named := namesSecret(lower)
	for _, r := range rules {
		if r.hints == nil && named || slices.ContainsFunc(r.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			s = r.apply(s)
		}
	}
	return s
}

// JSON passes every string of a valid JSON document through Text, so that no
// field can be added to a stored type and missed here.
func JSON(doc []byte) []byte {
	out := make([]byte, 0, len(doc))
	for {
		start := bytes.IndexByte(doc, '"')
		if start < 0 {
			return append(out, doc...)
		}
		end := start + 1
		for doc[end] != '"' {
			if doc[end] == '\\' {
				end++
			}
			end++
		}
		out = append(append(out, doc[:start]...), literal(doc[start:end+1])...)
		doc = doc[end+1:]
	}
}

func literal(quoted []byte) []byte {
	s := string(quoted[1 : len(quoted)-1])
	if strings.Contains(s, `\`) && json.Unmarshal(quoted, &s) != nil {
		return []byte(`"` + Mark + `"`)
	}
	clean := Text(s)
	if clean == s {
		return quoted
	}
	encoded, _ := json.Marshal(clean) // a string always encodes
	return encoded
}

var nextSetting = plain.Pattern(`[,;&]+(?:[\w.-]+=|[A-Z][a-z]+$|$)`)

// apply replaces the group named secret in each match, or else the whole match.
func (r rule) apply(s string) string {
	pattern := r.pattern()
	var out strings.Builder
	done := 0
	for from := 0; from < len(s); {
		match := pattern.FindStringSubmatchIndex(s[from:])
		if match == nil {
			break
		}
		for i := range match {
			if match[i] >= 0 {
				match[i] += from
			}
		}
		start, end := match[0], match[1]
		for group, name := range pattern.SubexpNames() {
			if name == "secret" && match[2*group] >= 0 {
				start, end = match[2*group], match[2*group+1]
			}
		}
		if start > match[0] && !strings.ContainsAny(s[start-1:start], `"'`) && !strings.HasPrefix(s[end:], "@") {
			// A bare value may hold a separator, unless another setting or nothing follows that.
			if at := nextSetting().FindStringIndex(s[start:end]); at != nil && at[0] > 0 {
				end = start + at[0]
				match[1] = end
			}
		}
		found := finding{lead: s[match[0]:start], value: s[start:end], rest: s[end:]}
		if from = match[1]; strings.HasPrefix(s[start:], Mark) || r.confirm != nil && !r.confirm(found) {
			continue
		}
		out.WriteString(s[done:start])
		out.WriteString(Mark)
		done = end
	}
	out.WriteString(s[done:])
	return out.String()
}
