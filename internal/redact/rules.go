package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// A rule finds one family of secrets. Its pattern is compiled and run only on
// text that holds one of its lower-case hints, which most text does not.
type rule struct {
	hints   []string // nil for a rule about secretName
	pattern func() *regexp.Regexp
	confirm func(finding) bool // nil when the pattern is proof enough
}

// A finding is a possible secret, the part of the match before it, and all the
// text after it.
type finding struct{ lead, value, rest string }

const (
	keyKinds   = `api|access|account|private|secret|signing|encryption|master|license|auth|client|app|session`
	secretKey  = `(?:` + keyKinds + `)[_. -]?key`
	secretName = `(?:pass(?:word|wd|phrase)|(?:\b|[_.-])pass|pwd|secret|token|credentials?|` + secretKey + `|_key|_auth)` +
		`(?:[_-]?(?:base|value|\d+)|[_-](?:prod\w*|live|stag\w+|test|dev\w*|local|ci|qa|old|new|v\d+))?`
	secretValue = `(?:\\?"(?P<secret>[^"\n]*[^"\\\n])\\?"|'(?P<secret>[^'\n]+)'|["'` + "`" + `]?(?P<secret>[^\s"'` + "`" + `]+))`
)

// namesSecret is the hint for secretName. Its patterns take a tenth of a hook's
// time to compile, so it passes over everyday words such as "passed" and "key".
func namesSecret(lower string) bool {
	for _, name := range []string{"password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "credentials", "credential", "key", "_auth"} {
		for from := 0; ; {
			at := strings.Index(lower[from:], name)
			if at < 0 {
				break
			}
			before, after := lower[:from+at], lower[from+at+len(name):]
			from += at + 1
			ends := after != "" && (after[0] < 'a' || after[0] > 'z' || strings.HasPrefix(after, "base") || strings.HasPrefix(after, "value"))
			if ends && (name != "key" || strings.HasSuffix(before, "_") || slices.ContainsFunc(strings.Split(keyKinds, "|"), func(kind string) bool {
				return strings.HasSuffix(strings.TrimRight(before, ". -"), kind)
			})) {
				return true
			}
		}
	}
	return false
}

var rules = []rule{
	// A key whose end was cut off is hidden to the end of the text.
	{hints: []string{"private key"}, pattern: plain.Pattern(
		`(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])*(?:\n|\\n|[\w+/-]{8}|\w+\s*-).*?(?:-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|\z)`)},
	{hints: []string{"age-secret-key-"}, pattern: plain.Pattern(`AGE-SECRET-KEY-1[0-9A-Z]{20,}`)},
	{hints: []string{"eyj"}, pattern: plain.Pattern(`\beyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*`)},

	// Anthropic, OpenAI and Stripe; then GitHub and GitLab; Slack; AWS; Google; the rest.
	{hints: []string{"sk-"}, confirm: isNotWords, pattern: plain.Pattern(`\bsk-[\w-]{16,}`)},
	{hints: []string{"_live_", "_test_", "whsec_"}, pattern: plain.Pattern(`\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}`)},
	{hints: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-"},
		pattern: plain.Pattern(`\b(?:gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{20,}|gl(?:pat|rt|dt)-[\w-]{16,})`)},
	{hints: []string{"xox", "xapp-"}, pattern: plain.Pattern(`\b(?:xox[a-z]|xapp)-[\w-]{10,}`)},
	{hints: []string{"hooks.slack.com", "/api/webhooks/"},
		pattern: plain.Pattern(`(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{16,})`)},
	{hints: []string{"akia", "asia"}, pattern: plain.Pattern(`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`)},
	{hints: []string{"aiza", "ya29.", "gocspx-"}, pattern: plain.Pattern(`\b(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})`)},
	{hints: []string{"npm_", "hf_", "gsk_", "r8_", "_v1_", "shpat_", "shpss_", "lin_api_", "ntn_", "sbp_", "xai-", "pplx-"},
		pattern: plain.Pattern(`\b(?:(?:npm|hf|gsk|r8|do[opr]_v1|shpat|shpss|lin_api|ntn|sbp)_|xai-|pplx-)[A-Za-z0-9]{30,}`)},
	{hints: []string{"pypi-", "sg.", "hvs.", "dckr_pat_", "atatt"},
		pattern: plain.Pattern(`\b(?:pypi-[\w-]{40,}|SG\.[\w-]{16,}\.[\w-]{16,}|hvs\.[\w-]{20,}|dckr_pat_[\w-]{20,}|ATATT[\w=-]{30,})`)},

	// Passwords in URLs, in Go's database addresses, and on command lines.
	{hints: []string{"://"}, confirm: isLiteral,
		pattern: plain.Pattern(`(?:https?|wss?)://[^\s:/@]*:\d+[/?#]|://[^\s:/@]*:(?P<secret>[^\s"']+)@`)},
	{hints: []string{"sig=", "signature="}, pattern: plain.Pattern(`(?i)[?&](?:sig|(?:x-\w+-)?signature)=(?P<secret>[\w%+/=-]{16,})`)},
	{hints: []string{"password", "identified by"}, confirm: isLiteral,
		pattern: plain.Pattern(`(?:PASSWORD|(?i:with password|identified by))\s+'(?P<secret>[^'\n]+)'|(?i)<password>(?P<secret>[^<\n]+)</`)},
	{hints: []string{"://"}, confirm: isNotWords, pattern: plain.Pattern(`://(?P<secret>[\w-]{20,})@`)},
	{hints: []string{"@tcp(", "@unix("}, confirm: isLiteral, pattern: plain.Pattern(`\w:(?P<secret>[^\s"']+)@(?:tcp|unix)\(`)},
	{hints: []string{"curl"}, confirm: isLiteral,
		pattern: plain.Pattern(`\bcurl\b[^\n|;]*?\s(?:-u\s*|--user[ =])["']?[^\s:"']+:(?P<secret>[^\s"']+)`)},
	{hints: []string{"mysql", "mariadb", "sshpass", "docker login", "redis-cli"}, confirm: isLiteral,
		pattern: plain.Pattern(`\b(?:(?:mysql|mariadb)\w*(?:\s+-\S+(?:\s+[^\s-]\S*)?)*?\s+-p|(?:sshpass|docker login)\b[^\n|;]*?\s-p\s*|redis-cli\b[^\n|;]*?\s-a\s+)` + secretValue)},
	{confirm: looksGenerated, pattern: plain.Pattern(`(?i)--[\w-]*?` + secretName + `[ \t]+` + secretValue)},

	// Headers.
	{hints: []string{"authorization"}, confirm: isCredential,
		pattern: plain.Pattern(`(?i)authorization\\?["']?\s*[:=,]\s*\\?["']?(?:(?:bearer|basic|token|digest|negotiate|apikey|bot)\s+)?(?P<secret>[^\s"'\\` + "`" + `]+)`)},
	{hints: []string{"bearer"}, confirm: isNotWords, pattern: plain.Pattern(`(?i)\bbearer\s+(?P<secret>[\w.~+/=-]{16,})`)},
	{hints: []string{"cookie"}, pattern: plain.Pattern(`(?i)\bcookie:\s*[\w.-]+=(?P<secret>[^\n"']{8,})`)},

	// Assignments, then a secret told in a sentence.
	{confirm: isAssignedSecret,
		pattern: plain.Pattern(`(?i)[\w.-]*` + secretName + `\\?["']?\]?\**[ \t]*(?::=|=>|[:=])(?:\*\* )?[ \t]*` + secretValue)},
	{confirm: looksLikeAKey, pattern: plain.Pattern(`(?i)` + secretName + `[ \t]+` + secretValue)},
	{confirm: looksGenerated,
		pattern: plain.Pattern(`(?i)\b` + secretName + `\s+(?:is|was)(?:\s+now)?:?\s+` + secretValue)},
}

// isLiteral rules out a reference to a secret, such as $TOKEN or <password>,
// and a match that has no secret group.
func isLiteral(f finding) bool {
	if f.lead == "" || reference().MatchString(f.value) {
		return false
	}
	switch strings.ToLower(strings.TrimRight(f.value, ".")) {
	case "", "true", "false", "null", "nil", "none", "undefined", "string", "str", "required", "optional":
		return false
	}
	return true
}

var reference = plain.Pattern(`^(?:\$[{(].*|\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\{\{.*|\{\w*\}?|<[\w -]*>?|%\w+%?|\*+|=.*|(?:process\.env|os\.environ)\b.*)$`)

// isNotWords tells a key from a hyphenated name such as sk-learn-compatible-api.
func isNotWords(f finding) bool {
	if strings.ContainsFunc(f.value, unicode.IsDigit) {
		return true
	}
	for _, word := range text.Words(f.value) {
		if len(word) >= 16 {
			return true
		}
	}
	return false
}

// looksGenerated reports whether a value is unlike a word, a number or a path.
func looksGenerated(f finding) bool {
	v := strings.TrimRight(f.value, ".!?:)")
	if !isLiteral(f) || len(v) < 6 || strings.IndexAny(v, "/.~-") == 0 || term().MatchString(v) {
		return false
	}
	mixed := strings.ContainsFunc(v, unicode.IsLetter) && strings.ContainsAny(v, "0123456789!@#$%^*+")
	return mixed || len(v) >= 20 && isNotWords(f)
}

// looksLikeAKey is for a value with only a space before it, which must be long, and no commit's hash.
func looksLikeAKey(f finding) bool {
	v := strings.TrimRight(f.value, ".")
	isCommit := len(v) == 40 && strings.Trim(v, "0123456789abcdef") == ""
	return len(v) >= 24 && !isCommit && !strings.Contains(v, ".") && strings.ContainsFunc(v, unicode.IsDigit) && looksGenerated(f)
}

// isCredential tells "Authorization: Basic dXNlcg==" from "authorization: checked per route".
func isCredential(f finding) bool {
	hasScheme := unicode.IsLetter(lastRune(strings.TrimSpace(f.lead)))
	isWord := len(f.value) < 12 && strings.Trim(f.value, "abcdefghijklmnopqrstuvwxyz.,;") == ""
	return looksGenerated(f) || hasScheme && isLiteral(f) && !isWord
}

// isAssignedSecret tells PASSWORD=swordfish from "token: expires hourly" and
// from token = nextToken().
func isAssignedSecret(f finding) bool {
	name := strings.ToLower(f.lead)
	isPassword := strings.Contains(name, "pass") || strings.Contains(name, "pwd") || strings.Contains(name, "secret")
	quoted := strings.ContainsRune(`"'`, lastRune(f.lead))
	isVariable := f.lead == strings.ToUpper(f.lead) && strings.HasSuffix(f.lead, "=") // as a shell or a .env file sets one
	switch {
	case !isLiteral(f), !quoted && !isVariable && code().MatchString(f.value):
		return false
	case barePass().MatchString(name) && !isVariable: // first_pass and `PASS: TestX` are no passwords
		return looksGenerated(f) && !strings.HasPrefix(name, "pass")
	case strings.Contains(name, "pwd") && strings.HasPrefix(f.value, "/"): // the shell's working directory
		return false
	case strings.Contains(name, "_key") && !knownKey().MatchString(name): // sort_key and cache_key are names; STRIPE_KEY may not be
		return (isVariable || quoted) && len(f.value) >= 12 && looksGenerated(f) && !strings.Contains(f.value, ":")
	case looksGenerated(f):
		return true
	case strings.Trim(f.value, "0123456789.") == "":
		return isPassword && len(f.value) >= 4
	case quoted || strings.HasSuffix(f.lead, "="):
		return isPassword || len(f.value) >= 8
	}
	// A bare word after a colon is a setting at the end of its line, and prose otherwise.
	line, _, _ := strings.Cut(f.rest, "\n")
	return isPassword && strings.TrimSpace(line) == "" && !strings.HasSuffix(f.value, ".")
}

var (
	code     = plain.Pattern(`^[A-Za-z_][\w.]*[(\[]|^[A-Za-z_]+(?:\.[A-Za-z_]+)+\)?$`)
	term     = plain.Pattern(`^(?:(?:[a-z]+\d*|\d+)(?:-[a-z]+)+|base64|sha\d+|argon2\w*|oauth2)$`) // such as sha256-hashed
	barePass = plain.Pattern(`pass\W*$`)
	knownKey = plain.Pattern(secretKey)
)

func lastRune(s string) rune {
	if s == "" {
		return 0
	}
	return rune(s[len(s)-1])
}
