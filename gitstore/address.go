package gitstore

import (
	"context"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// addresses lists where each remote is fetched from and pushed to, after insteadOf and pushInsteadOf.
func (g runner) addresses(ctx context.Context) (map[string][]string, error) {
	out, err := g.run(ctx, "remote", "--verbose")
	addresses := map[string][]string{}
	for line := range strings.Lines(out) { // NAME TAB ADDRESS (fetch) [FILTER]
		name, rest, _ := strings.Cut(line, "\t")
		end := max(strings.LastIndex(rest, " (fetch)"), strings.LastIndex(rest, " (push)"))
		if end > 0 && !slices.Contains(addresses[name], rest[:end]) {
			addresses[name] = append(addresses[name], rest[:end])
		}
	}
	return addresses, err
}

// placeOf gives all spellings of a repository's address one form. In doubt it takes two
// for the same: it ignores the protocol, the user, the port and case. A relative path starts at dir.
func placeOf(address, dir string) string {
	if helper, rest, found := strings.Cut(address, "::"); found && !strings.ContainsAny(helper, "/:[") {
		address = rest
	}
	host, name, isLocal := splitAddress(address)
	if isLocal {
		return strings.ToLower(localPlace(name, dir))
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	for _, alias := range []string{"www.", "ssh.", "altssh."} {
		host = strings.TrimPrefix(host, alias)
	}
	name = strings.TrimPrefix(path.Clean("/"+name), "/~/")
	return host + ":" + strings.Trim(withoutGitSuffix(strings.ToLower(name)), "/")
}

func splitAddress(address string) (host, name string, isLocal bool) {
	if parsed, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		return parsed.Hostname(), parsed.Path, parsed.Scheme == "file"
	}
	login, name, found := strings.Cut(address, ":") // as scp has it
	if !found || strings.Contains(login, "/") || filepath.VolumeName(address) != "" {
		return "", address, true
	}
	return login[strings.LastIndexByte(login, '@')+1:], name, false
}

// localPlace follows links, also in the name with ".git" that git tries too.
func localPlace(name, dir string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(os.Getenv("HOME"), rest)
	} else if !filepath.IsAbs(name) {
		name = dir + string(filepath.Separator) + name // Join would drop a link before ".."
	}
	for _, suffix := range []string{"", ".git"} {
		if target, err := filepath.EvalSymlinks(strings.TrimRight(name, "/") + suffix); err == nil {
			name = target
			break
		}
	}
	return withoutGitSuffix(filepath.ToSlash(filepath.Clean(name)))
}

func withoutGitSuffix(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".git"), "/")
}
