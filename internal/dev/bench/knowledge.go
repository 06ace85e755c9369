//go:build unix

package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func init() { suites["knowledge"] = measureKnowledge }

const (
	maxPromptGrowth = 1.5 // from 50 articles to 5,000
	maxLintGrowth   = 1.2 // in the time for each article, from 500 to 5,000
	knowledgeRounds = 9
)

// An author makes text in which a few words are common and most are rare, as in real prose.
type author struct {
	random *rand.Rand
	zipf   *rand.Zipf
}

func newAuthor(seed uint64) author {
	random := rand.New(rand.NewPCG(seed, 0))
	return author{random, rand.NewZipf(random, 1.1, 20, 20000)}
}

func (a author) words(n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = wordOf(a.zipf.Uint64())
	}
	return strings.Join(words, " ")
}

// wordOf returns the word of a rank, where 0 is the commonest.
func wordOf(rank uint64) (word string) {
	for rank += 100; rank > 0; rank /= 40 {
		word += string("bdgklmpt"[rank%8]) + string("aeiou"[rank%40/8])
	}
	return word
}

// writeBase writes articles of 200 to 600 words with four links each, and one log that is the same in every base.
func writeBase(w *scratch.World, dir string, articles int) {
	a := newAuthor(1)
	for n := range articles {
		links := ""
		for range 4 {
			links += fmt.Sprintf("- [[concepts/topic-%d]]\n", a.random.IntN(articles))
		}
		w.Write(filepath.Join(dir, fmt.Sprintf("knowledge/concepts/topic-%d.md", n)),
			fmt.Sprintf("---\ntitle: %q\ntags: [billing]\nsources:\n  - daily/2026-01-01.md\n---\n\n%s.\n\n## Details\n\n%s.\n\n## Related Concepts\n\n%s",
				a.words(3), a.words(30), a.words(170+a.random.IntN(400)), links))
	}
	a, entries := newAuthor(2), ""
	for hour := range 3 {
		entries += fmt.Sprintf("### Session (1%d:00) - %s\n\n%s.\n\n", hour, a.words(4), a.words(200))
	}
	w.Write(filepath.Join(dir, "daily/2026-04-01.md"), entries)
}

func measureKnowledge(program string) (met bool) {
	type base struct {
		*scratch.World
		articles, prompt int
		probes           []*probe
	}
	var bases []*base
	for _, articles := range []int{50, 500, 5000} {
		root, err := os.MkdirTemp("", "git-know-bench-")
		if err != nil {
			log.Fatal(err)
		}
		w := scratch.New(scratch.Program{}, root, program)
		defer func() { w.Check(os.RemoveAll(root)) }()
		w.Know("init")
		writeBase(w, filepath.Join(root, "base"), articles)
		w.Know("import", filepath.Join(root, "base"))
		w.Know("update", "--task", newAuthor(1).words(10))

		model := w.Model()
		model.Say(`{"articles": []}`)
		w.Know("compile")
		prompts := model.Prompts()
		if model.Close(); len(prompts) != 1 || !strings.Contains(prompts[0], `<article path="concepts/`) {
			w.Check(fmt.Errorf("compiling one log took %d calls, or showed no article", len(prompts)))
		}
		hook := func(e scratch.Event) func(int) *exec.Cmd {
			return func(round int) *exec.Cmd { return w.Session(fmt.Sprint(e.Name, round)).HookCommand(e) }
		}
		bases = append(bases, &base{w, articles, len(prompts[0]), []*probe{
			{name: "lint", expect: "missing_backlink", prepare: func(int) *exec.Cmd { return w.Command("git-know", "lint", "--structural-only") }},
			{name: "SessionStart", expect: "KNOWLEDGE BASE", prepare: hook(scratch.Event{Name: "SessionStart", Source: "startup"})},
			{name: "UserPromptSubmit", prepare: hook(scratch.Event{Name: "UserPromptSubmit", Prompt: newAuthor(3).words(12)})},
		}})
	}
	for round := range knowledgeRounds {
		for _, b := range bases {
			for _, p := range b.probes {
				b.Settle()
				p.run(b.World, round)
			}
		}
	}
	fmt.Printf("\n%8s %16s %12s %14s %18s\n", "articles", "compile prompt", "lint", "SessionStart", "UserPromptSubmit")
	millis := func(b *base, probe int) float64 { return b.probes[probe].median().Seconds() * 1000 }
	for _, b := range bases {
		fmt.Printf("%8d %10d bytes %9.0f ms %11.1f ms %15.1f ms\n", b.articles, b.prompt, millis(b, 0), millis(b, 1), millis(b, 2))
	}
	promptGrowth, lintGrowth := float64(bases[2].prompt)/float64(bases[0].prompt), millis(bases[2], 0)/millis(bases[1], 0)
	fmt.Printf("\nFrom 50 to 5,000 articles the prompt grows %.2f times (limit %.1f). From 500 to 5,000, lint grows %.1f times (limit %.0f).\n",
		promptGrowth, maxPromptGrowth, lintGrowth, 10*maxLintGrowth)
	return promptGrowth <= maxPromptGrowth && lintGrowth <= 10*maxLintGrowth
}
