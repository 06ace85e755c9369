package gitstore

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A label says whose records a vault's commit has, and of which project. It is the commit's committer and message.
type label struct {
	owner string   // an e-mail address
	marks []string // the project's first commits, and a hash of its remote's address; a clone has at least one
}

const markKey = "Project: "

func (l label) message() string {
	var text strings.Builder
	text.WriteString("The records of git know\n\n")
	for _, mark := range l.marks {
		text.WriteString(markKey + mark + "\n")
	}
	return text.String()
}

// ownLabel describes this clone.
func (r *Repo) ownLabel(ctx context.Context, config Config) (label, error) {
	roots, err := r.git.offline().run(ctx, "rev-list", "--max-parents=0", "--ignore-missing", "HEAD", "--branches", "--")
	if err != nil {
		return label{}, err
	}
	l := label{owner: config.settings.Author.Email, marks: strings.Fields(roots)}
	addresses, err := r.git.addresses(ctx)
	for _, address := range addresses[config.Remote()] {
		l.marks = append(l.marks, fmt.Sprintf("%x", sha256.Sum256([]byte(placeOf(address, r.root)))))
	}
	l.marks = sortedOnce(l.marks)
	return l, err
}

// with adds another's marks, so that a shallow clone passes on those that it cannot see.
func (l label) with(other label) label {
	l.marks = sortedOnce(slices.Concat(l.marks, other.marks))
	return l
}

func sortedOnce(marks []string) []string { return slices.Compact(slices.Sorted(slices.Values(marks))) }

func (v *Vault) readLabel(ctx context.Context, commit string) error {
	if err := v.own.checkCommit(ctx, commit); err != nil {
		return err
	}
	out, err := v.own.git.run(ctx, "rev-list", "-1", "--no-commit-header", "--format=%ce%n%B", commit)
	owner, message, _ := strings.Cut(out, "\n")
	v.label = label{owner: owner}
	for line := range strings.Lines(message) {
		if mark, ok := strings.CutPrefix(strings.TrimSpace(line), markKey); ok && IsObjectName(mark) {
			v.label.marks = append(v.label.marks, mark)
		}
	}
	return err
}

// Owner returns the e-mail address of whoever wrote the backup, or last pushed to the private remote. Nothing proves it.
func (v *Vault) Owner() string { return v.label.owner }

// ErrOtherProject means that a backup, or the private remote, has the records of a repository with another history and another remote.
var ErrOtherProject = errors.New("it has the records of another project")

// checkProject refuses what the vault has read, if that is not of this project.
func (v *Vault) checkProject(ctx context.Context, config Config) error {
	here, err := v.repo.ownLabel(ctx, config)
	if err != nil || len(here.marks) == 0 || len(v.label.marks) == 0 { // a repository with no commit could be any project's
		return err
	}
	if !slices.ContainsFunc(here.marks, func(mark string) bool { return slices.Contains(v.label.marks, mark) }) {
		return ErrOtherProject
	}
	return nil
}
