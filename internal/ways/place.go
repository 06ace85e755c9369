package ways

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/plain"
)

// agentWaysDir is where agent-ways keeps its files, in a project and at home. Ways stay there whichever client they are for.
const agentWaysDir = ".claude"

// A Place is where ways are looked for.
type Place struct {
	Repo    *gitstore.Repo // nil outside a repository
	Project string

	home, userConfig string
	clientConfig     string // the names of the clients' files, for the cache's key
}

// PlaceOf returns the place of someone working in dir. The project is the top
// of the work tree, unless a directory between there and dir has ways of its own.
func PlaceOf(repo *gitstore.Repo, dir string) Place {
	p := Place{Repo: repo, Project: dir}
	if repo != nil {
		p.Project = repo.Root()
		if dir != "" && dir != p.Project {
			for rel, inside := repo.Rel(dir); inside && rel != "."; rel = filepath.Dir(rel) {
				if exists(filepath.Join(repo.Abs(rel), agentWaysDir, "ways")) {
					p.Project = repo.Abs(rel)
					break
				}
			}
		}
	}
	// With no home, these name nothing; left relative, they would name the project's files.
	home, _ := os.UserHomeDir()
	p.home = cmp.Or(home, os.DevNull)
	p.userConfig = filepath.Join(p.home, ".config", "agent-ways")
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		p.userConfig = filepath.Join(dir, "agent-ways")
	}
	p.clientConfig = strings.Join(p.clientFiles(), "\n")
	return p
}

// Dir returns the directory of a root.
func (p Place) Dir(root string) string {
	switch root {
	case Project:
		return filepath.Join(p.Project, agentWaysDir, "ways")
	case User:
		return filepath.Join(p.userConfig, "ways")
	}
	return filepath.Join(p.home, agentWaysDir, "hooks", "ways")
}

// settingsFiles lists the configuration of agent-ways, weakest first.
func (p Place) settingsFiles() []string {
	return []string{
		filepath.Join(p.home, agentWaysDir, "ways.json"),
		filepath.Join(p.userConfig, "config.yaml"),
		filepath.Join(p.Project, agentWaysDir, "ways.yaml"),
	}
}

func (p Place) clientFiles() (files []string) {
	for _, client := range clients.All() {
		files = append(files, client.Setup.SettingsFiles(p.Project)...)
	}
	return files
}

// agentWays returns the settings file in which the hooks of agent-ways itself are installed, or "".
func (p Place) agentWays() string {
	for _, client := range clients.All() {
		for _, file := range client.Setup.SettingsFiles(p.Project) {
			text, _ := readText(file) // the client ignores a file that it cannot read, too
			if slices.ContainsFunc(client.Setup.HookLines(text), runsAgentWays) {
				return file
			}
		}
	}
	return ""
}

// A hook of agent-ways is one of its scripts, or its program.
var agentWaysHook = plain.Pattern(`hooks[/\\]ways[/\\]|(?:^|[/\\"'])ways(?:\.exe)?["']? +(?:hook|scan|show)\b`)

// runsAgentWays looks for the word first, which spares most hooks compiling the pattern.
func runsAgentWays(line string) bool {
	return strings.Contains(line, "ways") && agentWaysHook().MatchString(line)
}

// isProject reports whether a path that a person wrote names the project.
func (p Place) isProject(path string) bool {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = filepath.Join(p.home, path[1:])
	}
	theirs, err := os.Stat(path)
	ours, ownErr := os.Stat(p.Project)
	return filepath.IsAbs(path) && err == nil && ownErr == nil && os.SameFile(theirs, ours)
}

// Short returns a path as a person would write it: relative to the project, or from ~.
func (p Place) Short(path string) string {
	if rest, ok := strings.CutPrefix(path, p.Project+string(filepath.Separator)); ok {
		return rest
	}
	if rest, ok := strings.CutPrefix(path, p.home+string(filepath.Separator)); ok {
		return filepath.Join("~", rest)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
