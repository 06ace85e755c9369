package team

import (
	"fmt"
	"path/filepath"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

// A refusal remembers the fetched commit that was found unfit, so that no later command pays to find that out again.
type refusal struct {
	Commit string `json:"commit"`
	Reason string `json:"reason"`
}

func refusalPath(repo *gitstore.Repo) string {
	return filepath.Join(repo.StateDir(), "cache", "refused.json")
}

// refuse remembers why a commit is unfit, and returns that with the way out.
func refuse(repo *gitstore.Repo, remote gitstore.Remote, commit string, why error) error {
	r := refusal{commit, why.Error()}
	_ = safefile.Save(refusalPath(repo), r) // without it, the next command refuses it again
	return r.explain(remote)
}

// refusalOf returns the error with which a fetched commit was refused, if it was.
func refusalOf(repo *gitstore.Repo, remote gitstore.Remote, commit string) error {
	if r, found := safefile.Load[refusal](refusalPath(repo)); found && r.Commit == commit {
		return r.explain(remote)
	}
	return nil
}

// explain can advise deleting the ref, because each clone sends again whatever the remote lacks.
func (r refusal) explain(remote gitstore.Remote) error {
	ref, _ := remote.Refs()
	return fmt.Errorf("%s of %s was refused, since %s\n"+
		"Your records are untouched, and work here goes on. To start it afresh, run `git push %[2]s --delete %[1]s`, and then\n"+
		"`git know push` in each clone. Or choose another remote with `git config know.remote NAME`", ref, remote.Name, r.Reason)
}
