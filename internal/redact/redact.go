// Package redact removes secrets from text before it is stored.
//
// It knows secrets by their shape (a provider's prefix, a key's armour) or by
// their place (a URL's password, the value of DB_PASSWORD). It does not judge
// by randomness alone, so commit hashes, ids and prose pass unchanged.
//
// One scan looks for the anchors of all rules, and a rule reads only the text around
// its anchor. None uses a regular expression, so a hook has nothing to compile.
package redact

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// Text returns s with every secret replaced by Mark.
func Text(s string) string {
	// One secret can stand between a name and another, so what has changed is read again.
	const maxPasses = 4
	for range maxPasses {
		secrets := scan(s)
		if len(secrets) == 0 {
			break
		}
		s = replace(s, secrets)
	}
	return s
}

// replace puts one Mark for each group of secrets that overlap.
func replace(s string, secrets []value) string {
	slices.SortFunc(secrets, func(a, b value) int { return cmp.Compare(a.start(s), b.start(s)) })
	var out strings.Builder
	done := 0
	for _, secret := range secrets {
		if start := secret.start(s); start >= done {
			out.WriteString(s[done:start])
			out.WriteString(Mark)
		}
		done = max(done, secret.end(s))
	}
	out.WriteString(s[done:])
	return out.String()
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
