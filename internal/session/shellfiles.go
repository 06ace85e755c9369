package session

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
)

// These read or edit the files that they are given. Those that only list, move or commit files do not show what is in them.
const fileTools = "cat head tail less more nl bat sed awk perl tee grep egrep rg jq yq patch"

// ShellFiles returns the first few files of the work tree that a command reads or edits by name.
func ShellFiles(repo *gitstore.Repo, call agent.Call) (files []string) {
	const most = 5
	cd := ""
	for _, c := range simpleCommands(call.Command) {
		names := c.redirects
		words := c.words[behindLaunchers(c.words, 0):]
		if words[0] == "cd" && len(words) > 1 {
			cd = words[1]
		} else if oneOf(path.Base(words[0]), fileTools) {
			names = append(names, words[1:]...)
		}
		for _, name := range names {
			if !filepath.IsAbs(name) {
				name = filepath.Join(repo.Abs(dirAfter(repo, dirOf(repo, call), cd)), name)
			}
			if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || len(files) == most {
				continue
			}
			if file, inside := repo.Rel(name); inside && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// ShellPlaces returns the paths that may say where a command works, the most telling first:
// those that it changes to, the directory that it is run in, and its first few arguments.
func ShellPlaces(line string) []string {
	const most = 20
	var changedTo, arguments []string
	for _, c := range simpleCommands(line) {
		for i, word := range c.words {
			if i > 0 && oneOf(c.words[i-1], "cd pushd -C") {
				changedTo = append(changedTo, word)
			} else if i > 0 || strings.ContainsAny(word, `/\`) {
				arguments = append(arguments, word)
			}
		}
		arguments = append(arguments, c.redirects...)
	}
	places := slices.Concat(changedTo, []string{"."}, arguments)
	return places[:min(len(places), most)]
}
