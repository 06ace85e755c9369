package redact

import "strings"

// A form is the way in which a name is given its value.
type form int

const (
	loose    form = iota // name: value, or name = value; so are sentences and code written
	variable             // NAME=value, or --name value, where nothing but a value can stand
)

// assigned finds the value in name=value, "name": "value", name: Type = "value", setName("value") and their like.
func assigned(n name) []value {
	rest := skip(n.rest, "\\\"'`]*")
	if n.isQuoted() && !closesQuotation(n) {
		return nil
	}
	tight := strings.HasPrefix(rest, "=") && !hasAnyPrefix(rest, "= ", "==", "=>") || hasAnyPrefix(rest, ":-", ":=") && strings.HasSuffix(n.before, "${")
	operator, rest := cutAny(skipType(rest), "===", "==", "!==", "!=", "=>", ":=", "?=", "<-", "=", "::", ":", "||", "??", ") ||", ") ??", ") or ", ",", "(", "|")
	if strings.HasSuffix(n.before, "${") {
		rest = strings.TrimPrefix(rest, "-") // the default in ${PASSWORD:-value}
	}
	rest = skipSpace(strings.TrimPrefix(rest, "** ")) // as in **Password:** value
	if operator == "" {
		return nil
	}
	v := readAssigned(rest)
	if phrase := run(rest, isInPhrase, 2*maxName); n.namesPhrase() && isPassphrase(phrase) {
		return secretIf(operator == ":" || operator == "=", phrase)
	}
	switch operator {
	case "::":
		return nil
	case "=", ":=", "?=", ":", "=>", "<-":
		if tight {
			return secretIf(!opensQuotation(n, v) && n.accepts(v, variable), v)
		}
		return secretIf(!opensQuotation(n, v) && n.accepts(v, loose), v)
	case "(": // a setter
		return secretIf(v.quoted() && n.accepts(v, loose) && (hasAnyPrefix(lastField(n.text), "set", "with") || isSurelySecret(n, v.text)), v)
	case ",": // an argument, as in define('PASSWORD', 'value'), and no list of names
		return secretIf(n.isQuoted() && v.quoted() && n.accepts(v, loose) && (isSurelySecret(n, v.text) && !isIdentifier(v) || isDefinition(n, v)), v)
	case "|": // a row of a table
		return secretIf(strings.HasSuffix(strings.TrimRight(n.before, " `"), "|") && isSurelySecret(n, v.text), v)
	}
	return secretIf(v.quoted() && n.accepts(v, loose) && isSurelySecret(n, v.text), v) // a comparison, or a fallback
}

func (n name) namesPhrase() bool { return n.has("phrase") || n.has("mnemonic") }

func isInPhrase(c byte) bool { return isLower(c) || c == ' ' }

// isPassphrase is true of a few words that make no sentence, and end the line.
func isPassphrase(v value) bool {
	return strings.Count(v.text, " ") >= 2 && !isSentence(v.text) && endsLine(strings.TrimPrefix(v.rest, "."))
}

func lastField(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// closesQuotation reports whether the name is all or the end of what is quoted, as in "password" and "Db:Password".
func closesQuotation(n name) bool {
	inside := runBack(n.before, func(c byte) bool { return !isQuote(c) && c != '\n' })
	return hasAnySuffix(n.before[:len(n.before)-len(inside)], `"`, "'")
}

// opensQuotation reports whether what looks like a value is the text between two quotations, as in "password: " + name + "!".
func opensQuotation(n name, v value) bool {
	if !v.quoted() || n.isQuoted() {
		return false
	}
	return hasAnyPrefix(v.text, " ", ",", ")", "+", ";", "]")
}

func isDefinition(n name, v value) bool {
	return isConstant(n.text) && hasAnySuffix(n.before, `("`, "('") && strings.HasPrefix(v.after(), ")") && !isConstant(v.text)
}

// skipType passes over the type in `key: &str = "…"` and in `key string = "…"`, if a quotation is assigned after it.
func skipType(s string) string {
	typed := run(skip(s, ": "), func(c byte) bool { return isAlnum(c) || strings.IndexByte("&'[]<>?_.", c) >= 0 }, maxName)
	if rest := strings.TrimPrefix(typed.rest, " str"); hasAnyPrefix(rest, ` = "`, " = '") {
		return skipSpace(rest)
	}
	return skipSpace(s)
}

// readAssigned reads a value, past what only wraps it: b"…", []byte("…"), or YAML's sign of a block.
func readAssigned(s string) value {
	if block, rest := cutAny(s, "|-", "|+", "|", ">-", ">"); block != "" && endsLine(rest) {
		v := readWord(skip(rest, " \t\r\n"))
		if endsLine(v.rest) && !v.quoted() {
			return v
		}
		return value{}
	}
	if wrapper, rest := cutAny(s, `b"`, "b'", `r"`, `@"`, `"""`, `["`, `[]byte("`, `String::from("`, `Some("`, `SecretStr("`, `Secret("`, `Buffer.from('`, `Buffer.from("`); wrapper != "" {
		return readWord(s[len(s)-len(rest)-1:])
	}
	return readSetting(s)
}

// paired finds the value that a list gives apart from its name: `name: PASSWORD` and then `value: …`, in YAML, JSON, XML or flags.
func paired(n name) []value {
	if n.isBare() && !n.isQuoted() && !strings.HasPrefix(n.rest, "\n") {
		return nil
	}
	label, rest := cutAny(skip(n.rest, "\\\"', \t\r\n-{>"), "value", "ParameterValue", "stringValue", "body", "secret-string", "default", "</key>", "</name>")
	if label == "" || rest == "" || isAlnum(rest[0]) {
		return nil
	}
	if tag, inner := cutAny(skip(rest, " \t\r\n"), "<string>", "<value>", ">"); tag != "" {
		v := run(inner, func(c byte) bool { return c != '<' && c != '\n' }, maxValue)
		return secretIf(n.accepts(v, variable), v)
	}
	isFlag := strings.HasPrefix(n.rest, " --") || strings.HasPrefix(n.rest, `" --`)
	operator, rest := cutAny(skip(rest, `\"' `), ":", "=")
	if operator == "" && isFlag {
		_, rest, _ = strings.Cut(n.rest, label)
	}
	v := readAssigned(skipSpace(rest))
	return secretIf((operator != "" || isFlag) && n.accepts(v, variable), v)
}

// inElement finds the value in <password>value</password>.
func inElement(n name) []value {
	end, rest := cutAny(n.rest, ">", `">`)
	if end == "" || !hasAnySuffix(n.before, "<", ":", `="`) {
		return nil
	}
	v := run(rest, func(c byte) bool { return c != '<' && c != '\n' }, maxValue)
	return secretIf(strings.HasPrefix(v.rest, "</") && n.accepts(v, variable), v)
}

// spaced finds a value with only a space before it: after a flag, in a Dockerfile, in SQL, in .netrc or in a server's settings.
func spaced(n name) []value {
	if !hasAnyPrefix(n.rest, " ", "\t") {
		return nil
	}
	rest := skipSpace(n.rest)
	v := readWord(rest)
	if !v.quoted() {
		v = withoutClosers(rest[v.start(rest):], v.text, ",;.")
	}
	switch {
	case v.text == "" || v.text[0] == '-' || v.text[0] == '=':
		return nil
	case n.isFlag(), hasAnySuffix(n.before, "ENV ", "setenv ", "setx ", "set -x ", "set -gx ", "#define "):
		return secretIf(n.accepts(v, variable) && (v.quoted() || !describes(v.text)), v)
	case n.kind == password && v.quote == '\'' && (n.text == "PASSWORD" || strings.HasPrefix(v.after(), ";") || hasAnySuffix(n.before, "with ", "encrypted ")):
		return secretIf(isLiteral(v.text), v)
	case n.kind == password && endsLine(v.after()) && (isNetrc(n) || isDirective(n)):
		return secretIf(n.accepts(v, variable) && !describes(v.text), v)
	}
	return nil
}

// isDirective is true of requirepass and of bind_password, at the start of a line.
func isDirective(n name) bool {
	return !isSecretWord(n.text) && !some(n.text, isUpper) && n.startsLine() && n.text != "sshpass"
}

func isNetrc(n name) bool {
	words := strings.Fields(n.before[max(0, len(n.before)-2*maxName):])
	return len(words) >= 4 && words[len(words)-2] == "login" && words[len(words)-4] == "machine"
}
