package redact

import (
	"slices"
	"strings"
	"unicode"
)

// These weigh a value against its name: the surer the name, the less the value must look like a secret.

// isSurelySecret is for a place where much else can stand, so that the value's own look must decide.
func isSurelySecret(n name, v string) bool {
	switch {
	case v == "" || isCode(v):
		return false
	case n.kind == maybeKey:
		return isLongKey(n, v)
	case n.kind == password && !n.has("secret"):
		return isPasswordLike(v) || isGenerated(v)
	}
	return isGenerated(v) || isPasswordLike(v) && !isWordsAndNumbers(v)
}

// isLongKey is for a name that need not be a secret's. A plain "key" often holds a hash or an id.
func isLongKey(n name, v string) bool {
	isPlain := n.isBare() && !hasAnySuffix(n.before, "?", "&")
	isID := isPlain && (isDigest(v) || isDigest(v[strings.LastIndexByte(v, '-')+1:]))
	return len(v) >= 16 && isGenerated(v) && !isID && !strings.Contains(strings.TrimPrefix(v, "base64:"), ":")
}

// isWordsAndNumbers is true of a resource's name, such as ingress-tls-2024, and of an identifier, such as token2.
func isWordsAndNumbers(v string) bool {
	isJoined := strings.ContainsAny(v, "-_.:") && strings.ToLower(v) == v
	return !isRandom(v) && !some(v, isSymbol) && (isJoined || len(v) < 10 || slices.ContainsFunc(pieces(v), isSecretWord))
}

// accepts reports whether the value that is given to a name is a secret.
func (n name) accepts(v value, f form) bool {
	isSetting := f == variable && (n.isFlag() || n.text == strings.ToUpper(n.text))
	switch {
	case v.text == "" || !isLiteral(v.text):
		return false
	case n.kind == maybeKey:
		return isLongKey(n, v.text) && (v.quoted() || !isCode(v.text))
	case isLocation(v.text) && !isPasswordWithSlash(n, v.text), isConstant(v.text), isTerm(v.text), hasAnyPrefix(v.text, "required|", "nullable|"):
		return false
	case !v.quoted() && isCode(v.text) && (!isSetting || strings.ContainsAny(v.text, "[)")):
		return false
	case n.text == "--secret" || n.text == "--secrets": // which more often names one, or says where it is
		return isGenerated(v.text) && !strings.Contains(v.text, ",")
	case isGenerated(v.text):
		return true
	case n.kind == token:
		return n.acceptsToken(v, f, isSetting)
	}
	return n.acceptsPassword(v, f, isSetting)
}

func isPasswordWithSlash(n name, v string) bool {
	return n.kind == password && isAlnum(v[0]) && strings.Count(v, "/") == 1 && some(v, isDigit) && some(v, isUpper)
}

// acceptsToken is for a value that does not look generated.
func (n name) acceptsToken(v value, f form, isSetting bool) bool {
	if pair := v.afterFirst(":"); n.has("auth") && (isPasswordLike(pair.text) || isSetting && isLiteral(pair.text)) {
		return true
	}
	switch {
	case n.has("pwd") && v.quoted():
		return true
	case n.has("secret") && !namesSecret(v.text) && endsLine(v.after()):
		return isPasswordLike(v.text) && !slices.ContainsFunc(pieces(v.text), isSecretWord)
	case isSetting, (n.has("pass") || n.has("pwd")) && (v.quoted() || f == variable || endsLine(v.rest)):
		return isPasswordLike(v.text)
	case !v.quoted() && f == loose:
		return isSurelySecret(n, v.text)
	case n.has("key") && len(v.text) >= 12 && every(v.text, isLower):
		return v.quoted()
	}
	return isPasswordLike(v.text) && len(v.text) >= 8 && (n.has("api") || !isWordsAndNumbers(v.text))
}

// acceptsPassword is for a value that does not look generated.
func (n name) acceptsPassword(v value, f form, isSetting bool) bool {
	isResource := n.has("secret") && !isSetting && isWordsAndNumbers(v.text) && (n.isBare() || n.has("existing") || n.has("pull") || n.has("tls"))
	isSlogan := v.quoted() && n.has("secret") && strings.Count(v.text, "-") >= 2 // such as "my-own-secret"
	switch {
	case every(v.text, isDigit):
		return len(v.text) >= 4
	case isResource && (strings.Contains(v.text, "-") && !v.quoted() || !n.isBare()):
		return false
	case isPasswordLike(v.text):
		return v.quoted() || !isIdentifier(v)
	case isSetting:
		return !isSentence(v.text)
	case namesSecret(v.text) && !isSlogan:
		return false
	case v.quoted():
		return !isSentence(v.text) && !strings.ContainsAny(v.text, "|:") && !hasPrefixFold(v.text, "passw") && v.quote != '`'
	case f == variable:
		return !hasAnyPrefix(v.rest, ",", ")") && !describes(v.text)
	}
	return n.isSettingOfAWord(v)
}

var isFieldWord = oneOf(`email address line name user phone field arg param value`)

// isIdentifier is true of password2 and of address1.
func isIdentifier(v value) bool {
	words := pieces(v.text)
	return len(words) == 2 && len(words[1]) == 1 && every(v.text, isInToken) && (isSecretWord(words[0]) || isFieldWord(words[0]))
}

// isSentence tells a message or a label from a passphrase.
func isSentence(v string) bool {
	words := strings.Fields(v)
	isSmall := func(word string) bool { return isCommonWord(word) || isKeyword(word) && word != "correct" }
	if len(words) < 2 || len(words) <= maxPhrase && slices.ContainsFunc(words, isDisguised) {
		return false
	}
	return isUpper(v[0]) && !some(v, isDigit) || slices.ContainsFunc(words, isSmall)
}

// A passphrase has at most this many words.
const maxPhrase = 6

// isDisguised is true of a word with a digit for one of its letters, such as "m00n", and not of "i18n" or "base64".
func isDisguised(word string) bool {
	inner := strings.TrimFunc(word, unicode.IsLetter)
	isInside := isLetter(word[0]) && isLower(word[len(word)-1])
	return isInside && len(word) > 3 && inner != "" && strings.Trim(inner, "0134") == ""
}

// isSettingOfAWord is true of a line that holds only "password: swordfish". Elsewhere a plain word is prose or code.
func (n name) isSettingOfAWord(v value) bool {
	isAlone := endsLine(v.rest) && (n.startsLine() || strings.HasPrefix(n.rest, ":"))
	isPlain := len(v.text) >= 6 && every(strings.ReplaceAll(v.text, "-", ""), isLower)
	if every(v.text, isInToken) && some(v.text, isUpper) { // so are a type and a variable written, but they are not given with a colon to a setting
		isPlain = len(v.text) >= 8 && strings.HasPrefix(n.rest, ":") && (isConstant(n.text) || oddity(v.text) >= 2 || len(pieces(v.text)) >= 3)
	}
	isField := hasAnyPrefix(n.text, "self.", "this.")
	return isAlone && isPlain && !isField && (isConstant(n.text) || !isDescription(v.text))
}

// isDescription is true of "hashed", and of "write-only".
func isDescription(word string) bool {
	parts := strings.Split(word, "-")
	return len(parts) == 2 || len(parts) == 1 && describes(word) || slices.ContainsFunc(parts, isCommonWord)
}
