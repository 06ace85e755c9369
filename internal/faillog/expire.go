package faillog

import (
	"bytes"
	"errors"
	"path/filepath"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

// Expire drops the lines from before a time.
func Expire(repo *gitstore.Repo, before time.Time) (err error) {
	oldest := []byte(before.UTC().Format(time.RFC3339))
	for _, name := range []string{"log.old", "log"} {
		path := filepath.Join(repo.StateDir(), name)
		lines, readErr := safefile.Read(path)
		kept := lines
		for len(kept) > 0 && bytes.Compare(kept, oldest) < 0 { // each line starts with its time
			_, kept, _ = bytes.Cut(kept, []byte("\n"))
		}
		if err = errors.Join(err, readErr); len(kept) == 0 {
			err = errors.Join(err, safefile.Remove(path))
		} else if len(kept) < len(lines) {
			err = errors.Join(err, safefile.Write(path, kept, safefile.Private))
		}
	}
	return err
}
