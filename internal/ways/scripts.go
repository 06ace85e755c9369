package ways

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/child"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
	"github.com/git-know/git-know/internal/safefile"
)

const (
	macroFile     = "macro.sh"
	postcheckFile = "postcheck.sh"

	// ScriptTimeout is how long the scripts of one event may run. They run side by side.
	ScriptTimeout = 3 * time.Second
	// MaxMacro is the most characters of a macro's output that are delivered.
	MaxMacro       = 4000
	maxOutputBytes = 64 << 10
)

// An Environment is what a script is told of the agent.
type Environment struct {
	Session      string
	Scope        string
	Used, Window int // in tokens
}

func (c *Catalog) variables(env Environment) []string {
	left := max(0, env.Window-env.Used)
	return append(os.Environ(),
		"CLAUDE_SESSION_ID="+env.Session, "CLAUDE_PROJECT_DIR="+c.Project, "WAYS_SCOPE="+env.Scope,
		"WAYS_SESSIONS_ROOT="+filepath.Join(c.Repo.StateDir(), "ways-scripts"),
		"WAYS_CONTEXT_USED="+strconv.Itoa(env.Used), "WAYS_CONTEXT_REMAINING="+strconv.Itoa(left),
		"WAYS_CONTEXT_PCT_REMAINING="+strconv.Itoa(100*left/max(1, env.Window)))
}

// A Script is a project's macro or postcheck.
type Script struct {
	Way     string `json:"way"`
	Path    string `json:"path"` // relative to the project
	Digest  string `json:"sha256"`
	Trusted bool   `json:"trusted"`
}

func (w *Way) script(name string) string { return filepath.Join(filepath.Dir(w.Path), name) }

// The trust file is in the git directory, where a clone or a pull cannot put one.
func (c *Catalog) trustPath() string { return filepath.Join(c.Repo.StateDir(), "ways-trust.json") }

// trust holds the digests that the user has accepted for each script.
type trust map[string][]string

// trustedWhole reports whether agent-ways' own trust file names the project.
func (c *Catalog) trustedWhole() (bool, error) {
	file := filepath.Join(c.home, ".claude", "trusted-project-macros")
	text, err := readText(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // it is absent unless agent-ways was used
		return false, fmt.Errorf("reading %s: %w", file, err)
	}
	return slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return c.isProject(strings.TrimSpace(line)) }), nil
}

func (c *Catalog) describe(w *Way, name string) (Script, error) {
	data, err := plain.ReadFile(os.DirFS(filepath.Dir(w.Path)), name, maxFileBytes)
	if err != nil {
		return Script{}, fmt.Errorf("%s: %w", c.Short(w.script(name)), err)
	}
	sum := sha256.Sum256(data)
	s := Script{Way: w.ID, Path: filepath.ToSlash(c.Short(w.script(name))), Digest: hex.EncodeToString(sum[:])}
	var accepted trust
	if c.Repo != nil {
		accepted, _ = safefile.Load[trust](c.trustPath())
	}
	s.Trusted = slices.Contains(accepted[s.Path], s.Digest)
	if !s.Trusted {
		s.Trusted, err = c.trustedWhole()
	}
	return s, err
}

// Scripts lists the project's scripts, which run only if they are trusted: those of the ways named, or of all.
func (c *Catalog) Scripts(ids ...string) (scripts []Script, err error) {
	var named []*Way
	for _, id := range ids {
		w, err := c.Find(id)
		if err != nil {
			return nil, err
		}
		named = append(named, w)
	}
	if named == nil {
		named = c.Ways("")
	}
	for _, w := range named {
		for j, has := range []bool{w.Macro != "", w.Postcheck} {
			if !has || w.Root != Project {
				continue
			}
			if s, readErr := c.describe(w, []string{macroFile, postcheckFile}[j]); readErr != nil {
				err = errors.Join(err, readErr)
			} else {
				scripts = append(scripts, s)
			}
		}
	}
	return scripts, err
}

// Trust lets scripts run for as long as they stay as they are, or stops them.
func (c *Catalog) Trust(scripts []Script, trusted bool) error {
	if len(scripts) == 0 {
		return nil
	}
	accepted := trust{}
	stored, _ := safefile.Load[trust](c.trustPath())
	maps.Copy(accepted, stored)
	for _, s := range scripts {
		if !trusted {
			delete(accepted, s.Path)
		} else if !slices.Contains(accepted[s.Path], s.Digest) { // other branches may have other versions
			accepted[s.Path] = append(accepted[s.Path], s.Digest)
		}
	}
	return safefile.Save(c.trustPath(), accepted)
}

var errUntrusted = errors.New("not trusted")

// A cappedBuffer keeps the start of a script's output.
type cappedBuffer struct{ kept []byte }

func (b *cappedBuffer) Write(data []byte) (int, error) {
	b.kept = append(b.kept, data[:min(len(data), maxOutputBytes-len(b.kept))]...)
	return len(data), nil
}

func (c *Catalog) run(ctx context.Context, w *Way, name string, env Environment, input []byte) (string, error) {
	if w.Root == Project {
		if s, err := c.describe(w, name); err != nil {
			return "", err
		} else if !s.Trusted {
			return "", errUntrusted
		}
	}
	bash, err := child.ShellPath("bash")
	if err != nil {
		return "", fmt.Errorf("%s: %w", c.Short(w.script(name)), err)
	}
	ctx, cancel := context.WithTimeout(ctx, ScriptTimeout)
	defer cancel()
	cmd, out := child.Command(ctx, bash, w.script(name)), &cappedBuffer{}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.WaitDelay = c.Project, c.variables(env), out, 50*time.Millisecond
	if input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	child.KillAsGroup(cmd)
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s was stopped after %s", c.Short(w.script(name)), ScriptTimeout)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // which only means that it left something running
		return "", fmt.Errorf("%s: %w", c.Short(w.script(name)), err)
	}
	return string(out.kept), nil
}

// RunMacro returns the text to put beside a way's body.
func (c *Catalog) RunMacro(ctx context.Context, w *Way, env Environment) (string, error) {
	out, err := c.run(ctx, w, macroFile, env, nil)
	if errors.Is(err, errUntrusted) {
		return "(This way's macro was not run. The user can read it, and allow it with `git know ways trust`.)", nil
	}
	return plain.Clip(strings.TrimSpace(redact.Text(plain.Text(strings.ToValidUTF8(out, "\uFFFD")))), MaxMacro), err
}

func (c *Catalog) runPostchecks(ctx context.Context, candidates []Match, env Environment, event []byte) (asked []Match) {
	var waits []func() error
	for _, m := range candidates {
		waits = append(waits, background.Do(func() error {
			_, err := c.run(ctx, m.Way, postcheckFile, env, event)
			return err
		}))
	}
	for i, wait := range waits {
		if wait() == nil { // any failure is its way of saying no
			asked = append(asked, candidates[i])
		}
	}
	return asked
}
