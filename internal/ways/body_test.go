package ways

import (
	"testing"

	"golang.org/x/tools/txtar"
)

func TestOnlyRealHeadingsGiveATitleOrAStage(t *testing.T) {
	s := newSite(t)
	cases, err := txtar.ParseFile("../text/markdown/testdata/false-headings.txtar")
	if err != nil || len(cases.Files) == 0 {
		t.Fatalf("there are no cases: %v", err)
	}
	for _, file := range cases.Files {
		name, before := file.Name, string(file.Data)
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
