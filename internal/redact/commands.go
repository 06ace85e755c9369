package redact

import (
	"slices"
	"strings"
)

// A command takes a password in a way that no name gives away. Flags such as --password need no entry.
type command struct {
	name     string
	programs []string
	password func(args []value) []value
}

func commandRules() (found []rule) {
	for _, c := range []command{
		{"MySQL", []string{"mysql", "mariadb"}, joinedTo("-p")},
		{"MongoDB or Cassandra", []string{"mongo", "cqlsh"}, after("-p")},
		{"SQL Server", []string{"sqlcmd", "osql", "isql", "bcp "}, after("-P")},
		{"Redis", []string{"redis-cli", "valkey-cli"}, after("-a")},
		{"a tool's login", []string{"login ", "twine "}, after("-p")},
		{"Vault", []string{"vault login"}, generatedArgument},
		{"sshpass", []string{"sshpass"}, after("-p")},
		{"ssh-keygen", []string{"ssh-keygen"}, after("-N", "-P")},
		{"LDAP or the macOS keychain", []string{"ldap", "security add-"}, after("-w")},
		{"MQTT, IPMI or zip", []string{"mosquitto_", "ipmitool", "zip ", "unzip "}, after("-P")},
		{"7-Zip or RAR", []string{"7z ", "7za ", "rar ", "unrar "}, joinedTo("-p")},
		{"OpenSSL", []string{"openssl "}, opensslPassword},
		{"curl", []string{"curl"}, inPair(":", "-u", "-U", "--user", "--proxy-user")},
		{"curl, with a cookie", []string{"curl"}, generatedCookie},
		{"HTTPie", []string{"http ", "https "}, inPair(":", "-a", "--auth")},
		{"Samba", []string{"smbclient", "rpcclient"}, inPair("%", "-U", "--user")},
		{"lftp", []string{"lftp"}, inPair(",", "-u")},
		{"htpasswd", []string{"htpasswd -"}, htpasswdPassword},
		{"a new account", []string{"add_user ", "change_password ", "net user ", "wpa_passphrase "}, secondArgument},
		{"a share, a bucket or a router", []string{"net use ", "mc alias set", "snmp-server community"}, passwordLikeArgument},
		{"PowerShell", []string{"ConvertTo-SecureString"}, quotedArgument},
	} {
		found = append(found, rule{"command line of " + c.name, c.programs, c.find})
	}
	return found
}

func (c command) find(text string, at int) []value {
	if !startsWord(text, at) {
		return nil
	}
	program, rest := cutAny(text[at:], c.programs...)
	if strings.HasSuffix(program, " -") {
		rest = text[at+len(program)-len(" -"):]
	} else if !strings.HasSuffix(program, " ") {
		rest = run(rest, isInName, maxName).rest // as in mysqldump
	} else {
		rest = text[at+len(program)-1:]
	}
	args, _ := arguments(rest)
	secrets := c.password(args)
	return slices.DeleteFunc(secrets, func(v value) bool { return !isLiteral(v.text) || v.text[0] == '-' })
}

// arguments reads a command's arguments, up to its end or to what reads like a sentence.
func arguments(s string) (args []value, rest string) {
	const maxArguments = 40
	for len(args) < maxArguments && hasAnyPrefix(s, " ", "\t") {
		s = skipSpace(s)
		if continued, next := cutAny(s, "\\\n", "\\\r\n"); continued != "" {
			s = skipSpace(next)
		}
		if s == "" || hasAnyPrefix(s, "|", ";", "&", "#", "\n", "\r", "`") {
			break
		}
		arg := readWord(s)
		if joined, ok := readQuoted(arg.rest); ok && !arg.quoted() && arg.text != "" { // as in -p'secret' and user:'secret'
			args, arg = append(args, arg), joined
		} else if !arg.quoted() {
			arg = withoutClosers(s[arg.start(s):], arg.text, ";,")
			if isCommonWord(arg.text) && len(arg.text) > 2 {
				break
			}
		}
		args, s = append(args, arg), arg.after()
	}
	return args, s
}

// valuesOf returns what the flags are given, apart or joined.
func valuesOf(args []value, flags []string) (values []value) {
	for i, arg := range args {
		for _, flag := range flags {
			switch {
			case arg.text == flag && i+1 < len(args):
				values = append(values, args[i+1])
			case strings.HasPrefix(arg.text, flag+"="):
				values = append(values, arg.afterFirst("="))
			case len(flag) == 2 && len(arg.text) > 2 && strings.HasPrefix(arg.text, flag):
				values = append(values, arg.from(2))
			}
		}
	}
	return values
}

// after is for -p secret. Only the first counts, since the rest may be another command's, as in sshpass -p secret ssh -p 22.
func after(flags ...string) func([]value) []value {
	return func(args []value) []value {
		values := slices.DeleteFunc(valuesOf(args, flags), func(v value) bool { return !v.quoted() && (describes(v.text) || isPorts(v.text)) })
		return values[:min(len(values), len(flags))]
	}
}

// isPorts is true of 2222 and of 27017:27017.
func isPorts(v string) bool {
	return strings.Trim(v, "0123456789:.") == "" && (len(v) <= 5 || strings.Contains(v, ":"))
}

// joinedTo is for -psecret, where -p alone asks for the password.
func joinedTo(flag string) func([]value) []value {
	return func(args []value) []value {
		for i, arg := range args {
			if arg.text == flag && hasAnyPrefix(arg.rest, `"`, "'") && i+1 < len(args) {
				return []value{args[i+1]}
			}
			if strings.HasPrefix(arg.text, flag) && !arg.quoted() {
				return secretIf(!isPorts(arg.text[len(flag):]), arg.from(len(flag)))
			}
		}
		return nil
	}
}

// inPair is for -u user:secret. A key may also stand for the user, with no password.
func inPair(separator string, flags ...string) func([]value) []value {
	return func(args []value) (secrets []value) {
		for _, pair := range valuesOf(args, flags) {
			secret := pair.afterFirst(separator)
			if quoted, ok := readQuoted(pair.rest); ok && !pair.quoted() && secret.text == "" {
				secret = quoted
			} else if secret.text == "" && isGenerated(pair.text) {
				secret = pair
			}
			secrets = append(secrets, secret)
		}
		return secrets
	}
}

func generatedCookie(args []value) (secrets []value) {
	for _, cookie := range valuesOf(args, []string{"-b", "--cookie"}) {
		secret := cookie.afterFirst("=")
		secrets = append(secrets, secretIf(isRandom(secret.text), secret)...)
	}
	return secrets
}

func generatedArgument(args []value) []value {
	return slices.DeleteFunc(args, func(arg value) bool { return !isGenerated(arg.text) })
}

func passwordLikeArgument(args []value) []value {
	for _, arg := range slices.Backward(args) {
		if isPasswordLike(arg.text) && !strings.Contains(arg.text, `\`) {
			return []value{arg}
		}
	}
	return nil
}

func quotedArgument(args []value) []value {
	at := slices.IndexFunc(args, value.quoted)
	if at < 0 {
		return nil
	}
	return args[at : at+1]
}

func secondArgument(args []value) []value {
	if len(args) < 2 || describes(args[0].text) && !isPasswordLike(args[1].text) || args[1].text == "" || args[1].text[0] == '/' {
		return nil
	}
	return secretIf(args[1].quoted() || !describes(args[1].text), args[1])
}

func htpasswdPassword(args []value) []value {
	isBatch := func(arg value) bool { return strings.HasPrefix(arg.text, "-") && strings.Contains(arg.text, "b") }
	if end := slices.IndexFunc(args, func(arg value) bool { return strings.HasPrefix(arg.text, ">") }); end >= 0 {
		args = args[:end]
	}
	if len(args) < 3 || !slices.ContainsFunc(args, isBatch) {
		return nil
	}
	return args[len(args)-1:]
}

func opensslPassword(args []value) []value {
	var secrets []value
	for i, arg := range args {
		if strings.HasPrefix(arg.text, "pass:") {
			secrets = append(secrets, arg.afterFirst(":"))
		} else if i > 0 && strings.EqualFold(args[i-1].text, "-k") {
			secrets = append(secrets, arg)
		}
	}
	return secrets
}

// pipedPassword finds what is echoed to a command that reads a secret: echo … | docker login --password-stdin.
func pipedPassword(text string, at int) []value {
	args, rest := arguments(run(text[at:], isLetter, maxName).rest)
	if !strings.HasPrefix(rest, "|") || len(args) == 0 {
		return nil
	}
	reader := run(rest, func(c byte) bool { return c != '\n' && c != ';' && c != '&' }, 3*maxName).text
	reads := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(reader, sign) })
	}
	secret := args[len(args)-1]
	switch {
	case reads("chpasswd"):
		secret = secret.afterFirst(":")
	case !reads("password-stdin", "--with-token", "sudo -S", "passwd --stdin", "passphrase-fd", "secret set", "secret create", "secret put", "secrets create", "kinit"):
		return nil
	}
	return secretIf(isLiteral(secret.text), secret)
}
