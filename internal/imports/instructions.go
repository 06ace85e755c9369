package imports

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-know/git-know/internal/agent/clients"
)

// instructionFiles are patterns as in [agent.Client.Loads]: the clients' own, and those of tools that have no hooks of ours.
var instructionFiles = sync.OnceValue(func() []string {
	patterns := []string{"AGENTS.md", ".cursorrules", "*.mdc", ".cursor/rules/*.md"}
	for _, client := range clients.All() {
		patterns = append(patterns, client.Loads...)
	}
	return patterns
})

var instructionNames = sync.OnceValues(func() (exact, anyCase *regexp.Regexp) {
	var choices []string
	for _, pattern := range instructionFiles() {
		choices = append(choices, strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*"))
	}
	all := `(?:^|/)(?:` + strings.Join(choices, "|") + `)$`
	return regexp.MustCompile(all), regexp.MustCompile("(?i)" + all)
})

func isInstructions(name string, inAnyCase bool) bool {
	exact, anyCase := instructionNames()
	return exact.MatchString(name) || inAnyCase && anyCase.MatchString(name)
}

// holdsInstructions heeds the case of a name below the root, where docs/agents.md is more likely a page of a manual.
func (im *importer) holdsInstructions(name string) bool {
	return isInstructions(name, name == im.only || path.Dir(name) == ".")
}

// isFolderOfInstructions reports whether a folder is one such as .cursor, or is on the way to its rules.
func isFolderOfInstructions(folder string) bool {
	return slices.ContainsFunc(instructionFiles(), func(pattern string) bool {
		rules := path.Dir(pattern)
		top, _, _ := strings.Cut(rules, "/")
		return path.Base(folder) == top || strings.Contains("/"+folder+"/", "/"+rules+"/")
	})
}

// isOurs reports whether a file is a rule file that git know writes, from the records.
func isOurs(name string) bool {
	for _, client := range clients.All() {
		if name == client.Setup.ContextRules || name == client.Setup.UsageRules {
			return true
		}
	}
	return false
}
