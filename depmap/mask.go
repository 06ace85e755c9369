package depmap

// A masker blanks the comments and fills the strings of one file.
type masker struct {
	syntax
	text, code []byte
	nesting    int // of code inside strings inside code
	reread     int // how many bytes were taken for JSX, and were not
}

// Anything nested deeper than this is taken for text.
const maxNesting = 40

// run masks the code from i on. In a hole, it stops after the second of the hole's two brackets.
func (m *masker) run(i int, brackets string) (next int) {
	for depth := 0; i < len(m.text); {
		c := m.text[i]
		if c == ' ' || c == '\t' || c == '\n' || isWord(c) && i > 0 && isWord(m.text[i-1]) {
			i++
			continue
		}
		if next := m.literal(i); next > i {
			i = next
			continue
		}
		if i++; brackets == "" {
			continue
		}
		switch c {
		case brackets[0]:
			depth++
		case brackets[1]:
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return len(m.text)
}

// literal masks the comment or the string at i, and returns where code resumes, or 0.
func (m *masker) literal(i int) (next int) {
	if m.compound != nil {
		if next := m.compound(m, i); next > 0 {
			return min(next, len(m.text))
		}
	}
	start, end, next, with := m.literalAt(m.text, i)
	if next > i {
		fill(m.code[start:max(start, end)], with)
	}
	return next
}

// hole masks the code that starts at i inside a string, and returns where the string resumes.
func (m *masker) hole(i int) (next int) {
	if m.nesting >= maxNesting {
		return i
	}
	m.nesting++
	defer func() { m.nesting-- }()
	if hasAt(m.text, i-1, "(") {
		return m.run(i, "()")
	}
	return m.run(i, "{}")
}

// A template is a kind of string that can hold code.
type template struct {
	open, close string // open is set only for brackets, which nest
	hole        string // starts code, which the mate of its last bracket ends
	raw         bool   // a backslash escapes nothing
	oneLine     bool
	doubled     bool // the hole's mark, and in a raw string the quote, stand for themselves if doubled
	names       bool // $name is code
}

// template masks a string whose content starts at i, except for its holes, and returns where code resumes.
func (m *masker) template(i int, t template) (next int) {
	text := m.text
	for depth := 0; i < len(text); {
		width := 1
		switch {
		case t.doubled && hasAt(text, i, "{{"):
			width = 2
		case hasAt(text, i, t.hole):
			i = m.hole(i + len(t.hole))
			continue
		case text[i] == '\\' && !t.raw, t.doubled && t.raw && hasAt(text, i, `""`):
			width = 2
		case t.names && text[i] == '$':
			for i++; i < len(text) && isWord(text[i]); i++ {
			}
			continue
		case hasAt(text, i, t.open):
			depth++
		case hasAt(text, i, t.close):
			if depth--; depth < 0 {
				return i + len(t.close)
			}
		case text[i] == '\n' && t.oneLine:
			return i
		}
		fill(m.code[i:min(i+width, len(text))], filler)
		i += width
	}
	return len(text)
}
