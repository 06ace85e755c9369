package faillog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

// A Run is one call of the hook.
type Run struct {
	Event string        `json:"event"`
	Time  time.Time     `json:"time"` // when it began
	Took  time.Duration `json:"took_ns"`
}

// An Injection is what a hook told an agent, exactly.
type Injection struct {
	Run
	Agent string `json:"agent"`
	Text  string `json:"text"`
}

func runsDir(repo *gitstore.Repo) string { return filepath.Join(repo.StateDir(), "runs") }

func lastPath(repo *gitstore.Repo) string { return filepath.Join(repo.StateDir(), "last-injected") }

// Note records a hook's run, and its text if it had one.
func Note(repo *gitstore.Repo, told Injection) error {
	line := fmt.Sprintf("%20d %20d", told.Time.UnixNano(), told.Took) // of a fixed width, so that parallel hooks cannot mix theirs
	err := safefile.Overwrite(filepath.Join(runsDir(repo), told.Event), []byte(line))
	if told.Text != "" {
		err = errors.Join(err, safefile.Write(lastPath(repo), fmt.Appendf(nil, "%s %s %s\n%s", line, told.Event, told.Agent, told.Text), safefile.Private))
	}
	return err
}

// scan reads the start of a line that Note wrote, and any words after it.
func (r *Run) scan(line string, words ...any) bool {
	var began int64
	_, err := fmt.Sscan(line, append([]any{&began, &r.Took}, words...)...)
	r.Time = time.Unix(0, began)
	return err == nil
}

// Runs returns the last run of each event that has had one, the latest first.
func Runs(repo *gitstore.Repo) (runs []Run) {
	entries, _ := os.ReadDir(runsDir(repo)) // absent until the first hook
	for _, entry := range entries {
		run := Run{Event: entry.Name()}
		if line, err := os.ReadFile(filepath.Join(runsDir(repo), run.Event)); err == nil && run.Event[0] != '.' && run.scan(string(line)) {
			runs = append(runs, run)
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return b.Time.Compare(a.Time) })
	return runs
}

// LastInjection returns what a hook last told any agent in the repository.
func LastInjection(repo *gitstore.Repo) (last Injection, found bool) {
	data, _ := os.ReadFile(lastPath(repo)) // likewise
	line, text, _ := strings.Cut(string(data), "\n")
	last.Text = text
	found = last.scan(line, &last.Event, &last.Agent)
	return last, found
}

// ForgetInjected deletes the copy of what was last injected, whose clipped quotes no filter could know again.
func ForgetInjected(repo *gitstore.Repo) error { return safefile.Remove(lastPath(repo)) }
