// Package faillog records when the hooks ran and what they said, and why one or the worker failed, since neither has
// anyone to tell.
package faillog

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
	"github.com/git-know/git-know/internal/safefile"
)

const maxBytes = 512 << 10

// Write appends a line to the repository's log, if err is not nil. When the log
// is full it becomes log.old, in place of the one before.
func Write(repo *gitstore.Repo, source string, err error) {
	if err == nil {
		return
	}
	path := filepath.Join(repo.StateDir(), "log")
	text := plain.Clip(plain.Line(erased.Load(repo.StateDir()).Text(redact.Text(source+": "+err.Error()))), 4000)
	// If the log cannot be written, there is nowhere left to say so.
	_ = safefile.AppendLog(path, fmt.Appendf(nil, "%s %s\n", time.Now().UTC().Format(time.RFC3339), text), maxBytes)
}
