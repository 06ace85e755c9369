package faillog

import (
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

// A Failure is a line of the log.
type Failure struct {
	Time         time.Time // to the second
	Source, Text string
}

// Read returns the failures since a time, oldest first.
func Read(repo *gitstore.Repo, since time.Time) (failures []Failure, err error) {
	for _, name := range []string{"log.old", "log"} {
		data, readErr := safefile.Read(filepath.Join(repo.StateDir(), name))
		err = errors.Join(err, readErr)
		for line := range strings.Lines(string(data)) {
			if failure, ok := parse(line); ok && failure.Time.After(since) {
				failures = append(failures, failure)
			}
		}
	}
	return failures, err
}

func parse(line string) (Failure, bool) {
	stamp, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	source, text, ok := strings.Cut(rest, ": ")
	when, err := time.Parse(time.RFC3339, stamp)
	return Failure{when, source, text}, ok && err == nil
}
