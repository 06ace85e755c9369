package ways

import (
	"os"
	"time"

	"github.com/git-know/git-know/gitstore"
)

// LastLogged returns when the log last grew, or the zero time if there is none.
func LastLogged(repo *gitstore.Repo) time.Time {
	info, err := os.Stat(logPath(repo))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
