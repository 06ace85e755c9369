package depmap

import (
	"bytes"
	"strings"
)

// jsxOrLiteral is jsLiteral for files that may have JSX, in whose text nothing opens a comment or a string.
func jsxOrLiteral(m *masker, i int) (next int) {
	if m.text[i] != '<' {
		return jsLiteral(m, i)
	}
	// A file that misleads it again and again has no JSX.
	if m.reread > 4*len(m.text) || i+1 == len(m.text) || !isWord(m.text[i+1]) && m.text[i+1] != '>' || !jsExpectsValue(m.code[:i]) {
		return 0
	}
	end, ok := jsxElement(m, i)
	if ok {
		return end
	}
	// It was a list of type parameters.
	copy(m.code[i:], m.text[i:min(end, len(m.text))])
	m.reread += end - i
	return 0
}

// jsxElement masks the element at i, and returns how far it got, and whether that is its end.
func jsxElement(m *masker, i int) (end int, ok bool) {
	for depth := 0; i < len(m.text); {
		switch m.text[i] {
		case '<':
			closing := hasAt(m.text, i, "</")
			if i, ok = jsxTag(m, i+1); !ok {
				return i, false
			}
			if closing {
				depth--
			} else if !hasAt(m.text, i-2, "/>") {
				depth++
			}
			if depth <= 0 {
				return i, true
			}
		case '{':
			i = m.hole(i + 1)
		case '>', '}':
			return i, false
		default:
			fill(m.code[i:i+1], ' ')
			i++
		}
	}
	return i, false
}

func jsxTag(m *masker, i int) (next int, ok bool) {
	for i < len(m.text) {
		switch c := m.text[i]; {
		case c == '>':
			return i + 1, true
		case c == '{':
			i = m.hole(i + 1)
		case c == '"' || c == '\'':
			i = m.template(i+1, template{close: string(c), raw: true})
		case hasAt(m.text, i, "//") || hasAt(m.text, i, "/*"):
			i = m.literal(i)
		case isWord(c) || strings.IndexByte(" \t\r\n-.:=/$", c) >= 0:
			i++
		default:
			return i, false
		}
	}
	return i, false
}

// jsExpectsValue reports whether a value starts after this code, so that / and < are not operators.
func jsExpectsValue(code []byte) bool {
	code = bytes.TrimRight(code, " \t\r\n")
	return len(code) == 0 || bytes.ContainsAny(code[len(code)-1:], "(,=:[!&|?{;>") ||
		bytes.HasSuffix(code, []byte("return")) || bytes.HasSuffix(code, []byte("default"))
}
