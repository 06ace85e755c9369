package memory

import (
	"context"
	"slices"

	"github.com/git-know/git-know/gitstore"
)

// goesAtOnce reports whether a record is published whatever becomes of the branch that it was made on.
func goesAtOnce(r gitstore.Record) bool {
	everywhere := []gitstore.Kind{gitstore.Project, gitstore.Goal, gitstore.Stack, gitstore.Rule, gitstore.Article, gitstore.Link}
	isImportedFinding := r.Imported && slices.Contains(FindingKinds(), r.Kind)
	return slices.Contains(everywhere, r.Kind) || r.Text == "" || r.Global || isImportedFinding
}

// publicBranch returns a branch's name if the team knows it, and otherwise "".
func (d *Draft) publicBranch(branch string) (string, error) {
	isPublic, known := d.isPublic[branch]
	if !known && branch != "" {
		config, err := d.memory.Config()
		if err != nil {
			return "", err
		}
		if isPublic, err = d.memory.Repo.IsPublicBranch(context.Background(), config, branch); err != nil {
			return "", err
		}
		d.isPublic[branch] = isPublic
	}
	if !isPublic {
		return "", nil
	}
	return branch, nil
}
