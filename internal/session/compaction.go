package session

import (
	"errors"
	"os"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/redact"
	"github.com/git-know/git-know/internal/safefile"
)

// A compaction that was announced may never come, so its trace must expire.
const longestCompaction = 10 * time.Minute

func isRecent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) < longestCompaction
}

// BeginCompaction notes that the agent is waiting for a summary.
func (j *Journal) BeginCompaction() error {
	return errors.Join(safefile.Remove(j.file(summaryExt)), os.WriteFile(j.file(compactingExt), nil, safefile.Private))
}

// KeepSummary hands a summary to the agent that is waiting for it. The client
// does not say who that is, so with two waiting, neither gets it. One that is
// certainly a summary goes to the main agent if none is waiting.
func KeepSummary(repo *gitstore.Repo, session, summary string, certain bool) error {
	var waiting []Agent
	for _, name := range RecentNames(repo) {
		if agent := ParseAgent(name); agent.Session == session && isRecent(agent.file(repo, compactingExt)) {
			waiting = append(waiting, agent)
		}
	}
	if len(waiting) == 0 && certain {
		waiting = []Agent{{Session: session}}
	}
	if len(waiting) != 1 {
		return nil
	}
	return safefile.Write(waiting[0].file(repo, summaryExt), []byte(waiting[0].filter(repo).Text(redact.Text(summary))), safefile.Private)
}

// EndCompaction returns the summary that the agent has just been given, or "" if that is not known.
func (j *Journal) EndCompaction() (string, error) {
	var summary []byte
	var err error
	if isRecent(j.file(summaryExt)) {
		summary, err = os.ReadFile(j.file(summaryExt))
	}
	return string(summary), errors.Join(err, safefile.Remove(j.file(summaryExt)), safefile.Remove(j.file(compactingExt)))
}
