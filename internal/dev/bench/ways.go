//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/dev/scratch"
)

const wayCount = 112

// fillWays gives the user the ways in $BENCH_WAYS, or else made-up ones in the
// number, size and mix of triggers of those that agent-ways ships.
func fillWays(w *scratch.World) {
	root := filepath.Join(w.Home, ".config", "agent-ways", "ways")
	if dir := os.Getenv("BENCH_WAYS"); dir != "" {
		w.Check(os.CopyFS(root, os.DirFS(dir)))
		return
	}
	random := rand.New(rand.NewPCG(1, 1))
	syllables := strings.Fields("ba co de fi gu ha jo ka lu me ni po ra su te vi wo za")
	words := func(n int, separator string) string {
		all := make([]string, n)
		for i := range all {
			for k := int(float64(6000) * random.Float64() * random.Float64()); len(all[i]) < 6; k /= len(syllables) {
				all[i] += syllables[k%len(syllables)]
			}
		}
		return strings.Join(all, separator)
	}
	for n := range wayCount {
		id := fmt.Sprintf("domain%d/group%d/way%d", n%10, n%30, n)
		text := fmt.Sprintf("---\ndescription: %s\nvocabulary: %s\nscope: agent, subagent\nrefire: 0.15\n", words(12, " "), words(18, " "))
		switch {
		case n == 0: // the one that the probes match
			text = "---\ndescription: Tests and their coverage\nvocabulary: test unit coverage\npattern: unit.?test\ncommands: go\\ test|pytest\nfiles: \\.(go|py|rs|js|ts|rb)$\n"
		case n < 35:
			text += fmt.Sprintf("pattern: %s|%s.*(%s)\n", words(5, "|"), words(2, ".?"), words(3, "|"))
		case n < 49:
			text += fmt.Sprintf("commands: ^%s\n", words(3, `\ |^`))
		case n < 66:
			text += fmt.Sprintf("files: %s/.*\\.(%s)$\n", words(1, ""), words(3, "|"))
		}
		w.Write(filepath.Join(root, id, path.Base(id)+".md"), text+"---\n# Guidance\n\n"+words(330, " ")+"\n")
	}
}
