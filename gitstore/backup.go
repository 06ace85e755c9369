package gitstore

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/safefile"
)

// A backup is a git bundle with one commit of each store, under these refs.
const (
	backupSharedRef  = "refs/know/shared"
	backupPrivateRef = "refs/know/private"

	bundleSignature = "# v2 git bundle"
)

// IsBundle reports whether what a reader has next is a git bundle, as a backup is. It takes nothing from it.
func IsBundle(file *bufio.Reader) bool {
	start, _ := file.Peek(len(bundleSignature)) // a shorter file is none
	return bytes.HasPrefix(start, []byte("# v")) && bytes.HasSuffix(start, []byte(" git bundle"))
}

// WriteBackup writes both stores as one file, and returns how many records each has. It replaces
// nothing but an empty file or an earlier backup, which stays whole until the new one is.
func (r *Repo) WriteBackup(ctx context.Context, config Config, path string) (shared, private int, err error) {
	if err := checkBackupPath(path); err != nil {
		return 0, 0, err
	}
	err = r.withVault(ctx, func(v *Vault) error {
		err := safefile.Stream(path, func(file *os.File) (err error) {
			shared, private, err = v.writeBundle(ctx, config, file)
			return err
		})
		if err != nil {
			return fmt.Errorf("%s was not written: %w", path, err)
		}
		return nil
	})
	return shared, private, err
}

// checkBackupPath keeps a slip from costing the user a file.
func checkBackupPath(path string) error {
	info, err := os.Stat(path)
	switch {
	case path == "-" || path == "":
		return errors.New("backup needs the name of a file")
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("there is no directory %s", filepath.Dir(path))
		}
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file; name one, such as know.bundle", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	if _, err := readBundleHeader(bufio.NewReader(file)); err != nil && info.Size() > 0 {
		return fmt.Errorf("%s exists and is not a backup; choose another name, or delete it", path)
	}
	return nil
}

func (v *Vault) writeBundle(ctx context.Context, config Config, file io.Writer) (shared, private int, err error) {
	l, err := v.repo.ownLabel(ctx, config)
	if err != nil {
		return 0, 0, err
	}
	copyStore := func(s *Store, ref string) (int, error) {
		c := vaultCommit{ref: ref, store: s, label: l}
		if _, _, err := v.compare(ctx, s, func(b blob) { c.files = append(c.files, b) }); err != nil {
			return 0, err
		}
		return v.commit(ctx, c)
	}
	// A merge marks records as fetched before it stores them, so in this order none can lack its mark.
	if shared, err = copyStore(v.repo.Shared(), backupSharedRef); err != nil {
		return 0, 0, fmt.Errorf("reading the shared store: %w", err)
	}
	if private, err = copyStore(v.repo.Private(), backupPrivateRef); err != nil {
		return 0, 0, fmt.Errorf("reading the private store: %w", err)
	}
	return shared, private, v.own.git.pipe(ctx, nil, file, "-c", "pack.window=0", // fast-import has made the deltas
		"bundle", "create", "--quiet", "--version=2", "-", backupSharedRef, backupPrivateRef)
}

// ReadBackup calls use with a vault that has a backup's records. It fails before that unless the file is a whole backup,
// and with [ErrOtherProject] if it is another project's and anyProject is false. It changes no store.
func (r *Repo) ReadBackup(ctx context.Context, config Config, file io.Reader, anyProject bool, use func(*Vault) error) error {
	return r.withVault(ctx, func(v *Vault) error {
		if err := v.readBundle(ctx, bufio.NewReader(file)); err != nil {
			return fmt.Errorf("%w; nothing was imported", err)
		}
		if !anyProject {
			if err := v.checkProject(ctx, config); err != nil {
				return err
			}
		}
		return use(v)
	})
}

func (v *Vault) readBundle(ctx context.Context, file *bufio.Reader) (err error) {
	if v.tips, err = readBundleHeader(file); err != nil {
		return err
	}
	if err := v.own.git.pipe(ctx, file, nil, "index-pack", "--stdin", "--threads=1"); err != nil {
		return fmt.Errorf("it is cut short or damaged (%w)", err)
	}
	return errors.Join(v.own.checkCommit(ctx, v.tips.shared), v.readLabel(ctx, v.tips.private))
}

var errNoBackup = errors.New("it is a git bundle, but not one that `git know backup` wrote")

// readBundleHeader reads up to the pack, and returns the commit of each store.
func readBundleHeader(file *bufio.Reader) (tips vaultTips, err error) {
	var lines [4]string // the signature, two refs and an empty one
	for i := range lines {
		line, err := file.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return tips, errors.New("it is cut short")
		} else if err != nil {
			return tips, errNoBackup
		}
		lines[i] = strings.TrimSuffix(string(line), "\n")
	}
	if strings.HasSuffix(lines[0], "\r") {
		return tips, errors.New("it is damaged: something has changed its line endings, as if it were text")
	}
	commits := map[string]string{} // by ref
	for _, line := range lines[1:3] {
		commit, ref, _ := strings.Cut(line, " ")
		commits[ref] = commit
	}
	tips = vaultTips{shared: commits[backupSharedRef], private: commits[backupPrivateRef]}
	hasBothStores := IsObjectName(tips.shared) && IsObjectName(tips.private)
	if lines[0] != bundleSignature || !hasBothStores || lines[3] != "" {
		return vaultTips{}, errNoBackup
	}
	return tips, nil
}
