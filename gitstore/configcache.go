package gitstore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/safefile"
)

// settings is what git said of its configuration, and what that depended on.
type settings struct {
	Values   map[string]string `json:"values"`
	Remotes  []string          `json:"remotes"`
	Tracking map[string]string `json:"tracking"`  // for each remote that has our refspecs, the name that they fetch under
	AllHeads map[string]bool   `json:"all_heads"` // the remotes whose every branch is fetched
	Author   Author            `json:"author"`    // zero if git has no identity

	Files  []string `json:"files"`
	Digest string   `json:"digest"`
}

// gitsOwnKeys are the settings of git itself that a Config has.
var gitsOwnKeys = []string{"color.know", "color.ui", "core.untrackedcache", "init.defaultbranch"}

// Config reads the configuration as git sees it, includes and all. It starts no
// process while the files and variables behind the last answer are unchanged.
func (r *Repo) Config(ctx context.Context) (Config, error) {
	cache := filepath.Join(r.TreeStateDir(), "cache", "config-3.json")
	if known, ok := safefile.Load[settings](cache); ok && known.Digest == r.configDigest(known.Files) {
		return Config{known}, nil
	}
	started := time.Now()
	author := background.Start(func() (Author, error) { return r.askAuthor(ctx) })
	s, err := r.askSettings(ctx)
	var authorErr error
	if s.Author, authorErr = author(); err != nil || authorErr != nil && !errors.Is(authorErr, ErrNoIdentity) {
		return Config{s}, cmp.Or(err, authorErr)
	}
	s.Digest = r.configDigest(s.Files)
	// A file that changed while git ran would leave an old answer under a new digest.
	changing := slices.ContainsFunc(s.Files, func(file string) bool { return !safefile.Stat(file).Settled(started) })
	if r.Enabled() && !changing {
		_ = safefile.Save(cache, s) // without it, git is asked again
	}
	return Config{s}, nil
}

func (r *Repo) askSettings(ctx context.Context) (settings, error) {
	home := os.Getenv("HOME")
	s := settings{Values: map[string]string{}, Tracking: map[string]string{}, AllHeads: map[string]bool{}, Files: []string{
		// These may not exist yet, or be empty, and then git does not name them.
		filepath.Join(r.commonDir, "config"), filepath.Join(r.gitDir, "config.worktree"),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
	}}
	if os.Getenv("GIT_CONFIG_NOSYSTEM") == "" {
		s.Files = append(s.Files, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	dependsOn := func(dir, file string) string {
		if rest, ok := strings.CutPrefix(file, "~/"); ok {
			file = filepath.Join(home, rest)
		} else if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		if !slices.Contains(s.Files, file) {
			s.Files = append(s.Files, file)
		}
		return file
	}
	out, err := r.git.run(ctx, "config", "-z", "--list", "--show-origin")
	for entries := fields(out); len(entries) >= 2; entries = entries[2:] {
		key, value, hasValue := strings.Cut(entries[1], "\n")
		from := r.root
		if file, ok := strings.CutPrefix(entries[0], "file:"); ok {
			from = filepath.Dir(dependsOn(r.root, file))
		}
		section, rest, _ := strings.Cut(key, ".")
		name := rest[:max(0, strings.LastIndexByte(rest, '.'))]
		switch {
		case (section == "include" || section == "includeif") && strings.HasSuffix(key, ".path"):
			if dependsOn(from, value); strings.HasPrefix(name, "onbranch:") {
				dependsOn(r.gitDir, "HEAD")
			}
		case section == "remote" && rest == name+".url" && !slices.Contains(s.Remotes, name):
			s.Remotes = append(s.Remotes, name)
		case section == "remote" && rest == name+".fetch":
			if tracked, ok := strings.CutPrefix(value, "+refs/know/*:"+trackingRefs); ok {
				s.Tracking[name] = strings.TrimSuffix(tracked, "/know/*")
			}
			s.AllHeads[name] = s.AllHeads[name] || strings.HasSuffix(value, "refs/heads/*:refs/remotes/"+name+"/*")
		case section == "know" && !hasValue:
			s.Values[key] = "true"
		case section == "know" || slices.Contains(gitsOwnKeys, key):
			s.Values[key] = value
		}
	}
	return s, err
}

func (r *Repo) configDigest(files []string) string {
	digest := sha256.New()
	for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
		for _, prefix := range []string{"GIT_CONFIG", "GIT_AUTHOR_NAME=", "GIT_AUTHOR_EMAIL=", "EMAIL=", "HOME=", "XDG_CONFIG_HOME="} {
			if strings.HasPrefix(entry, prefix) {
				fmt.Fprintln(digest, entry)
			}
		}
	}
	fmt.Fprintln(digest, r.gitDir) // which includeIf may test
	for _, file := range files {
		content, _ := os.ReadFile(file) // git takes a missing file for an empty one too
		fmt.Fprintf(digest, "%d %s", len(content), content)
	}
	return hex.EncodeToString(digest.Sum(nil))
}
