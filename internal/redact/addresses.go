package redact

import "strings"

// urlPassword finds the password of scheme://user:password@host, or a token that stands for both.
func urlPassword(text string, at int) []value {
	rest := text[at+len("://"):]
	address := run(rest, isInWord, maxValue).text
	end := userInfoEnd(address)
	if end < 0 {
		return nil
	}
	info := first(rest, end)
	user, password, _ := strings.Cut(info.text, ":")
	switch {
	case strings.ContainsAny(user, "/?#["), isPortAndPath(runBack(text[:at], isLetter), password):
		return nil
	case strings.HasPrefix(info.rest, "@sha256:"), strings.Contains(user, "@") && strings.Contains(password, "/"): // an image or a module, with its version
		return nil
	case password == "" || password == "x-oauth-basic":
		return secretIf(len(user) >= 16 && isRandom(user), first(rest, len(user)))
	}
	return secretIf(isLiteral(password), info.afterFirst(":"))
}

// userInfoEnd returns the offset of the @ before the host, or -1. People leave an @ or a / in a password unescaped.
func userInfoEnd(address string) int {
	end := -1
	for i := 1; i < len(address); i++ {
		if address[i] == '@' && address[i-1] != '/' {
			end = i
		} else if end >= 0 && (address[i] == '?' || address[i] == ',') {
			break
		}
	}
	return end
}

// isPortAndPath tells http://localhost:3000/users/me@example.com from a password.
func isPortAndPath(scheme, afterColon string) bool {
	port := run(afterColon, isDigit, maxName)
	return hasAnyPrefix(scheme, "http", "ws") && port.text != "" && hasAnyPrefix(port.rest, "/", "?", "#") ||
		port.text != "" && len(port.text) >= 4 && hasAnyPrefix(port.rest, "/", ";", "?") && strings.Contains(port.rest, "=")
}

func queryKeys() []string { return []string{"sig=", "signature=", "code=", "appid="} }

// urlSignature finds what makes a signed address work for anyone.
func urlSignature(text string, at int) []value {
	name := runBack(text[:at], isInToken)
	inQuery := hasAnySuffix(text[:at-len(name)], "?", "&", ";")
	_, rest := cutAny(text[at:], queryKeys()...)
	signature := run(rest, isInKey, maxValue)
	return secretIf(inQuery && len(signature.text) >= 16 && isGenerated(signature.text) && !isUUID(signature.text), signature)
}

// goDatabasePassword finds the password of user:password@tcp(host).
func goDatabasePassword(text string, at int) []value {
	info := value{text: runBack(text[:at], isInWord), rest: text[at:]}
	if scheme := strings.Index(info.text, "://"); scheme >= 0 {
		info = info.from(scheme + len("://"))
	}
	password := info.afterFirst(":")
	return secretIf(isLiteral(password.text), password)
}

func oracleAnchors() []string {
	return []string{":thin:", ":oci:", "sqlplus -s ", "sqlplus -l ", "sqlplus ", "expdp ", "impdp ", "sqlldr ", "userid=", "rman target "}
}

// oraclePassword finds the password of user/password@host, in a JDBC address or after one of Oracle's tools.
func oraclePassword(text string, at int) []value {
	_, rest := cutAny(text[at:], oracleAnchors()...)
	user := run(skip(rest, `"'`), isInToken, maxName)
	rest, ok := strings.CutPrefix(user.rest, "/")
	if !ok || user.text == "" {
		return nil
	}
	secret := readWord(rest)
	if host := strings.LastIndexByte(secret.text, '@'); host >= 0 && !secret.quoted() {
		secret = first(rest[secret.start(rest):], host)
	}
	return secretIf(isLiteral(secret.text), secret)
}

// pgpassPassword finds the last field of host:port:database:user:password.
func pgpassPassword(text string, at int) []value {
	fields := run(text[at+1:], isInWord, maxValue)
	secret := fields.afterFirst(":").afterFirst(":").afterFirst(":")
	return secretIf(endsLine(fields.rest) && isLiteral(secret.text) && some(secret.text, isLetter) && !strings.Contains(secret.text, ":"), secret)
}

// authorization finds the credential of an Authorization header, as HTTP or a program writes it.
func authorization(text string, at int) []value {
	rest := skip(text[at+len("authorization"):], `\"'] `)
	operator, rest := cutAny(rest, "=>", ":", "=", ",")
	scheme, rest := cutAny(skip(rest, " \\\"'`"), "bearer ", "basic ", "token ", "negotiate ", "ntlm ", "apikey ", "api-key ", "key ", "bot ", "ssws ", "splunk ", "oauth ")
	credential := readWord(skipSpace(rest))
	credential = withoutClosers(text[credential.start(text):], credential.text, ",;.")
	switch {
	case operator == "" && scheme == "" || !isLiteral(credential.text) || isCode(credential.text) || strings.Contains(credential.text, " "):
		return nil
	case scheme == "":
		return secretIf(isGenerated(credential.text), credential)
	case scheme == "basic " && len(credential.text)%4 == 0 && some(credential.text[1:], isUpper):
		return []value{credential}
	}
	return secretIf(isPasswordLike(credential.text) || isRandom(credential.text), credential)
}

func bearerToken(text string, at int) []value {
	rest := skipSpace(text[at+len("bearer "):])
	token := withoutClosers(rest, run(rest, isInKey, maxValue).text, ".")
	return secretIf(len(token.text) >= 16 && isGenerated(token.text), token)
}

// cookies finds those in a Cookie or Set-Cookie header whose values were generated.
func cookies(text string, at int) (secrets []value) {
	const maxCookies = 50
	rest := skip(text[at+len("cookie:"):], ` "'`)
	for range maxCookies {
		after, ok := strings.CutPrefix(run(rest, isInName, maxName).rest, "=")
		if !ok {
			break
		}
		cookie := run(after, func(c byte) bool { return isInWord(c) && c != ';' && c != '\\' }, maxValue)
		secrets = append(secrets, secretIf(isGenerated(cookie.text), cookie)...)
		rest = skip(cookie.rest, "; ")
	}
	return secrets
}
