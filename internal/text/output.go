package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file tells a line that a program wrote from one that a person did. Every
// prompt's hook asks, so it compiles no regular expression.

func isOutput(line string) bool {
	fields := strings.Fields(line)
	if len(fields) == 0 {
		return true
	}
	if isBullet(fields[0]) {
		fields = fields[1:]
	} else if isLaidOut(line) || startsLikeOutput(line, fields[0]) || isLabel(fields[0]) || isStackFrame(fields) {
		return true
	}
	return hasLogPrefix(fields) || (hasFewLetters(line) && !isAddressed(line))
}

func mayBeOutput(line string) bool {
	return isOutput(line) || (hasFewWords(line) && !isAddressed(line))
}

func isBullet(word string) bool { return List("- * • . )").Has(strings.TrimLeft(word, "0123456789")) }

func isLaidOut(line string) bool {
	return line[0] == '\t' || strings.HasPrefix(line, "    ") || strings.Count(line, "  ") > 2
}

func startsLikeOutput(line, first string) bool {
	const markers List = "$ > + ++ @@ --- +++ => --> | ] ✓ ✗ E Traceback goroutine Caused"
	hasAssignments := strings.Contains(first, "=") && strings.Count(line, "=") > 1
	isBracketed := first[0] == '[' && line[len(line)-1] == ']'
	isTerminal := strings.ContainsAny(line, "❯⎿")
	return markers.Has(first) || first[0] == '{' || first[0] == '}' || hasAssignments || isBracketed || isTerminal
}

// isLabel recognises error:, error[E0308]:, TypeError: and main.go:12:.
func isLabel(first string) bool {
	const labels List = "error warning fatal panic exception hint remote info debug warn stderr stdout"
	label, hasColon := strings.CutSuffix(first, ":")
	label, _, _ = strings.Cut(label, "[")
	isType := strings.HasSuffix(label, "Error") || strings.HasSuffix(label, "Exception")
	return hasColon && (labels.Has(strings.ToLower(label)) || isType || strings.Contains(label, ":"))
}

// isStackFrame recognises `at a.b(c.js:3)` and `File "a.py"`.
func isStackFrame(fields []string) bool {
	if len(fields) < 2 {
		return false
	}
	return (fields[0] == "at" && strings.ContainsAny(fields[1], ".(")) || (fields[0] == "File" && fields[1][0] == '"')
}

// hasLogPrefix looks for a time or a level among the first few fields.
func hasLogPrefix(fields []string) bool {
	const levels List = "ERROR ERR WARN WARNING INFO DEBUG TRACE FATAL CRITICAL NOTICE FAIL FAILED PASS PASSED"
	for i, field := range fields[:min(len(fields), 4)] {
		if isTime(field) && !isAddressed(strings.Join(fields[:i], " ")) {
			return true
		}
		level := strings.Trim(field, "[]:!")
		if (i < 2 && levels.Has(level)) || (field[0] == '[' && levels.Has(strings.ToUpper(level))) {
			return true
		}
	}
	return false
}

// isTime recognises 12:30:45 and 2026-03-14, whatever is around them.
func isTime(field string) bool {
	shape := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return '0'
		}
		return r
	}, field)
	return strings.Contains(shape, "0:00:00") || strings.Contains(shape, "0000-00-00") || strings.Contains(shape, "0000/00/00")
}

func hasFewLetters(line string) bool {
	const tooShortToTell = 20
	line = strings.TrimSpace(line)
	letters := 0
	for _, r := range line {
		if unicode.IsLetter(r) || unicode.IsMark(r) || r == ' ' {
			letters++
		}
	}
	return len(line) > tooShortToTell && 10*letters < 6*utf8.RuneCountInString(line)
}

func hasFewWords(line string) bool {
	isSymbol := func(r rune) bool { return r < utf8.RuneSelf && !unicode.IsLetter(r) && r != '-' && r != '\'' }
	fields := strings.Fields(line)
	if isBullet(fields[0]) {
		fields = fields[1:]
	}
	words := 0
	for _, field := range fields {
		if word := strings.Trim(field, "`\"'.,!?:;()*"); word != "" && !strings.ContainsFunc(word, isSymbol) {
			words++
		}
	}
	return 2*words < len(fields)
}

// isAddressed reports whether a line starts as people start when they ask for something.
func isAddressed(line string) bool {
	const openers List = `i we my our please can could would why what how which any help let lets fix add update write review check
		look explain debug investigate refactor make here this these it getting seeing run edit change remove rename bump migrate create`
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line)), " ")
	words := Words(first)
	return len(words) > 0 && strings.HasPrefix(first, words[0]) && openers.Has(words[0]) && !strings.HasSuffix(first, ":")
}

// isOrder recognises an order however it is set out: indented, or after "Warning:".
func isOrder(line string) bool {
	fields := strings.Fields(strings.Replace(strings.ToLower(line), "do not ", "don't ", 1))
	if strings.HasSuffix(fields[0], ":") {
		fields = fields[1:]
	}
	return len(fields) > 1 && List("never always don't dont").Has(fields[0])
}

// isPersonal and isFluent look for the small words that programs leave out.
func isPersonal(line string) bool {
	return strings.HasSuffix(strings.TrimSpace(line), "?") || hasAny(line, "we our us my me why")
}

func isFluent(line string) bool {
	return isBullet(strings.Fields(line)[0]) || hasAny(line, "i the a an this these it so but should need needs also then")
}

func hasAny(line string, list List) bool {
	return slices.ContainsFunc(strings.Fields(strings.ToLower(line)), func(word string) bool {
		word, _, _ = strings.Cut(strings.Trim(word, ",.!:("), "'")
		return list.Has(word)
	})
}
