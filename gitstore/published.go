package gitstore

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// refNames are the two refs that a push moves.
type refNames struct{ records, notes string }

// branchPrefix reads know.branchPrefix. It is a prefix and not a name so that it cannot name a branch of code.
func (c Config) branchPrefix() (string, error) {
	typed := strings.TrimSpace(c.Get("know.branchPrefix"))
	prefix := strings.Trim(strings.TrimPrefix(typed, "refs/heads/"), "/")
	if typed != "" && plumbing.NewBranchReferenceName(prefix+"/main").Validate() != nil {
		return "", fmt.Errorf("know.branchPrefix is %q, which cannot start a branch's name; set it with `git config know.branchPrefix know`", typed)
	}
	return prefix, nil
}

// published names the refs as the remote has them.
func (remote Remote) published() refNames {
	if remote.prefix == "" {
		return refNames{recordsRef, notesRef}
	}
	return remote.branchesBelow("refs/heads/")
}

// fetchedRefs names this clone's copies of them. Branches are where `git clone` and `git fetch` put any other.
func (remote Remote) fetchedRefs() refNames {
	if remote.prefix == "" {
		below := trackingRefs + remote.tracking
		return refNames{below + "/know/main", below + "/notes/know"}
	}
	return remote.branchesBelow("refs/remotes/" + remote.Name + "/")
}

func (remote Remote) branchesBelow(dir string) refNames {
	return refNames{dir + remote.prefix + "/main", dir + remote.prefix + "/notes"}
}

// Refs returns the full names that the refs of records and of notes have on the remote, which know.branchPrefix changes.
func (remote Remote) Refs() (records, notes string) {
	return remote.published().records, remote.published().notes
}

// fetchSpecs bring the published refs, and no code.
func (remote Remote) fetchSpecs() []string {
	if remote.prefix == "" {
		return remote.refspecs()
	}
	return []string{fmt.Sprintf("+refs/heads/%s/*:refs/remotes/%s/%[1]s/*", remote.prefix, remote.Name)}
}

// notePushed moves the copies of branches that were just pushed. Git does that only for the branches that a clone fetches.
func (remote Remote) notePushed(ctx context.Context, to Tips) error {
	if remote.prefix == "" || remote.allHeads {
		return nil
	}
	var script string
	for ref, commit := range map[string]string{remote.fetchedRefs().records: to.Records, remote.fetchedRefs().notes: to.Notes} {
		if commit != "" {
			script += "update " + ref + " " + commit + "\n"
		}
	}
	_, err := remote.repo.git.feed(ctx, script, "update-ref", "--stdin")
	return err
}
