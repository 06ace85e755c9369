package gitstore

import (
	"slices"
	"testing"
)

func TestAReflogsFileSaysWhatGitSays(t *testing.T) {
	w, repo := newRepo(t)
	for _, command := range [][]string{
		{"checkout", "-q", "-b", "fix/rounding"},
		{"-c", "user.name=A <b> 12 +0000 C", "commit", "-q", "--allow-empty", "-m", "Round:\thalf up"},
		{"commit", "-q", "--allow-empty", "--amend", "-m", "Round"},
		{"branch", "-m", "rounding"},
		{"update-ref", "refs/heads/rounding", "main"}, // which gives no message
		{"checkout", "-q", "--detach"},
	} {
		w.Git(command...)
	}
	for ref, length := range map[string]int{"HEAD": 7, "refs/heads/rounding": 5, "refs/heads/fix/rounding": 0} {
		read, err := repo.reflog(t.Context(), repo.gitDir, ref)
		w.Check(err)
		told, err := repo.askReflog(t.Context(), ref)
		w.Check(err)
		if !slices.Equal(read, told) || len(read) != length {
			t.Errorf("%s: read %q, and git says %q; want %d entries", ref, read, told, length)
		}
	}
}
