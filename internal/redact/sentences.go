package redact

import (
	"slices"
	"strings"
)

// maxWords is how far into its sentence a name reaches: "the password for the staging database on the new host is …".
const maxWords = 12

var (
	// isLink is true of a word that may come just before the secret.
	isLink = oneOf(`is was be being now to as stays remains becomes reads it's its still just currently use try using : = - – — -> => / ist`)
	// isCopula is true of the links that say outright what the secret is.
	isCopula = oneOf(`is was now`)
	// isSetter is true of a verb that makes "to" such a link.
	isSetter = oneOf(`set reset changed change rotated updated`)
	// isMeans is true of a word that says what a password was used for.
	isMeans = oneOf(`with using and use try`)
	// continuesName is true of a word that may start more about the name.
	continuesName = oneOf(`for of on in at from i we you he she they that which has have had got should will would value here below again right instead too
		given sent works says said`)
)

// A word is a piece of a sentence, without its punctuation.
type word struct {
	value
	ends  bool // its sentence
	leads bool // a colon follows it
}

// readSentenceWord reads the next word on the line. Its text is empty if there is none.
func readSentenceWord(s string) (w word, rest string) {
	s = skip(s, " \t(")
	if v, ok := readQuoted(s); ok {
		return word{value: v, ends: hasAnyPrefix(v.after(), ". ", ".\n")}, skip(v.after(), ",.:;)")
	}
	if inner, ok := strings.CutPrefix(s, "**"); ok {
		s = inner
	}
	whole := run(s, func(c byte) bool { return c > ' ' && c != '"' && c != '`' }, maxValue)
	w.value = withoutClosers(s, strings.Replace(whole.text, "**", "..", 1), ",.:;")
	if !some(w.text, isAlnum) { // a dash or an arrow
		w.value = whole
	}
	punctuation := whole.text[len(w.text):]
	w.leads = strings.HasPrefix(punctuation, ":")
	w.ends = strings.ContainsAny(punctuation, ".;") || !w.leads && endsLine(whole.rest) && !hasAnyPrefix(skipSpace(whole.rest), "#")
	return w, whole.rest
}

// told finds the secret in "the password for staging is …", "I set the token to …" and "log in with password …".
func told(n name) []value {
	rest := strings.TrimPrefix(skip(n.rest, "`*)"), "'s")
	if !hasAnyPrefix(rest, " ", ", ", "\t", ":\n", ":\r\n") {
		return nil
	}
	if remark := run(rest, func(c byte) bool { return c != ')' && c != '\n' }, maxName); strings.HasPrefix(rest, " (") && hasAnyPrefix(remark.rest, ") is", "):") {
		rest = remark.rest[1:]
	}
	var previous word
	if rest[0] == ',' { // as in "they sent a new secret, …, today"
		w, _ := readSentenceWord(rest[1:])
		return secretIf(len(w.text) >= 16 && isGenerated(w.text) && !isDigest(w.text) && !isCode(w.text) && n.isBare(), w.value)
	}
	if rest[0] == ':' {
		rest, previous.leads = rest[1:], true
	}
	for i := range maxWords {
		if previous.leads {
			rest = skip(strings.TrimPrefix(skip(rest, " \r\n"), "```\n"), " ")
		}
		w, after := readSentenceWord(rest)
		isLinked := i == 0 || previous.leads || isLink(previous.text)
		switch {
		case w.text == "" || strings.HasPrefix(w.text, Mark):
			return nil
		case isLinked && n.isToldSecret(w, previous, i):
			return []value{w.value}
		case isCopula(previous.text) && n.namesPhrase() && isPassphrase(run(skipSpace(rest), isInPhrase, 2*maxName)):
			return []value{run(skipSpace(rest), isInPhrase, 2*maxName)}
		case w.ends, i == 0 && !n.isStillMeant(w.text):
			return nil
		}
		previous, rest = w, after
	}
	return nil
}

// isStillMeant reports whether a sentence is about the secret after this word, as it is not in "the password field".
func (n name) isStillMeant(next string) bool {
	return isLink(next) || continuesName(next) || strings.HasSuffix(next, "ed") && next != "failed" || every(next, isDigit) || n.has("cred")
}

// isToldSecret judges the word at a place in the sentence, counted from the name.
func (n name) isToldSecret(w, previous word, place int) bool {
	isStated := isCopula(previous.text) || previous.text == "to" && n.followsSetter() || place == 0 && n.isUsedWith(w)
	isNear := place == 0 || isStated || previous.leads
	switch {
	case len(w.text) < 4 || strings.Contains(w.text, "=") && !strings.HasSuffix(w.text, "=") && !isStated:
		return false
	case n.has("cred") && previous.text == "/":
		return isPasswordLike(w.text)
	case n.kind != password || n.has("secret") && !isStated:
		isCommit := len(w.text) < 16 && every(w.text, isHex) || isDigest(w.text) && !isNear
		return !isCommit && isSurelySecret(n, w.text) && (isGenerated(w.text) || isStated || place == 0 && n.kind == password) || n.isPIN(w, isStated)
	case isPasswordLike(w.text) || isGenerated(w.text):
		mayBeAName := isWordsAndNumbers(w.text) && !isUpper(w.text[0]) || every(w.text, isHex)
		return (isNear || !mayBeAName) && !isCode(w.text) && !isIdentifier(w.value)
	case !isStated || n.has("secret") || !isLiteral(w.text) || namesSecret(w.text) || isLocation(w.text) || isTerm(w.text):
		return false
	case every(w.text, isDigit):
		return w.ends || w.quoted()
	case w.quoted():
		return !isSentence(w.text) && !describes(w.text) && !isCode(w.text) && !isConstant(w.text)
	}
	endsClause := w.ends || place == 0 || hasAnyPrefix(w.rest, ",", " (", " for ", " if ", " until ", " now")
	return endsClause && len(w.text) >= 6 && every(strings.ReplaceAll(w.text, "-", ""), isLetter) && !isDescription(w.text)
}

func (n name) isPIN(w word, isStated bool) bool {
	return n.text == "PIN" && isStated && every(w.text, isDigit)
}

// wordsBefore returns the last few words before the name, on its line.
func (n name) wordsBefore() []string {
	line := n.before[max(0, len(n.before)-2*maxName):]
	words := strings.Fields(line[strings.LastIndexByte(line, '\n')+1:])
	return words[max(0, len(words)-5):]
}

// isUsedWith is true of `with the password "…"` and of "user ann and password …".
func (n name) isUsedWith(w word) bool {
	before := n.wordsBefore()
	if !n.isBare() || n.kind != password || len(before) < 2 {
		return false
	}
	if w.quote == '"' || w.quote == '\'' {
		return slices.ContainsFunc(before[len(before)-2:], isMeans)
	}
	return len(before) >= 3 && before[len(before)-1] == "and" && hasAnyPrefix(before[len(before)-3], "user") && before[len(before)-2] != "name"
}

func (n name) followsSetter() bool { return slices.ContainsFunc(n.wordsBefore(), isSetter) }

// toldBefore finds the secret in "use … as the password" and "… is the new API key".
func toldBefore(n name) []value {
	if !n.isBare() || !strings.HasSuffix(n.before, " ") {
		return nil
	}
	text := n.before[max(0, len(n.before)-maxName/2):]
	for _, link := range []string{" as the ", " as your ", " as my ", " as its ", " as a ", " is the ", " is my ", " is our ", " for the "} {
		at := strings.LastIndex(text, link)
		if at < 0 || strings.Count(text[at+len(link):], " ") > 2 || strings.ContainsAny(text[at:], ".,\n") {
			continue
		}
		end := len(n.before) - len(text) + at
		if end > 0 && isQuote(n.before[end-1]) {
			end--
		}
		secret := runBack(n.before[:end], isInWord)
		isHeadNoun := !strings.HasPrefix(n.rest, " ") || isCommonWord(run(n.rest[1:], isLetter, maxName).text)
		rest := n.whole[end:]
		return secretIf(isHeadNoun && isSurelySecret(n, secret) && !isDigest(secret), value{text: secret, rest: rest})
	}
	return nil
}

func loginWords() []string {
	return []string{"credentials", "creds", "login", "log in", "logged in", "sign in"}
}

// toldLogin finds the password in "log in with ann / …" and "the login is ann:…".
func toldLogin(text string, at int) []value {
	_, rest := cutAny(text[at:], loginWords()...)
	if !startsWord(text, at) || !hasAnyPrefix(rest, " ", ":") {
		return nil
	}
	previous := word{leads: true}
	for range maxWords {
		w, after := readSentenceWord(strings.TrimPrefix(rest, ":"))
		if previous.text == "/" && isPasswordLike(w.text) {
			return []value{w.value}
		}
		secret := w.afterFirst("/:")
		isLinked := previous.leads || isLink(previous.text) || previous.text == "with" || previous.text == "are"
		if isLinked && !strings.ContainsAny(secret.text, "/:") && isPasswordLike(secret.text) && !isCode(secret.text) {
			return []value{secret}
		}
		if w.text == "" || w.ends {
			break
		}
		previous, rest = w, after
	}
	return nil
}
