package redact

import "strings"

// pairOfArguments finds the password that follows a user's name in auth=("ann", "…") and getConnection(url, "ann", "…").
func pairOfArguments(text string, at int) []value {
	opener, rest := cutAny(skip(run(text[at:], isInToken, maxName).rest, " =:"), "(", "[")
	if opener == "" {
		return nil
	}
	const maxArguments = 4
	var previous value
	for range maxArguments {
		arg, ok := readQuoted(rest)
		if !ok {
			arg = run(rest, isInName, maxName)
		}
		followsUser := previous.quoted() && !isLocation(previous.text) || strings.Contains(previous.text, "@")
		if followsUser && arg.quoted() && isPasswordLike(arg.text) && (!isWordsAndNumbers(arg.text) || some(arg.text, isUpper)) {
			return []value{arg}
		}
		if !strings.HasPrefix(arg.after(), ",") {
			break
		}
		previous, rest = arg, skip(arg.after(), ", ")
	}
	return nil
}

// signingKey finds the second argument of jwt.sign(claims, "…") and createHmac("sha256", "…").
func signingKey(text string, at int) []value {
	rest, isCall := strings.CutPrefix(run(text[at:], isInName, maxName).rest, "(")
	signed := run(rest, func(c byte) bool { return c != ',' && c != ')' && c != '\n' }, maxName)
	key, _ := readQuoted(skip(signed.rest, ", "))
	isPhrase := strings.Count(key.text, "-") >= 2 && isLiteral(key.text) && !namesSecret(key.text)
	return secretIf(isCall && (isPasswordLike(key.text) || isGenerated(key.text) || isPhrase), key)
}

// identifiedBy finds the password in SQL's IDENTIFIED [WITH plugin] BY '…'.
func identifiedBy(text string, at int) []value {
	rest := text[at+len("identified "):]
	if with, plugin := cutAny(rest, "with "); with != "" {
		rest = skipSpace(run(plugin, isInToken, maxName).rest)
	}
	by, rest := cutAny(rest, "by ")
	secret := readSetting(rest)
	isSQL := strings.HasPrefix(text[at:], "IDENTIFIED") || secret.quote == '\'' && hasAnySuffix(text[:at], "' ", "` ")
	return secretIf(by != "" && (isSQL && secret.quoted() && isLiteral(secret.text) || (isSQL || strings.HasPrefix(secret.after(), ";")) && isPasswordLike(secret.text)), secret)
}
