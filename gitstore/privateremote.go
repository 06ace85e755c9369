package gitstore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	// syncedRef has the private store on its remote. No team's clone fetches a ref of this name, wherever it ends up.
	syncedRef = "refs/know-private/main"
	// vaultRemote is the vault's name for the private remote.
	vaultRemote = "know-private"
)

// ErrTeamsAddress refuses a private remote that others may read.
var ErrTeamsAddress = errors.New("others could read your private records there")

// Connect points the vault at the private remote, which is an address or a remote's name. It makes no connection.
func (v *Vault) Connect(ctx context.Context, config Config, typed string) error {
	if err := v.reuse(); err != nil {
		return err
	}
	variables, err := v.repo.transportSettings(ctx, config, typed)
	if err != nil {
		return err
	}
	v.own.git = v.own.git.with(variables...)
	private, err := v.own.git.addresses(ctx)
	if err != nil {
		return err
	}
	others, err := v.repo.git.addresses(ctx)
	if err != nil {
		return err
	}
	v.addresses = private[vaultRemote]
	isPrivate := func(other string) bool {
		return slices.ContainsFunc(v.addresses, func(a string) bool { return placeOf(a, v.repo.root) == placeOf(other, v.repo.root) })
	}
	for _, name := range []string{config.Remote(), v.repo.CodeRemote(ctx, config), "origin"} {
		if slices.ContainsFunc(others[name], isPrivate) {
			return fmt.Errorf("it is the address of the team's remote %s, so %w", name, ErrTeamsAddress)
		}
	}
	return nil
}

// transportSettings returns the variables that give a vault the private remote, and this clone's own ways of reaching hosts.
func (r *Repo) transportSettings(ctx context.Context, config Config, typed string) (variables []string, err error) {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // git has accepted it, or it is not set
	set := func(key, value string) {
		variables = append(variables, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	out, err := r.git.lookUp(ctx, "config", "--local", "--includes", "-z", "--get-regexp",
		`^(credential|http|protocol|remote|ssh|url)\.|^core\.(askpass|gitproxy|sshcommand)$`)
	for _, entry := range fields(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		name, isOfRemote := strings.CutPrefix(key, "remote."+typed+".")
		switch {
		case isOfRemote && slices.Contains([]string{"url", "pushurl", "proxy", "receivepack", "uploadpack"}, name):
			set("remote."+vaultRemote+"."+name, value)
		case !strings.HasPrefix(key, "remote."):
			set(key, value)
		}
	}
	isNamed := slices.ContainsFunc(variables, func(v string) bool { return strings.HasSuffix(v, "=remote."+vaultRemote+".url") })
	if !isNamed {
		set("remote."+vaultRemote+".url", typed)
	}
	set("core.hooksPath", os.DevNull)
	return append(variables, "GIT_CONFIG_COUNT="+strconv.Itoa(count)), err
}

// Fetch brings the private remote's records, and reports whether they are others than at the last Fetch.
func (v *Vault) Fetch(ctx context.Context) (moved bool, err error) {
	git := v.own.git
	for _, address := range v.addresses {
		if err := v.checkAlone(ctx, address); err != nil {
			return false, err
		}
	}
	_, err = git.run(ctx, "fetch", "--quiet", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules", "--no-auto-maintenance",
		"--no-write-commit-graph", "--prune", "--", vaultRemote, "+"+syncedRef+"*:"+syncedRef+"*")
	if err != nil {
		return false, err
	}
	before := v.tips[true]
	if v.tips[true], err = v.own.tip(ctx, syncedRef); err != nil || v.tips[true] == "" {
		return before != "", err
	}
	return before != v.tips[true], v.readLabel(ctx, v.tips[true])
}

// checkAlone knows a team's remote by what it holds, since an alias or a redirect can give it any address.
func (v *Vault) checkAlone(ctx context.Context, address string) error {
	out, err := v.own.git.run(ctx, "ls-remote", "--refs", "--", address)
	if err != nil {
		return err
	}
	var commits []string
	for line := range strings.Lines(out) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if ref == recordsRef {
			return fmt.Errorf("it has a team's records, so %w", ErrTeamsAddress)
		}
		commits = append(commits, commit)
	}
	if len(commits) == 0 {
		return nil
	}
	missing, err := v.repo.missing(ctx, commits)
	isHere := func(commit string) bool { return !slices.Contains(missing, commit) }
	if err == nil && slices.ContainsFunc(commits, isHere) {
		return fmt.Errorf("it has this project's code, so %w", ErrTeamsAddress)
	}
	return err
}

// Pushed says how a push changes the private remote.
type Pushed struct{ Added, Removed int }

// Push makes the private remote hold just the private store's records, but for some, unless it has moved since Fetch.
// The caller has merged what was fetched, so what only the remote has was erased or has expired. Then its history goes too.
func (v *Vault) Push(ctx context.Context, config Config, except []ID, dryRun bool) (p Pushed, err error) {
	c := vaultCommit{ref: "refs/know/proposed", store: v.repo.Private()}
	if c.label, err = v.repo.ownLabel(ctx, config); err != nil {
		return p, err
	}
	c.label = c.label.with(v.label)
	stays := map[string]bool{}
	for _, path := range pathsOf(except) {
		stays[path] = true
	}
	gone, _, err := v.compare(ctx, c.store, func(b blob) {
		if !stays[b.path] {
			c.files = append(c.files, b)
		}
	})
	if err != nil {
		return p, err
	}
	if c.start, err = v.startWithout(ctx, gone); err != nil {
		return p, err
	}
	p.Removed = len(gone)
	if len(c.files)+len(gone) > 0 {
		p.Added, err = v.commit(ctx, c)
	}
	if err != nil || dryRun || p == (Pushed{}) {
		return p, err
	}
	_, err = v.own.git.run(ctx, "push", "--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no",
		"--force-with-lease="+syncedRef+":"+v.tips[true], "--", vaultRemote, c.ref+":"+syncedRef)
	return p, err
}

// startWithout begins a commit that has the fetched files but for some, and no history that has those.
func (v *Vault) startWithout(ctx context.Context, gone []blob) (string, error) {
	switch tip := v.tips[true]; {
	case tip == "":
		return "", nil
	case len(gone) == 0:
		return "from " + tip + "\n", nil
	}
	tree, err := v.own.git.run(ctx, "rev-parse", v.tips[true]+"^{tree}")
	var commands strings.Builder
	fmt.Fprintf(&commands, "M 040000 %s \"\"\n", tree)
	for _, b := range gone {
		fmt.Fprintf(&commands, "D %s\n", b.path)
	}
	return commands.String(), err
}

// KeepForNextSync has Close keep the vault, if it has nothing that the private store lacks.
func (v *Vault) KeepForNextSync(ctx context.Context) error {
	gone, _, err := v.compare(ctx, v.repo.Private(), nil)
	v.keep = err == nil && len(gone) == 0
	return err
}
