package trace

import (
	"slices"
	"testing"

	"github.com/git-know/git-know/gitstore"
)

// Stored links hold these hashes, so they can never change.
func TestPatchHashesAreFixed(t *testing.T) {
	c := &change{files: []gitstore.FileChange{{Path: "csv.go", Content: "c0ffee"}}, added: map[uint32]bool{}, removed: map[uint32]bool{}, routine: map[uint32]bool{}}
	for _, line := range []string{"package export", "", "\tstream(rows,  out)\r", "}", "\treturn nil"} {
		c.addLine("b/csv.go", true, []byte(line))
	}
	c.addLine("b/csv.go", false, []byte("buffer(rows)"))
	patch := c.patch(gitstore.Revision{Subject: "Stream the rows (#214)"})
	if !slices.Equal(patch.Lines, []uint32{2187567608}) || patch.Contents != 438890699633098 || patch.Subjects[0] != "Stream the rows" {
		t.Errorf("got %+v", patch)
	}
}
