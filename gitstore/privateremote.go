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

// errTeamsAddress refuses a private remote that others may read.
var errTeamsAddress = errors.New("others could read your private records there")

// PullPrivate fetches from the remote that know.privateRemote names, and calls merge with a vault that has its records.
// It refuses a remote that has the team's records or the code, and one of another project. It changes no store.
func (r *Repo) PullPrivate(ctx context.Context, config Config, merge func(*Vault) error) error {
	return r.withPrivateRemote(ctx, config, func(v *Vault) error {
		if err := v.checkProject(ctx, config); err != nil {
			return err
		}
		return merge(v)
	})
}

// PushPrivate is [Repo.PullPrivate], after which it makes the remote hold just the private store's records, but for
// those that merge holds back. So merge must store all that is to stay: the remote loses the rest, and with it its
// history. If another machine pushes meanwhile, merge is called again. A dry run only counts the records.
func (r *Repo) PushPrivate(ctx context.Context, config Config, dryRun bool, merge func(*Vault) (held []ID, err error)) (added, removed int, err error) {
	const maxAttempts = 10
	err = r.withPrivateRemote(ctx, config, func(v *Vault) error {
		for attempt := 1; ; attempt++ {
			if err := v.checkProject(ctx, config); err != nil {
				return err
			}
			held, err := merge(v)
			if err != nil {
				return err
			}
			if added, removed, err = v.push(ctx, config, held, dryRun); err == nil {
				return nil
			}
			moved, fetchErr := v.fetch(ctx)
			if lostRace := moved && fetchErr == nil; !lostRace || attempt == maxAttempts {
				return fmt.Errorf("%w\nYour records are untouched. When you can push to know.privateRemote (also with force), run this again", err)
			}
		}
	})
	return added, removed, err
}

// withPrivateRemote calls use with a vault that has fetched from the private remote.
func (r *Repo) withPrivateRemote(ctx context.Context, config Config, use func(*Vault) error) error {
	const advice = "give it an empty repository that only you can read, with `git config know.privateRemote URL`"
	address := strings.TrimSpace(config.Get("know.privateRemote"))
	if address == "" {
		return errors.New("know.privateRemote is not set; " + advice)
	}
	err := r.withVault(ctx, func(v *Vault) error {
		if err := v.connect(ctx, config, address); err != nil {
			return err
		}
		if _, err := v.fetch(ctx); errors.Is(err, errTeamsAddress) {
			return err
		} else if err != nil {
			return fmt.Errorf("%w\nYour records are untouched. Check know.privateRemote, the network and your login, and run this again", err)
		}
		if err := use(v); err != nil {
			return err
		}
		return v.keepForNextSync(ctx)
	})
	if errors.Is(err, errTeamsAddress) || errors.Is(err, ErrOtherProject) {
		return fmt.Errorf("know.privateRemote is refused: %w; %s", err, advice)
	}
	return err
}

// connect points the vault at the private remote, which is an address or a remote's name. It makes no connection.
func (v *Vault) connect(ctx context.Context, config Config, typed string) error {
	if err := v.reuse(); err != nil {
		return err
	}
	variables, err := v.repo.transportSettings(ctx, typed)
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
	privatePlaces := map[string]bool{}
	for _, address := range v.addresses {
		privatePlaces[placeOf(address, v.repo.root)] = true
	}
	isPrivate := func(address string) bool { return privatePlaces[placeOf(address, v.repo.root)] }
	for _, name := range []string{config.Remote(), v.repo.CodeRemote(ctx, config), "origin"} {
		if slices.ContainsFunc(others[name], isPrivate) {
			return fmt.Errorf("it is the address of the team's remote %s, so %w", name, errTeamsAddress)
		}
	}
	return nil
}

// transportSettings returns the variables that give a vault the private remote, and this clone's own ways of reaching hosts.
func (r *Repo) transportSettings(ctx context.Context, typed string) (variables []string, err error) {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // git has accepted it, or it is not set
	set := func(key, value string) {
		variables = append(variables, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	out, err := r.git.lookUp(ctx, "config", "--local", "--includes", "-z", "--get-regexp",
		`^(credential|http|protocol|remote|ssh|url)\.|^core\.(askpass|gitproxy|sshcommand)$`)
	isNamed := false // typed is a remote's name, and no address
	for _, entry := range fields(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		name, isOfRemote := strings.CutPrefix(key, "remote."+typed+".")
		switch {
		case isOfRemote && slices.Contains([]string{"url", "pushurl", "proxy", "receivepack", "uploadpack"}, name):
			set("remote."+vaultRemote+"."+name, value)
			isNamed = isNamed || name == "url"
		case !strings.HasPrefix(key, "remote."):
			set(key, value)
		}
	}
	if !isNamed {
		set("remote."+vaultRemote+".url", typed)
	}
	set("core.hooksPath", os.DevNull)
	return append(variables, "GIT_CONFIG_COUNT="+strconv.Itoa(count)), err
}

// fetch brings the private remote's records, and reports whether they are others than at the last fetch.
func (v *Vault) fetch(ctx context.Context) (moved bool, err error) {
	for _, address := range v.addresses {
		if err := v.checkUnshared(ctx, address); err != nil {
			return false, err
		}
	}
	_, err = v.own.git.run(ctx, "fetch", "--quiet", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules", "--no-auto-maintenance",
		"--no-write-commit-graph", "--prune", "--", vaultRemote, "+"+syncedRef+"*:"+syncedRef+"*")
	if err != nil {
		return false, err
	}
	before := v.tips.private
	if v.tips.private, err = v.own.tip(ctx, syncedRef); err != nil || v.tips.private == "" {
		return before != "", err
	}
	return before != v.tips.private, v.readLabel(ctx, v.tips.private)
}

// checkUnshared knows a team's remote by what it holds, since an alias or a redirect can give it any address.
func (v *Vault) checkUnshared(ctx context.Context, address string) error {
	out, err := v.own.git.run(ctx, "ls-remote", "--refs", "--", address)
	if err != nil {
		return err
	}
	var commits []string
	for line := range strings.Lines(out) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if ref == recordsRef {
			return fmt.Errorf("it has a team's records, so %w", errTeamsAddress)
		}
		commits = append(commits, commit)
	}
	if len(commits) == 0 {
		return nil
	}
	missing, err := v.repo.missing(ctx, commits)
	isHere := func(commit string) bool { return !slices.Contains(missing, commit) }
	if err == nil && slices.ContainsFunc(commits, isHere) {
		return fmt.Errorf("it has this project's code, so %w", errTeamsAddress)
	}
	return err
}

// push makes the private remote hold just the private store's records, but for those that are held, unless it has moved since
// the fetch. The caller has merged what was fetched, so what only the remote has was erased or has expired.
func (v *Vault) push(ctx context.Context, config Config, held []ID, dryRun bool) (added, removed int, err error) {
	own, err := v.repo.ownLabel(ctx, config)
	if err != nil {
		return 0, 0, err
	}
	c := vaultCommit{ref: "refs/know/proposed", store: v.repo.Private(), label: own.with(v.label)}
	isHeld := setOf(pathsOf(held))
	gone, _, err := v.compare(ctx, c.store, func(b blob) {
		if !isHeld[b.path] {
			c.files = append(c.files, b)
		}
	})
	if err != nil || len(c.files)+len(gone) == 0 {
		return 0, 0, err
	}
	if c.start, err = v.startWithout(ctx, gone); err != nil {
		return 0, 0, err
	}
	if added, err = v.commit(ctx, c); err != nil {
		return 0, 0, err
	}
	removed = len(gone)
	if dryRun || added+removed == 0 {
		return added, removed, nil
	}
	_, err = v.own.git.run(ctx, "push", "--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no",
		"--force-with-lease="+syncedRef+":"+v.tips.private, "--", vaultRemote, c.ref+":"+syncedRef)
	return added, removed, err
}

// startWithout returns the commands that begin a commit with the fetched files but for some.
// If any are gone it has no parent, since the history has them too.
func (v *Vault) startWithout(ctx context.Context, gone []blob) (string, error) {
	switch tip := v.tips.private; {
	case tip == "":
		return "", nil
	case len(gone) == 0:
		return "from " + tip + "\n", nil
	}
	tree, err := v.own.git.run(ctx, "rev-parse", v.tips.private+"^{tree}")
	var commands strings.Builder
	fmt.Fprintf(&commands, "M 040000 %s \"\"\n", tree)
	for _, b := range gone {
		fmt.Fprintf(&commands, "D %s\n", b.path)
	}
	return commands.String(), err
}

// keepForNextSync has close keep the vault, if it has nothing that the private store lacks.
func (v *Vault) keepForNextSync(ctx context.Context) error {
	gone, _, err := v.compare(ctx, v.repo.Private(), nil)
	v.keep = err == nil && len(gone) == 0
	return err
}
