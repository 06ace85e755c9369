package ways

import (
	"testing"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func TestOnlyRealHeadingsGiveATitleOrAStage(t *testing.T) {
	s := newSite(t)
	for name, before := range scratch.FalseHeadings() {
		for _, title := range []string{"# Right\n", "Right\n=====\n", "<rules>\n# Right #\n"} {
			stages := "\nStages\n------\n### 1. One\n\n" + before + "````\n```\n### 3. Wrong\n````\n### 2. Two\nText."
			s.Write(s.file("db"), "---\npattern: a\n---\n"+before+"\n"+title+stages)
			c, _ := s.load()
			if w := c.Way("db"); w.Title != "Right" || w.Stages != 2 {
				t.Errorf("%s before %q: the title is %q, with %d stages", name, title, w.Title, w.Stages)
			}
		}
	}
}
