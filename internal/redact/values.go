package redact

import (
	"slices"
	"strings"
)

// These say what a value looks like, wherever it stands.

// isLiteral reports whether a value could be the secret itself, and does not merely stand for one.
func isLiteral(v string) bool {
	return len(v) >= 3 && !isReference(v) && !isFiller(v) && !isPlaceholder(v) && !isKeyword(v)
}

// isReference is true of $TOKEN, {{ token }}, <password> and their like.
func isReference(v string) bool {
	if name, ok := strings.CutPrefix(v, "$"); ok && name != "" && !isDigit(name[0]) {
		variable := run(name, func(c byte) bool { return isAlnum(c) || c == '_' }, maxName)
		isName := strings.ToUpper(variable.text) == variable.text || !some(variable.text, isDigit)
		if isName && !isRandom(variable.text) {
			return true
		}
	}
	opener := strings.IndexByte("<{[(%", v[0])
	return opener >= 0 && (v[len(v)-1] == ">}])%"[opener] || every(strings.TrimLeft(v[1:], "{[("), isInPlainName)) ||
		strings.Contains(v, "${") || strings.Contains(v, "{{") || strings.Contains(v, Mark[:5]) ||
		hasAnyPrefix(v, "[]", "#{", "%(", "%s", "<%", "$2a$", "$2b$", "$2y$", "$argon2", "!ref", "!sub", "!vault", "!secret", "@microsoft.",
			"process.env", "os.environ", "env.", "env:", "file:", "vault:", "ssm:", "arn:", "op://", "enc[", "enc(", "secrets.", "var.")
}

func isInPlainName(c byte) bool { return isLetter(c) || c == '_' || c == '-' || c == '.' }

// isFiller is true of a value that has been masked or shortened.
func isFiller(v string) bool {
	masked := strings.Contains(v, "***") || strings.Contains(v, "xxxx") || strings.Contains(v, "XXXX") || strings.Contains(v, "•")
	return masked || strings.Contains(v, "...") || strings.Contains(v, "…") || strings.Trim(v, v[:1]+"-") == "" || !some(v, isAlnum)
}

var isPlaceholderWord = oneOf(`your yours placeholder changeme change replace replaceme redacted todo tbd fixme insert here example sample dummy fake`)

// isPlaceholder is true of YOUR_API_KEY, and of "password" as a password.
func isPlaceholder(v string) bool {
	if len(v) > maxName || isRandom(v) {
		return false
	}
	words := pieces(v)
	isPhrase := !some(v, isDigit) && !some(v, isSymbol)
	return isPhrase && (slices.ContainsFunc(words, isPlaceholderWord) || hasPrefixFold(v, "your") || len(words) == 1 && isSecretWord(v))
}

// isKeyword is true of what a program or a person says of a secret, in its place.
var isKeyword = oneOf(`true false yes null nil none undefined empty blank unset string str text bytes int bool boolean number any object
	required optional hidden masked omit include same-origin inherit default auto prompt stdin varchar await new not n/a off
	invalid incorrect correct wrong missing unknown plaintext cleartext secure insecure weak strong random`)

var isSecretWord = oneOf(`password passwords passwd passphrase pass pwd pw secret secrets token tokens key keys apikey credential credentials creds auth`)

// namesSecret is true of db_password and of "Enter a password", which speak of a secret and are none.
func namesSecret(v string) bool {
	return !some(v, isDigit) && slices.ContainsFunc(pieces(v), isSecretWord)
}

var isTechnicalWord = oneOf(`aes des rsa dsa ecdsa ecdh eddsa ed curve x p secp nistp prime sha md hmac hs rs es ps gcm cbc ctr chacha xchacha poly blake
	bcrypt scrypt yescrypt argon pbkdf kdf hkdf scram ntlm kerberos base utf hex pem der pkcs jwt jwe jwk paseto opaque oauth pkce oidc saml ldap totp fido webauthn
	tls ssl http ipv uuid ulid v s ec k route auth int uint u i float varchar char vault kms keychain keyring bitwarden lastpass keepass wpa log`)

// isTerm is true of the names of algorithms and products, such as Ed25519, sha256-hashed and 1Password, and of amounts, such as 12-character.
func isTerm(v string) bool {
	words := pieces(strings.Replace(v, "OAuth", "oauth", 1))
	if len(words) == 0 || some(strings.ReplaceAll(v, "+", ""), isSymbol) {
		return false
	}
	if isDigit(v[0]) {
		return len(words) == 2 && len(words[0]) <= 4 && (every(words[1], isLower) || isSecretWord(words[1])) || isVersionOrDate(v)
	}
	isOdd := func(word string) bool {
		return !isTechnicalWord(word) && (!every(word, isLower) && !every(word, isDigit) || len(word) > 12) && len(word) > 3
	}
	isShort := len(words) <= 4+2*strings.Count(v, "-")
	isByChance := len(words[0]) <= 2 && len(words) > 3 && !strings.Contains(v, "-") && !isTechnicalWord(words[2]) // as "p4ss99" starts with p
	return isTechnicalWord(words[0]) && isShort && !isByChance && !slices.ContainsFunc(words, isOdd)
}

func isVersionOrDate(v string) bool {
	return strings.ContainsAny(v, ".-:") && strings.Trim(v, "0123456789.-:+TZx") == "" && len(v) <= 30
}

var isExtension = oneOf(`txt json yaml yml toml ini conf cfg env md go py js ts tsx jsx rb rs java kt cs php c h sh sql html xml
	pem key crt pub p12 pfx jks gpg enc log com org net io dev local internal`)

// isLocation is true of a path, a file's name, an address and a ticket.
func isLocation(v string) bool {
	if v == "" {
		return false
	}
	top, _, hasSlash := strings.Cut(strings.TrimLeft(v, "./~"), "/")
	isPath := (hasSlash || v[0] == '/' || v[0] == '~') && !strings.ContainsAny(v, "+=!@#%^&") && (!isRandom(v) || len(top) >= 3 && every(top, isLower) && !isAlnum(v[0]))
	name, _, _ := strings.Cut(v, ":") // without a line's number
	dot := strings.LastIndexByte(name, '.')
	project, number, _ := strings.Cut(v, "-")
	isTicket := every(project, isUpper) && every(number, isDigit) || v[0] == '#' && every(v[1:], isDigit)
	return isPath || strings.Contains(v, "://") || hasAnyPrefix(v, `C:\`, `.\`) || dot >= 0 && isExtension(name[dot+1:]) || isTicket
}

// isCode is true of a call, an index, a field or a type, such as next(), cfg.Password or Option<String>.
func isCode(v string) bool {
	v = strings.TrimLeft(v, "&*!@$:([")
	name := run(v, func(c byte) bool { return isAlnum(c) || c == '_' || c == '.' }, len(v))
	if name.text == "" || isDigit(v[0]) || isRandom(name.text) && !slices.ContainsFunc(pieces(name.text), isSecretWord) {
		return false
	}
	if hasAnyPrefix(name.rest, "(", "[", "<", "{", "::", "->", "?.", "!(") {
		return !some(name.text, isDigit) || strings.ContainsAny(name.text, "._") || isTerm(name.text) || hasAnySuffix(v, ")", "(", "]")
	}
	return strings.Contains(strings.Trim(name.text, "."), ".") && strings.Trim(name.rest, "!?") == "" && !isDigit(name.text[len(name.text)-1])
}

// isConstant is true of the name of a variable, such as S3_SECRET.
func isConstant(v string) bool {
	return strings.Contains(v, "_") && strings.ToUpper(v) == v && every(v, isInToken) && !isRandom(v)
}

func isSymbol(c byte) bool { return strings.IndexByte("!@#$%^&*+~?", c) >= 0 }

// isPasswordLike is true of what a person makes up: letters with digits or symbols among them, or letters at random.
func isPasswordLike(v string) bool {
	core := strings.TrimRight(v, "!?*")
	if len(v) < 6 || !some(core, isLetter) || strings.Contains(v, " ") || v[0] == '-' && every(v, isInToken) && !isRandom(v) {
		return false
	}
	isMixed := some(core, isDigit) || some(strings.TrimLeft(core, "*@#&!"), isSymbol) || isRandom(core) && !namesSecret(core)
	return isMixed && isLiteral(v) && !isTerm(core) && !isLocation(v) && !isConstant(v)
}

// isGenerated is true of what a program makes up.
func isGenerated(v string) bool {
	return len(v) >= 12 && isRandom(v) && !strings.Contains(v, " ") && isLiteral(v) && !isLocation(v) && !isTerm(v)
}

// isCommonWord is true of the small words of English, of which sentences are made and passphrases seldom are.
var isCommonWord = oneOf(`a an the and or but if not no so as at by for from in into of on to with without via is are was were be been has have had do does
	can cannot must should will would may it its this that these those you your we our they their my when while which then than too only all any please
	id db up`)

// describes is true of a word such as "hashed" or "optional", which says something of a secret.
func describes(word string) bool {
	return isKeyword(word) || isCommonWord(word) || isTechnicalWord(word) || isAboutSecrets(word) ||
		hasAnySuffix(word, "ed", "ing", "ly", "ble", "ive", "al", "ent", "ant", "ous", "ary", "ory", "ic", "less", "ful", "ten", "ken", "den", "own",
			"where", "tion", "sion", "ment", "ate", "ure", "ity", "er", "est")
}

var isAboutSecrets = oneOf(`flag flags option options argument arguments field fields value values input param params instead first again below above
	unique simple short long stale public private unsafe obsolete complex enough already anyway reset expiry policy length hash login`)
