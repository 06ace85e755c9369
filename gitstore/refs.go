package gitstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	configfile "github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/git-know/git-know/internal/safefile"
)

// refReader reads the refs of one repository.
type refReader struct {
	dir string
	git runner
}

// inProcess reports whether go-git can read these refs. It misreads reftable and SHA-256.
func (r refReader) inProcess() bool {
	data, err := os.ReadFile(filepath.Join(r.dir, "config"))
	if err != nil {
		return false
	}
	// Few files have either key, and parsing one with hundreds of branches would cost a hook milliseconds.
	lower := bytes.ToLower(data)
	if !bytes.Contains(lower, []byte("refstorage")) && !bytes.Contains(lower, []byte("objectformat")) {
		return true
	}
	var file configfile.Config
	if err := configfile.NewDecoder(bytes.NewReader(data)).Decode(&file); err != nil {
		return false
	}
	extensions := file.Section("extensions")
	refStorage := cmp.Or(extensions.Option("refStorage"), "files")
	objectFormat := cmp.Or(extensions.Option("objectFormat"), "sha1")
	return refStorage == "files" && objectFormat == "sha1"
}

// read returns a loose ref, or else a packed one. It searches packed-refs, which go-git's storage would parse line by line.
func (r refReader) read(name string) (*plumbing.Reference, error) {
	if loose, err := os.ReadFile(filepath.Join(r.dir, name)); err == nil {
		return plumbing.NewReferenceFromStrings(name, strings.TrimSpace(string(loose))), nil
	}
	packed, err := safefile.Read(filepath.Join(r.dir, "packed-refs"))
	if end := bytes.Index(packed, []byte(" "+name+"\n")); end >= 0 {
		return plumbing.NewReferenceFromStrings(name, string(packed[bytes.LastIndexByte(packed[:end], '\n')+1:end])), nil
	}
	return nil, cmp.Or(err, plumbing.ErrReferenceNotFound)
}

// tip returns the commit that a ref names, or "" if there is no such ref.
func (r refReader) tip(ctx context.Context, name string) (string, error) {
	if r.inProcess() {
		ref, err := r.read(name)
		if errors.Is(err, plumbing.ErrReferenceNotFound) && !exists(filepath.Join(r.dir, name)) {
			return "", nil
		}
		if err == nil && !ref.Hash().IsZero() {
			return ref.Hash().String(), nil
		}
	}
	tip, err := r.git.lookUp(ctx, "rev-parse", "--quiet", "--verify", name)
	if info, statErr := os.Stat(filepath.Join(r.dir, name)); err == nil && tip == "" && statErr == nil && info.Mode().IsRegular() {
		// Taking a damaged ref for a missing one would start the history afresh.
		return "", fmt.Errorf("%s in %s is damaged; `git fsck` says more", name, r.dir)
	}
	return tip, err
}

// target returns the ref that a symbolic ref names, or "" if it is not one.
func (r refReader) target(ctx context.Context, name string, inProcess bool) (string, error) {
	if inProcess {
		ref, err := r.read(name)
		if err == nil {
			return ref.Target().String(), nil
		}
		if errors.Is(err, plumbing.ErrReferenceNotFound) {
			return "", nil
		}
	}
	return r.git.lookUp(ctx, "symbolic-ref", "--quiet", name)
}

func (r *Repo) refs() refReader { return refReader{r.commonDir, r.git} }

// A Position is where a work tree stands.
type Position struct {
	Branch string `json:"branch,omitempty"` // "" when HEAD is detached; in a rebase, the branch being rebased
	Head   string `json:"head,omitempty"`   // "" before the first commit
}

// Position reads HEAD.
func (r *Repo) Position(ctx context.Context) (Position, error) {
	own := refReader{r.gitDir, r.git}
	branch, err := own.target(ctx, "HEAD", r.refs().inProcess())
	if err != nil {
		return Position{}, err
	}
	if branch != "" {
		head, err := r.refs().tip(ctx, branch)
		return Position{strings.TrimPrefix(branch, "refs/heads/"), head}, err
	}
	var at Position
	for _, dir := range []string{"rebase-merge", "rebase-apply"} {
		name, _ := os.ReadFile(filepath.Join(r.gitDir, dir, "head-name")) // absent unless a rebase is under way
		if branch, ok := strings.CutPrefix(strings.TrimSpace(string(name)), "refs/heads/"); ok {
			at.Branch = branch
		}
	}
	at.Head, err = r.git.run(ctx, "rev-parse", "--verify", "HEAD")
	return at, err
}
