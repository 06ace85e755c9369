package trace

import (
	"fmt"
	"testing"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
)

// A commitSpec adds lines to one file: some of the ten that the linked commit added, and some others.
type commitSpec struct {
	file, author, subject, body string
	kept, others                int
}

func (s commitSpec) revision() *revision {
	r := &revision{change: change{added: map[uint32]bool{}, removed: map[uint32]bool{}, routine: map[uint32]bool{}}}
	r.Author = gitstore.Author{Name: s.author, Email: s.author + "@example.com"}
	r.Subject = s.subject
	r.Body = s.body
	r.addFile(gitstore.FileChange{Path: s.file, Content: fmt.Sprint(s.kept, "+", s.others)})
	for n := range s.kept {
		r.addLine(s.file, true, fmt.Append(nil, "total += price", n))
	}
	for n := range s.others {
		r.addLine(s.file, true, fmt.Append(nil, "count += items", n))
	}
	return r
}

func TestJudge(t *testing.T) {
	const hash = "0123456789012345678901234567890123456789"
	original := commitSpec{"sum.go", "dev", "Add totals", "", 10, 0}.revision()
	commit := index.Link{How: index.Carries, Commit: hash, Patch: original.patch(original.Revision)}
	branch := commit
	branch.How = index.BranchTip
	branch.Source = &index.Source{Branch: "sum-prices", Tip: hash, Pull: "12"}
	for _, c := range []struct {
		name string
		link index.Link
		copy commitSpec
		want index.How
	}{
		{"the same contents", commit, commitSpec{"sum.go", "other", "Other words", "", 10, 0}, index.Rewrites},
		{"nearly all lines, in a larger change", commit, commitSpec{"sum.go", "other", "Other words", "", 9, 20}, index.Rewrites},
		{"most lines, the author and the subject", commit, commitSpec{"sum.go", "dev", "Add totals", "", 7, 3}, index.Rewrites},
		{"most lines alone", commit, commitSpec{"sum.go", "other", "Other words", "", 7, 3}, ""},
		{"the author and the subject, with no lines", commit, commitSpec{"sum.go", "dev", "Add totals", "", 0, 10}, ""},
		{"another file", commit, commitSpec{"tax.go", "dev", "Add totals", "", 10, 0}, ""},
		{"git's word", commit, commitSpec{"tax.go", "other", "Fix", "(cherry picked from commit " + hash + ")", 0, 1}, index.Rewrites},
		{"the branch's pull request", branch, commitSpec{"sum.go", "other", "Other words (#12)", "", 0, 5}, index.Squashes},
		{"another pull request", branch, commitSpec{"sum.go", "dev", "Other words (#13)", "", 0, 5}, ""},
		{"the branch's name for a title", branch, commitSpec{"sum.go", "dev", "Sum prices", "", 7, 3}, index.Squashes},
		{"half of the branch", branch, commitSpec{"sum.go", "other", "Other words", "", 5, 5}, index.Resembles},
	} {
		if got, _ := newCandidate(c.copy.revision(), nil).judge(c.link); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
