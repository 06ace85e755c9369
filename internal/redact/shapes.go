package redact

import "strings"

// A shape is a provider's token: a prefix, in exactly this case, and then at least so many characters of a class.
type shape struct {
	name     string
	prefixes string
	class    func(byte) bool
	least    int
}

func shapeRules() (found []rule) {
	for _, s := range []shape{
		{"Anthropic or OpenAI key", "sk-", isInToken, 16},
		{"other model provider's key", "hf_ gsk_ r8_ xai- pplx- csk- fw_", isAlnum, 24},
		{"AI service's key", "nvapi- lsv2_ pcsk_ tvly-", isInToken, 24},
		{"Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", isInBase64, 10},
		{"Square or Shopify token", "sq0atp- sq0csp- shpat_ shpss_ shpca_ shppa_", isInToken, 20},
		{"GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", isInToken, 16},
		{"GitLab token", "glpat- glrt- gldt- glptt- glcbt- gloas-", isInName, 16},
		{"Atlassian token", "ATATT ATCTT ATBB", isInBase64, 24},
		{"Slack token", "xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp-", isInToken, 10},
		{"AWS access key", "AKIA ASIA", isInAWSKey, 16},
		{"Google key", "AIza GOCSPX-", isInToken, 20},
		{"Google OAuth token", "ya29. 1//0", isInName, 20},
		{"package registry's token", "npm_ rubygems_ AKCp", isAlnum, 30},
		{"PyPI or Docker token", "pypi-Ag dckr_pat_", isInToken, 20},
		{"hosting token", "dop_v1_ doo_v1_ dor_v1_ sbp_ sb_secret_ nfp_ fo1_ rnd_ HRKU- tskey- pscale_pw_ pscale_tkn_ AVNS_", isInToken, 16},
		{"secret store's token", "hvs. hvb. hvr. dp.st. dp.pt. dp.ct. ops_eyJ AGE-SECRET-KEY-1", isInName, 20},
		{"mail service's key", "SG. xkeysib-", isInName, 24},
		{"Mailgun key", "key-", isHex, 32},
		{"Databricks token", "dapi", isHex, 32},
		{"monitoring token", "glc_ glsa_ sntrys_ sntryu_ NRAK- sqp_ squ_ sqa_ phx_", isInBase64, 24},
		{"workplace tool's token", "lin_api_ ntn_ figd_ PMAK- CFPAT- pat-na1- pat-eu1- bkua_ CCIPAT_ pul-", isInToken, 28},
		{"Notion secret", "secret_", isAlnum, 40},
	} {
		found = append(found, rule{s.name, strings.Fields(s.prefixes), s.find})
	}
	return append(found, rule{"webhook address", webhooks(), webhook})
}

func isInAWSKey(c byte) bool { return isUpper(c) || isDigit(c) }

func (s shape) find(text string, at int) []value {
	if !startsWord(text, at) {
		return nil
	}
	for prefix := range strings.FieldsSeq(s.prefixes) {
		if rest, ok := strings.CutPrefix(text[at:], prefix); ok {
			body := strings.TrimRight(run(rest, s.class, maxValue).text, ".")
			return secretIf(len(body) >= s.least && isNotWords(body), first(text[at:], len(prefix)+len(body)))
		}
	}
	return nil
}

// isNotWords tells a token from a name such as sk-learn-compatible-api, and from a row of x's.
func isNotWords(body string) bool {
	hasLongPart := false
	for part := range strings.FieldsFuncSeq(body, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		hasLongPart = hasLongPart || len(part) >= 16 || len(part) >= 10 && some(part, isDigit)
	}
	return (hasLongPart || isRandom(body)) && !isFiller(body)
}

func webhooks() []string { return []string{"://hooks.", "/api/webhooks/", ".office.com/webhookb2/"} }

// webhook finds the part of an address that lets anyone post.
func webhook(text string, at int) []value {
	anchor, rest := cutAny(text[at:], webhooks()...)
	if anchor == "://hooks." { // past the host and the first directory
		rest = strings.TrimPrefix(run(rest, isInName, maxName).rest, "/")
		rest = strings.TrimPrefix(run(rest, isLower, maxName).rest, "/")
	}
	path := run(rest, func(c byte) bool { return isInToken(c) || c == '/' || c == '@' }, maxValue)
	return secretIf(len(path.text) >= 16 && isRandom(path.text) && !isFiller(path.text), path)
}

// privateKey finds a key in PEM or PGP armour. One whose end was cut off is hidden to the end of the text.
func privateKey(text string, at int) []value {
	label := run(text[at+len("-----BEGIN "):], func(c byte) bool { return isAlnum(c) || c == ' ' }, maxName)
	body, closed := strings.CutPrefix(label.rest, "-----")
	if !closed || !strings.Contains(label.text, "PRIVATE KEY") || !startsKeyData(body) {
		return nil
	}
	footer := "-----END " + label.text + "-----"
	_, rest, _ := strings.Cut(body, footer)
	return []value{first(text[at:], len(text)-at-len(rest))}
}

// startsKeyData tells a key from a sentence about its first line, and from a sample with dots for data.
func startsKeyData(body string) bool {
	const lookAhead = 200 // past line numbers, quotation marks and PGP's headers
	head, _, _ := strings.Cut(body[:min(len(body), lookAhead)], "-----END")
	head = strings.NewReplacer(`\n`, " ", `\r`, " ").Replace(head)
	for i, word := range strings.FieldsFunc(head, func(r rune) bool { return r > '~' || !isInBase64(byte(r)) }) {
		if i == 0 && hasAnyPrefix(word, "MII", "MIG", "MHc", "MC4", "b3Bl", "Proc-Type") || len(word) >= 16 && isRandom(word) {
			return true
		}
	}
	return false
}

// webToken finds three or more parts with dots between, of which the first is JSON in base 64.
func webToken(text string, at int) []value {
	if !startsWord(text, at) || !strings.HasPrefix(text[at:], "eyJ") {
		return nil
	}
	header := run(text[at:], isInToken, maxValue)
	if len(header.text) < 11 || !strings.HasPrefix(header.rest, ".") {
		return nil
	}
	token := strings.TrimRight(run(text[at:], isInName, 8*maxValue).text, ".")
	return secretIf(len(token) > len(header.text)+8, first(text[at:], len(token)))
}

// telegramToken finds a bot's number, a colon and its key.
func telegramToken(text string, at int) []value {
	bot, key := runBack(text[:at], isDigit), run(text[at+1:], isInToken, maxName)
	return secretIf(len(bot) >= 8 && len(key.text) >= 30, first(text[at-len(bot):], len(bot)+1+len(key.text)))
}
