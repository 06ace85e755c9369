package redact

import (
	"slices"
	"strings"
)

// A kind says what a name leads one to expect of its value.
type kind int

const (
	innocent kind = iota
	maybeKey      // STRIPE_KEY or TOKEN_GITHUB: a secret only if it is long and generated
	token         // a program makes it up
	password      // a person may make it up, so any word can be one
)

// A name is an identifier, a flag or a word, which holds an anchor.
type name struct {
	text   string
	kind   kind
	whole  string // the text that it is in
	before string // all of that before it
	rest   string // and after it
}

func nameAnchors() []string {
	return []string{"pass", "pwd", "pw:", "pw=", "pw ", `pw"`, "pw'", "psk", "pin:", "pin=", "pin ", "secret", "token", "key", "auth", "cred",
		"pepper", "_salt", "_pat", "sessionid", "session_id", "mnemonic"}
}

// namedValue finds what a secret's name is given, in code, in a setting or in a sentence.
func namedValue(text string, at int) []value {
	head, tail := runBack(text[:at], isInName), run(text[at:], isInName, maxName)
	start := at - len(head)
	if start > 0 && text[start-1] == '\\' && hasAnyPrefix(head, "n", "t") { // an escaped line end or tab
		start++
	}
	n := name{text: strings.TrimRight(text[start:tail.end(text)], "."), whole: text, before: text[:start]}
	n.rest = text[start+len(n.text):]
	if at >= start+len(n.text) || at < start {
		return nil
	}
	if n.kind = kindOf(n); n.kind == innocent {
		return nil
	}
	for _, find := range []func(name) []value{assigned, paired, inElement, spaced, told, toldBefore} {
		if secrets := find(n); secrets != nil {
			return secrets
		}
	}
	return nil
}

var (
	// isQualifier is true of a word that may follow a secret's name and leave it one.
	isQualifier = oneOf(`base value val data b hex raw plain text str string prod production live staging stage test dev local ci qa old new v confirm confirmation`)
	// isKeyKind is true of a word that makes "key" a secret.
	isKeyKind = oneOf(`api access account private priv secret signing encryption master license licence auth client app application session
		shared preshared subscription service admin deploy consumer hmac aes jwt write unseal recovery role`)
	// isPublicKind is true of a word that makes "key" or "token" none.
	isPublicKind = oneOf(`public pub publishable site cache primary foreign sort partition routing idempotency dedupe dedup object row host lock map hash
		storage project issue gpg recv s page next continuation pagination cursor cancellation sync max min num eos bos pad`)
	// isAboutPasswords is true of a word that starts the name of a switch or a label: showPassword, has_token.
	isAboutPasswords = oneOf(`is has show hide toggle forgot min max invalid wrong missing`)
	// isAboutName is true of a word that makes a name one for something else: password_file, tokenTTL.
	isAboutName = oneOf(`file files path dir url uri endpoint name names id ids arn ref hash hashed digest sha checksum fingerprint type kind format
		algorithm alg method mode version length len size count limit ttl timeout expiry expires at header field param prefix suffix pattern regex
		policy label env var source provider store alias address user username stdin command error`)
)

// kindOf goes by the last word of a name that is no qualifier. It also knows words that are run together, as in PGPASSWORD.
func kindOf(n name) kind {
	words := pieces(n.text)
	for len(words) > 1 && (isDigit(words[len(words)-1][0]) || isQualifier(words[len(words)-1])) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return innocent
	}
	last, previous := strings.ToLower(words[len(words)-1]), ""
	if len(words) > 1 {
		previous = words[len(words)-2]
	} else if strings.HasSuffix(n.before, " ") { // as in "API key"
		previous = runBack(n.before[:len(n.before)-1], isLetter)
	}
	switch {
	case len(words) > 1 && isAboutPasswords(previous):
		return innocent
	case last == "pwd" && len(words) == 1 && !strings.HasSuffix(n.before, ";"), last == "oldpwd": // more often a directory
		return token
	case isPasswordWord(last):
		return password
	case last == "pass" || last == "pin":
		return kindOfPass(n, previous)
	case isPublicKind(previous), n.text == "user.signingkey":
		return innocent
	case isTokenWord(last), last == "key" && isKeyKind(previous), strings.HasSuffix(last, "key") && isKeyKind(last[:len(last)-len("key")]):
		return token
	case last == "key", last == "pat" && len(words) > 1, last == "salt" && len(words) > 1, last == "sessionid":
		return maybeKey
	case isAboutName(last):
		return innocent
	}
	return kindOfMiddle(n, words)
}

func isPasswordWord(word string) bool {
	isCompound := strings.HasSuffix(word, "pass") && isPassKind(word[:len(word)-len("pass")])
	return isCompound || word == "pw" || word == "psk" ||
		hasAnySuffix(word, "password", "passwort", "passwd", "passphrase", "passcode", "pwd", "rootpw", "bindpw", "secret", "masterauth", "mnemonic")
}

func isTokenWord(word string) bool {
	return hasAnySuffix(word, "token", "credential", "credentials") || word == "creds" || word == "auth" || word == "pepper"
}

var isPassKind = oneOf(`db database mysql pg redis mongo rabbitmq ldap bind smtp mail email ftp ssh sudo become root admin user login auth proxy wifi vpn
	store key keystore srcstore deststore require default app api card sim`)

// kindOfPass tells DB_PASS from first_pass, and from the PASS of a test.
func kindOfPass(n name, previous string) kind {
	isVariable := n.text == strings.ToUpper(n.text) && strings.HasPrefix(n.rest, "=")
	switch {
	case isVariable, isPassKind(previous) && (len(n.text) > len("pass") || !strings.HasPrefix(n.rest, " ")):
		return password
	case n.text == "pass" && followsUser(n):
		return password
	case n.has("pin") && len(n.text) > len("pin"): // a pinned version
		return innocent
	case strings.HasPrefix(n.rest, " ") && !hasAnyPrefix(n.rest, " =", " is "), n.text == "PASS":
		return innocent
	}
	return token
}

// followsUser is true of the last word of "user ann, pass".
func followsUser(n name) bool {
	words := n.wordsBefore()
	return len(words) >= 2 && hasAnyPrefix(words[len(words)-2], "user", "login")
}

// kindOfMiddle is for a setting whose secret word comes before its owner, as in TOKEN_GITHUB and password.admin.
func kindOfMiddle(n name, words []string) kind {
	isTelling := func(word string) bool {
		word = strings.ToLower(word)
		return isPasswordWord(word) || strings.HasSuffix(word, "token") || word == "key" || word == "keys" || word == "tokens"
	}
	isSetting := hasAnyPrefix(skip(n.rest, `"' `), "=", ":")
	switch {
	case !isSetting || !slices.ContainsFunc(words, isTelling) || slices.ContainsFunc(words, isPublicKind):
		return innocent
	case isConstant(n.text) && slices.Contains(words, "PASSWORD"):
		return token
	}
	return maybeKey
}

// isBare is true of a name that is one plain word.
func (n name) isBare() bool { return every(n.text, isLetter) && !some(n.text[1:], isUpper) }

// isQuoted is true of a name that ends a quotation.
func (n name) isQuoted() bool { return hasAnyPrefix(n.rest, `"`, "'", `\"`) }

// isFlag is true of --password, and of -storepass.
func (n name) isFlag() bool { return n.text[0] == '-' }

// startsLine reports whether only indentation, a list's dash or a line's number comes before the name.
func (n name) startsLine() bool {
	margin := runBack(n.before, func(c byte) bool { return !isLetter(c) && c != '\n' })
	line := n.before[:len(n.before)-len(margin)]
	return line == "" || hasAnySuffix(line, "\n", `\n`)
}

func (n name) has(word string) bool { return strings.Contains(strings.ToLower(n.text), word) }
