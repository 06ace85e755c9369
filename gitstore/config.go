package gitstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// Config is the part of git's configuration that concerns git know.
type Config struct{ settings settings }

// Get returns a setting, or "" if it is not set.
func (c Config) Get(key string) string { return c.settings.Values[strings.ToLower(key)] }

// Bool reports whether a setting is one of git's words for true.
func (c Config) Bool(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(c.Get(key)))
}

// Int returns a positive number, or fallback if the setting is not set or is
// something else, which is also an error.
func (c Config) Int(key string, fallback int) (int, error) {
	value := c.Get(key)
	if value == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(value)
	if err != nil || n <= 0 {
		return fallback, fmt.Errorf("%s is %q, but must be a positive number; set it with `git config %[1]s %[3]d`", key, value, fallback)
	}
	return n, nil
}

// Remote names the team's remote: know.remote, or else origin, the only one, or
// the one that was the team's under another name. It is "" if there is none.
func (c Config) Remote() string {
	wanted, remotes := c.Get("know.remote"), c.settings.Remotes
	if name := cmp.Or(wanted, "origin"); slices.Contains(remotes, name) {
		return name
	}
	for _, name := range remotes {
		if was := c.settings.Tracking[name]; wanted == "" && (was != "" || len(remotes) == 1) || wanted != "" && was == wanted {
			return name
		}
	}
	return ""
}

// An Author is a git identity.
type Author struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

// ErrNoIdentity means that git has no name and e-mail address to put on a record.
var ErrNoIdentity = errors.New("git has no identity to put on records; set one with " +
	"`git config user.name NAME` and `git config user.email ADDRESS`")

// Author returns the identity that git would put on a commit here. An address
// guessed from the host's name does not count: records reach teammates.
func (c Config) Author() (Author, error) {
	if c.settings.Author == (Author{}) {
		return Author{}, ErrNoIdentity
	}
	return c.settings.Author, nil
}

func (r *Repo) askAuthor(ctx context.Context) (Author, error) {
	args := []string{"-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"}
	if os.Getenv("EMAIL") != "" {
		args = args[2:]
	}
	ident, err := r.git.run(ctx, args...)
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		return Author{}, ErrNoIdentity
	}
	name, rest, _ := strings.Cut(ident, " <")
	email, _, _ := strings.Cut(rest, ">")
	return Author{name, email}, err
}

// Editor returns the shell command of git's editor.
func (r *Repo) Editor(ctx context.Context) (string, error) {
	editor, err := r.git.lookUp(ctx, "var", "GIT_EDITOR")
	if editor == "" && ctx.Err() == nil {
		return "", errors.New("git has no editor; set one with `git config core.editor PROGRAM`")
	}
	return editor, err
}
