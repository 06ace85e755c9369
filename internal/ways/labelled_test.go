package ways

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A labelled is a prompt, and the ids of the ways that are right for it.
type labelled struct {
	text  string
	right []string
}

// siteWithLabelledWays takes in the directory in WAYS_ROUTING, which holds corpus/, of ways, and routing.tsv.
func siteWithLabelledWays(t *testing.T) (site, []labelled) {
	dir := os.Getenv("WAYS_ROUTING")
	if dir == "" {
		t.Skip("WAYS_ROUTING names no labelled ways")
	}
	s := newSite(t)
	s.Check(os.CopyFS(s.Dir(User), os.DirFS(filepath.Join(dir, "corpus"))))
	return s, s.labelledIn(filepath.Join(dir, "routing.tsv"))
}

// labelledIn reads a file whose lines are a prompt, a tab, and the right ids with commas or "none".
func (s site) labelledIn(file string) (prompts []labelled) {
	data, err := os.ReadFile(file)
	s.Check(err)
	for line := range strings.Lines(string(data)) {
		text, ids, _ := strings.Cut(strings.TrimSpace(line), "\t")
		p := labelled{text: strings.ReplaceAll(text, `\n`, "\n")}
		if ids != "none" {
			p.right = strings.Split(ids, ",")
		}
		prompts = append(prompts, p)
	}
	return prompts
}

// A tally counts how prompts were routed.
type tally struct {
	related, right, first, others int
	unrelated, noisy              int
}

func (t *tally) add(p labelled, fired []string) {
	if p.right == nil {
		t.unrelated++
		t.noisy += min(1, len(fired))
		return
	}
	wrong := slices.DeleteFunc(slices.Clone(fired), func(id string) bool { return slices.Contains(p.right, id) })
	t.related++
	t.right += min(1, len(fired)-len(wrong))
	t.others += len(wrong)
	if len(fired) > 0 && slices.Contains(p.right, fired[0]) {
		t.first++
	}
}

func (t tally) String() string {
	return fmt.Sprintf("a right way fires for %d of %d prompts, and is first for %d; %.2f other fires a prompt; %d of %d unrelated prompts fire",
		t.right, t.related, t.first, float64(t.others)/float64(t.related), t.noisy, t.unrelated)
}

const aims = "the aims are 85%, 1.2, and 1 in 8"

func (t tally) meetsTheAims() bool {
	return 100*t.right >= 85*t.related && 10*t.others <= 12*t.related && 8*t.noisy <= t.unrelated
}
